pkginclude_HEADERS += \
	%D%/mill-arrow-abi.h

librowmill_la_SOURCES += \
	%D%/mill-arrow-import-private.h \
	%D%/mill-arrow-import-schema.c \
	%D%/mill-arrow-import.c \
	%D%/mill-arrow-import.h \
	%D%/mill-arrow.c \
	%D%/mill-arrow.h
