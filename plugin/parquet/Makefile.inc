if WITH_PARQUET
plugin_LTLIBRARIES += plugin/parquet.la
endif

plugin_parquet_la_SOURCES = \
	%D%/mill-parquet-layout.c \
	%D%/mill-parquet-layout.h \
	%D%/mill-parquet-memory.cc \
	%D%/mill-parquet-memory.h \
	%D%/mill-parquet-output.c \
	%D%/mill-parquet-sample.c \
	%D%/mill-parquet-sample.h \
	%D%/mill-parquet-writer.cc \
	%D%/mill-parquet-writer.h
plugin_parquet_la_CXXFLAGS = $(AM_CXXFLAGS) $(PARQUET_CFLAGS:-I%=-isystem%) -std=gnu++20 -fexceptions
plugin_parquet_la_LDFLAGS = $(module_ldflags) -Wl,--version-script=$(srcdir)/%D%/parquet.map
EXTRA_plugin_parquet_la_DEPENDENCIES = %D%/parquet.map
plugin_parquet_la_LIBADD = $(host_libs) $(PARQUET_LIBS)

EXTRA_DIST += %D%/parquet.map
