librowmill_la_SOURCES += \
	%D%/mill-json-parse.c \
	%D%/mill-json.c \
	%D%/mill-json.h
