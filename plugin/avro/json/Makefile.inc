plugin_avro_libschema_la_SOURCES += \
	%D%/mill-avro-from-json-fast.c \
	%D%/mill-avro-from-json-private.h \
	%D%/mill-avro-from-json-scalar.c \
	%D%/mill-avro-from-json-union.c \
	%D%/mill-avro-from-json.c \
	%D%/mill-avro-from-json.h

plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-print-java.c \
	%D%/mill-avro-print-java.h \
	%D%/mill-avro-print.c \
	%D%/mill-avro-print.h
