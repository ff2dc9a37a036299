plugin_avro_libread_la_SOURCES += \
	%D%/mill-avro-compile-branch.c \
	%D%/mill-avro-compile-collection.c \
	%D%/mill-avro-compile-json.c \
	%D%/mill-avro-compile-tree.c \
	%D%/mill-avro-compile.c \
	%D%/mill-avro-compiler-private.h \
	%D%/mill-avro-emit.c \
	%D%/mill-avro-plan.c \
	%D%/mill-avro-plan.h \
	%D%/mill-avro-want.c \
	%D%/mill-avro-want.h
