# What both the library and the step need.
noinst_LTLIBRARIES += %D%/libgenerate.la
%C%_libgenerate_la_CPPFLAGS = $(avro_cppflags)
%C%_libgenerate_la_LIBADD = plugin/avro/libschema.la
%C%_libgenerate_la_SOURCES = \
	%D%/mill-avro-generate.c \
	%D%/mill-avro-generate.h \
	%D%/mill-avro-writable.c \
	%D%/mill-avro-writable.h

lib_LTLIBRARIES += librowmill-avro.la
librowmill_avro_la_CPPFLAGS = $(avro_cppflags)
librowmill_avro_la_LDFLAGS = -version-info 0:0:0 -no-undefined
librowmill_avro_la_LIBADD = %D%/libgenerate.la $(host_libs)
librowmill_avro_la_SOURCES = %D%/rowmill-avro.c
pkginclude_HEADERS += %D%/rowmill-avro.h
nodist_pkgconfig_DATA += rowmill-avro.pc

# A module of its own, so that reading does not load avro-c.
plugin_LTLIBRARIES += plugin/avro-output.la
plugin_avro_output_la_CPPFLAGS = $(avro_cppflags) $(AVRO_C_CFLAGS)
plugin_avro_output_la_LDFLAGS = $(module_ldflags)
plugin_avro_output_la_LIBADD = %D%/libgenerate.la $(host_libs) $(AVRO_C_LIBS) $(CODECS_LIBS)
plugin_avro_output_la_SOURCES = \
	plugin/avro/source/mill-avro-codec.c \
	plugin/avro/source/mill-avro-container.c \
	plugin/avro/source/mill-avro-window.c \
	%D%/mill-avro-binder.h \
	%D%/mill-avro-binding-encode.c \
	%D%/mill-avro-binding-names.c \
	%D%/mill-avro-binding-private.h \
	%D%/mill-avro-binding-union.c \
	%D%/mill-avro-binding.c \
	%D%/mill-avro-binding.h \
	%D%/mill-avro-compress.c \
	%D%/mill-avro-compress.h \
	%D%/mill-avro-datum.c \
	%D%/mill-avro-datum.h \
	%D%/mill-avro-file-writer.c \
	%D%/mill-avro-file-writer.h \
	%D%/mill-avro-output-fields.c \
	%D%/mill-avro-output-fields.h \
	%D%/mill-avro-output-schema.c \
	%D%/mill-avro-output-schema.h \
	%D%/mill-avro-output.c \
	%D%/mill-avro-validate.c \
	%D%/mill-avro-validate.h
