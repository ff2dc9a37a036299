plugin_avro_libschema_la_SOURCES += \
	%D%/mill-avro-error-path.c \
	%D%/mill-avro-error-path.h \
	%D%/mill-avro-from-chars.cc \
	%D%/mill-avro-json.c \
	%D%/mill-avro-json.h \
	%D%/mill-avro-logical.c \
	%D%/mill-avro-logical.h \
	%D%/mill-avro-parse.c \
	%D%/mill-avro-resolve.c \
	%D%/mill-avro-resolve.h \
	%D%/mill-avro-schema.c \
	%D%/mill-avro-schema.h \
	%D%/mill-avro-wire.h
