plugin_avro_la_SOURCES += \
	%D%/mill-avro-info.c \
	%D%/mill-avro-input-private.h \
	%D%/mill-avro-input-settings.c \
	%D%/mill-avro-input.c \
	%D%/mill-avro-steps.h \
	%D%/mill-avro-to-json.c
