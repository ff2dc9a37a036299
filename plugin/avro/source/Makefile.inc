plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-cache.c \
	%D%/mill-avro-cache.h \
	%D%/mill-avro-codec.c \
	%D%/mill-avro-codec.h \
	%D%/mill-avro-container.c \
	%D%/mill-avro-container.h \
	%D%/mill-avro-datums.c \
	%D%/mill-avro-datums.h \
	%D%/mill-avro-fingerprint.c \
	%D%/mill-avro-fingerprint.h \
	%D%/mill-avro-framing.c \
	%D%/mill-avro-framing.h \
	%D%/mill-avro-job.c \
	%D%/mill-avro-job.h \
	%D%/mill-avro-preload.c \
	%D%/mill-avro-preload.h \
	%D%/mill-avro-registry.c \
	%D%/mill-avro-registry.h \
	%D%/mill-avro-scheduler.c \
	%D%/mill-avro-scheduler.h \
	%D%/mill-avro-schema-by-id.c \
	%D%/mill-avro-schema-by-id.h \
	%D%/mill-avro-schema-cache.c \
	%D%/mill-avro-schema-cache.h \
	%D%/mill-avro-window.c \
	%D%/mill-avro-window.h
