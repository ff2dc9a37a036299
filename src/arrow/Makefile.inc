pkginclude_HEADERS += \
	%D%/mill-arrow-abi.h

librowmill_la_SOURCES += \
	%D%/mill-arrow.c \
	%D%/mill-arrow.h
