plugin_LTLIBRARIES += plugin/basic.la

plugin_basic_la_SOURCES = \
	%D%/mill-basic-csv-file.c \
	%D%/mill-basic-csv-file.h \
	%D%/mill-basic-csv-header.c \
	%D%/mill-basic-csv-header.h \
	%D%/mill-basic-csv-input.c \
	%D%/mill-basic-csv-reader.c \
	%D%/mill-basic-csv-reader.h \
	%D%/mill-basic-data-grid.c \
	%D%/mill-basic-dummy.c \
	%D%/mill-basic-filter-rows.c \
	%D%/mill-basic-get-file-names.c \
	%D%/mill-basic-guess.c \
	%D%/mill-basic-guess.h \
	%D%/mill-basic-parts.c \
	%D%/mill-basic-parts.h \
	%D%/mill-basic-plugin.c \
	%D%/mill-basic-recast.c \
	%D%/mill-basic-recast.h \
	%D%/mill-basic-select-values.c \
	%D%/mill-basic-text-columns.c \
	%D%/mill-basic-text-columns.h \
	%D%/mill-basic-text-file.c \
	%D%/mill-basic-text-file.h \
	%D%/mill-basic-text-join.c \
	%D%/mill-basic-text-join.h \
	%D%/mill-basic-text-output.c \
	%D%/mill-basic-text-pump.c \
	%D%/mill-basic-text-pump.h \
	%D%/mill-basic-steps.h
plugin_basic_la_LDFLAGS = $(module_ldflags)
plugin_basic_la_LIBADD = $(host_libs) $(CSV_LIBS)
