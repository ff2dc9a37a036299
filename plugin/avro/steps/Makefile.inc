plugin_avro_la_SOURCES += \
	%D%/mill-avro-expect.c \
	%D%/mill-avro-expect.h \
	%D%/mill-avro-info.c \
	%D%/mill-avro-input-messages.c \
	%D%/mill-avro-input-private.h \
	%D%/mill-avro-input-queries.c \
	%D%/mill-avro-input-settings.c \
	%D%/mill-avro-input-sources.c \
	%D%/mill-avro-input.c \
	%D%/mill-avro-known.c \
	%D%/mill-avro-known.h \
	%D%/mill-avro-lookups.c \
	%D%/mill-avro-lookups.h \
	%D%/mill-avro-settings.h \
	%D%/mill-avro-shaper.c \
	%D%/mill-avro-shaper.h \
	%D%/mill-avro-steps.h \
	%D%/mill-avro-to-json.c
