plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-lookups.c \
	%D%/mill-avro-lookups.h \
	%D%/mill-avro-reader.c \
	%D%/mill-avro-reader.h
