plugin_avro_libschema_la_SOURCES += \
	%D%/mill-avro-embedded-json.c \
	%D%/mill-avro-embedded-json.h \
	%D%/mill-avro-calendar.c \
	%D%/mill-avro-calendar.h \
	%D%/mill-avro-logical.c \
	%D%/mill-avro-logical.h \
	%D%/mill-avro-remember.c \
	%D%/mill-avro-remember.h \
	%D%/mill-avro-marks.c \
	%D%/mill-avro-marks.h \
	%D%/mill-avro-parse.c \
	%D%/mill-avro-scalar-encoder.c \
	%D%/mill-avro-scalar-encoder.h \
	%D%/mill-avro-schema-text.c \
	%D%/mill-avro-schema-text.h \
	%D%/mill-avro-schema.c \
	%D%/mill-avro-schema.h \
	%D%/mill-avro-wire.h
