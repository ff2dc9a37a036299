pkginclude_HEADERS += \
	%D%/mill-batch.h \
	%D%/mill-column.h \
	%D%/mill-field.h \
	%D%/mill-layout.h

librowmill_la_SOURCES += \
	%D%/mill-batch.c \
	%D%/mill-bitmap.h \
	%D%/mill-column-private.h \
	%D%/mill-column.c \
	%D%/mill-field-merger.c \
	%D%/mill-field-merger.h \
	%D%/mill-field.c \
	%D%/mill-flatten.c \
	%D%/mill-flatten.h \
	%D%/mill-layout.c \
	%D%/mill-member.c \
	%D%/mill-member.h \
	%D%/mill-row-place.c \
	%D%/mill-row-place.h \
	%D%/mill-storage.c \
	%D%/mill-storage.h
