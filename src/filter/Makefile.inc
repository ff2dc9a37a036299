librowmill_la_SOURCES += \
	%D%/mill-compare.c \
	%D%/mill-compare.h \
	%D%/mill-condition.c \
	%D%/mill-condition.h \
	%D%/mill-filter.c \
	%D%/mill-filter.h \
	%D%/mill-pattern.c \
	%D%/mill-pattern.h \
	%D%/mill-where-lexer.c \
	%D%/mill-where-lexer.h \
	%D%/mill-where-parser.c \
	%D%/mill-where-private.h \
	%D%/mill-where.c \
	%D%/mill-where.h
