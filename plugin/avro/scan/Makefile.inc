plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-lockstep.c \
	%D%/mill-avro-scan-json.c \
	%D%/mill-avro-scan-private.h \
	%D%/mill-avro-scan.c \
	%D%/mill-avro-scan.h \
	%D%/mill-avro-value.c \
	%D%/mill-avro-value.h \
	%D%/mill-avro-walk.c \
	%D%/mill-avro-walk.h
