plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-druid-fields.c \
	%D%/mill-avro-druid-spec.c \
	%D%/mill-avro-druid.h \
	%D%/mill-avro-pdi.c \
	%D%/mill-avro-pdi.h
