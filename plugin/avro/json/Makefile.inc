plugin_avro_libschema_la_SOURCES += \
	%D%/mill-avro-encode.c \
	%D%/mill-avro-encode.h \
	%D%/mill-avro-transcode.c \
	%D%/mill-avro-transcode.h

plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-print-java.c \
	%D%/mill-avro-print-java.h \
	%D%/mill-avro-print.c \
	%D%/mill-avro-print.h
