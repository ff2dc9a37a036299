plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-batch-builder.c \
	%D%/mill-avro-batch-builder.h \
	%D%/mill-avro-column-reader.c \
	%D%/mill-avro-column-reader.h \
	%D%/mill-avro-decoder.c \
	%D%/mill-avro-decoder.h \
	%D%/mill-avro-gather-nested.c \
	%D%/mill-avro-gather-private.h \
	%D%/mill-avro-gather.c \
	%D%/mill-avro-gather.h \
	%D%/mill-avro-kernels.c \
	%D%/mill-avro-kernels.h \
	%D%/mill-avro-list.c \
	%D%/mill-avro-list.h \
	%D%/mill-avro-piece.c \
	%D%/mill-avro-piece.h \
	%D%/mill-avro-row-filter.c \
	%D%/mill-avro-row-filter.h \
	%D%/mill-avro-row-selection.c \
	%D%/mill-avro-row-selection.h
