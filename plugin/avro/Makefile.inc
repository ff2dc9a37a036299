avro_folders = schema json path plan scan gather layout source reader compat steps
avro_cppflags = $(AM_CPPFLAGS) $(CODECS_CFLAGS) $(avro_folders:%=-I$(srcdir)/%D%/%)

# Schemas and their paths, which writing needs too.
noinst_LTLIBRARIES += %D%/libschema.la
plugin_avro_libschema_la_CPPFLAGS = $(avro_cppflags)
plugin_avro_libschema_la_SOURCES =

# The rest of reading, apart from the steps.
noinst_LTLIBRARIES += %D%/libread.la
plugin_avro_libread_la_CPPFLAGS = $(avro_cppflags)
plugin_avro_libread_la_LIBADD = %D%/libschema.la $(CODECS_LIBS)
plugin_avro_libread_la_SOURCES =

# The inner loops once more, for the processors that have these instructions.
if HOST_X86_64
noinst_LTLIBRARIES += %D%/libavx2.la
plugin_avro_libavx2_la_SOURCES = %D%/gather/mill-avro-kernels.c %D%/scan/mill-avro-lockstep.c
plugin_avro_libavx2_la_CPPFLAGS = $(avro_cppflags)
plugin_avro_libavx2_la_CFLAGS = $(AM_CFLAGS) -mavx2 -mbmi
plugin_avro_libread_la_LIBADD += %D%/libavx2.la
endif

plugin_LTLIBRARIES += plugin/avro.la
plugin_avro_la_CPPFLAGS = $(avro_cppflags)
plugin_avro_la_LDFLAGS = $(module_ldflags)
plugin_avro_la_LIBADD = %D%/libread.la $(host_libs)
plugin_avro_la_SOURCES = %D%/mill-avro-plugin.c

include %D%/schema/Makefile.inc
include %D%/json/Makefile.inc
include %D%/path/Makefile.inc
include %D%/plan/Makefile.inc
include %D%/scan/Makefile.inc
include %D%/gather/Makefile.inc
include %D%/layout/Makefile.inc
include %D%/source/Makefile.inc
include %D%/reader/Makefile.inc
include %D%/compat/Makefile.inc
include %D%/steps/Makefile.inc
include %D%/write/Makefile.inc
