librowmill_la_CPPFLAGS += $(GMP_CFLAGS)
librowmill_la_LIBADD += $(GMP_LIBS)
librowmill_la_SOURCES += \
	%D%/mill-column-formatter.c \
	%D%/mill-column-formatter.h \
	%D%/mill-convert.c \
	%D%/mill-convert.h \
	%D%/mill-date-mask-parse.c \
	%D%/mill-date-mask-private.h \
	%D%/mill-date-mask.c \
	%D%/mill-date-mask.h \
	%D%/mill-decimal.c \
	%D%/mill-decimal.h \
	%D%/mill-digits.c \
	%D%/mill-digits.h \
	%D%/mill-epoch.c \
	%D%/mill-epoch.h \
	%D%/mill-json-printer.c \
	%D%/mill-json-printer.h \
	%D%/mill-moment.c \
	%D%/mill-moment.h \
	%D%/mill-notation.c \
	%D%/mill-notation.h \
	%D%/mill-number-mask.c \
	%D%/mill-number-mask.h \
	%D%/mill-numeral.c \
	%D%/mill-numeral.h \
	%D%/mill-outcome.h \
	%D%/mill-parse.c \
	%D%/mill-parse.h \
	%D%/mill-printer.c \
	%D%/mill-printer.h \
	%D%/mill-scan.h \
	%D%/mill-shortest.cc \
	%D%/mill-shortest.h \
	%D%/mill-text-bytes.c \
	%D%/mill-text-number.c \
	%D%/mill-text-time.c \
	%D%/mill-text-write.h \
	%D%/mill-text.h \
	%D%/mill-writer-cell.c \
	%D%/mill-writer-cell.h \
	%D%/mill-writer-table.c \
	%D%/mill-writer-table.h \
	%D%/mill-writer.c \
	%D%/mill-writer.h
