pkginclude_HEADERS += \
	%D%/mill-api.h \
	%D%/mill-buffer.h \
	%D%/mill-error.h

librowmill_la_SOURCES += \
	%D%/mill-buffer.c \
	%D%/mill-calendar.h \
	%D%/mill-cpu.c \
	%D%/mill-cpu.h \
	%D%/mill-error-path.c \
	%D%/mill-error-path.h \
	%D%/mill-error.c \
	%D%/mill-fail.c \
	%D%/mill-fail.h \
	%D%/mill-limits.h \
	%D%/mill-message.c \
	%D%/mill-message.h \
	%D%/mill-utf8.c \
	%D%/mill-utf8.h \
	%D%/mill-zone.c \
	%D%/mill-zone.h

librowmill_la_CPPFLAGS += $(ICU_CFLAGS)
librowmill_la_LIBADD += $(ICU_LIBS)
