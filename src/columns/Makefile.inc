pkginclude_HEADERS += \
	%D%/mill-batch.h \
	%D%/mill-column.h \
	%D%/mill-field.h \
	%D%/mill-layout.h

librowmill_la_SOURCES += \
	%D%/mill-batch.c \
	%D%/mill-column-private.h \
	%D%/mill-column.c \
	%D%/mill-field.c \
	%D%/mill-layout.c \
	%D%/mill-storage.c \
	%D%/mill-storage.h
