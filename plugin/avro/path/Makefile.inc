plugin_avro_libschema_la_SOURCES += \
	%D%/mill-avro-column-tree.c \
	%D%/mill-avro-column-tree.h \
	%D%/mill-avro-listing.c \
	%D%/mill-avro-listing.h \
	%D%/mill-avro-path-parse.c \
	%D%/mill-avro-path.c \
	%D%/mill-avro-path.h \
	%D%/mill-avro-projection.c \
	%D%/mill-avro-projection.h
