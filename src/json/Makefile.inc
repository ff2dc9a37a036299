librowmill_la_SOURCES += \
	%D%/mill-json-document.c \
	%D%/mill-json-document.h \
	%D%/mill-json-number.cc \
	%D%/mill-json-parse.c \
	%D%/mill-json-reader.c \
	%D%/mill-json-reader.h \
	%D%/mill-json.c \
	%D%/mill-json.h
