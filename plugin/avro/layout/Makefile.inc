plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-cache.c \
	%D%/mill-avro-cache.h \
	%D%/mill-avro-defaults.c \
	%D%/mill-avro-defaults.h \
	%D%/mill-avro-derive.c \
	%D%/mill-avro-derive.h \
	%D%/mill-avro-discovery.c \
	%D%/mill-avro-discovery.h \
	%D%/mill-avro-expect.c \
	%D%/mill-avro-expect.h \
	%D%/mill-avro-layout-options.h \
	%D%/mill-avro-nesting.c \
	%D%/mill-avro-nesting.h \
	%D%/mill-avro-output-layout.c \
	%D%/mill-avro-output-layout.h \
	%D%/mill-avro-partition.c \
	%D%/mill-avro-partition.h \
	%D%/mill-avro-plan-cache.c \
	%D%/mill-avro-plan-cache.h \
	%D%/mill-avro-provenance.c \
	%D%/mill-avro-provenance.h \
	%D%/mill-avro-queries.c \
	%D%/mill-avro-queries.h \
	%D%/mill-avro-schema-set.c \
	%D%/mill-avro-schema-set.h \
	%D%/mill-avro-where.c \
	%D%/mill-avro-where.h
