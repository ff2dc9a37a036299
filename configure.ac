AC_PREREQ([2.69])
AC_INIT([Rowmill], [0.1.0], [], [rowmill])
AC_CONFIG_SRCDIR([src/engine/mill-step.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects no-dist-gzip dist-xz tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AC_PROG_CC
AC_PROG_CXX
AC_PROG_AWK
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG
AC_C_BIGENDIAN([AC_MSG_ERROR([Rowmill needs a little-endian machine.])])

AM_GNU_GETTEXT([external])
AM_GNU_GETTEXT_VERSION([0.21])
AC_DEFINE([GETTEXT_PACKAGE], ["rowmill"], [The domain of the translations.])

PKG_CHECK_MODULES([GLIB], [gio-unix-2.0 >= 2.74 gmodule-no-export-2.0 json-glib-1.0 >= 1.6])
AC_DEFINE([GLIB_VERSION_MIN_REQUIRED], [GLIB_VERSION_2_74], [The oldest GLib.])
AC_DEFINE([GLIB_VERSION_MAX_ALLOWED], [GLIB_VERSION_2_74], [The newest GLib API to use.])
PKG_CHECK_MODULES([ICU], [icu-i18n icu-uc])
PKG_CHECK_MODULES([XML], [libxml-2.0])
PKG_CHECK_MODULES([CURL], [libcurl >= 7.88])
PKG_CHECK_MODULES([SSH], [libssh >= 0.10])
PKG_CHECK_MODULES([GMP], [gmp])
PKG_CHECK_MODULES([AVRO_C], [avro-c >= 1.11])
PKG_CHECK_MODULES([CODECS], [libdeflate snappy libzstd liblzma])
AC_CHECK_LIB([bz2], [BZ2_bzDecompress], [CODECS_LIBS="$CODECS_LIBS -lbz2"],
  [AC_MSG_ERROR([libbz2 is missing.])])
AC_CHECK_LIB([csv], [csv_parse], [AC_SUBST([CSV_LIBS], [-lcsv])],
  [AC_MSG_ERROR([libcsv is missing.])])

AC_ARG_ENABLE([designer],
  [AS_HELP_STRING([--disable-designer], [build without the designer, and so without GTK])])
AS_IF([test "$enable_designer" != no], [
  PKG_CHECK_MODULES([GTK], [gtk4 >= 4.8 libadwaita-1 >= 1.2])
  PKG_CHECK_VAR([GLIB_COMPILE_RESOURCES], [gio-2.0], [glib_compile_resources])
  AC_DEFINE([GDK_VERSION_MIN_REQUIRED], [GDK_VERSION_4_8], [The oldest GTK.])
  AC_DEFINE([GDK_VERSION_MAX_ALLOWED], [GDK_VERSION_4_8], [The newest GTK API to use.])
  AC_DEFINE([ADW_VERSION_MIN_REQUIRED], [ADW_VERSION_1_2], [The oldest libadwaita.])
  AC_DEFINE([ADW_VERSION_MAX_ALLOWED], [ADW_VERSION_1_2], [The newest libadwaita API to use.])
])
AM_CONDITIONAL([WITH_DESIGNER], [test "$enable_designer" != no])

AC_ARG_ENABLE([kafka],
  [AS_HELP_STRING([--disable-kafka], [build without Kafka input (default: build it if librdkafka is there)])])
AS_IF([test "$enable_kafka" != no], [
  PKG_CHECK_MODULES([KAFKA], [rdkafka >= 2.0], [enable_kafka=yes],
    [AS_IF([test "$enable_kafka" = yes], [AC_MSG_ERROR([librdkafka is missing.])], [enable_kafka=no])])
])
AM_CONDITIONAL([WITH_KAFKA], [test "$enable_kafka" = yes])

AC_ARG_WITH([parquet],
  [AS_HELP_STRING([--with-parquet@<:@=DIR@:>@],
    [build Parquet output, with the libparquet under the prefix DIR or in pyarrow's folder DIR
     (default: build it if pkg-config finds libparquet)])])
AS_CASE([$with_parquet],
  [no], [],
  [yes | ""], [
    PKG_CHECK_MODULES([PARQUET], [parquet >= 20 arrow], [with_parquet=yes],
      [AS_IF([test "$with_parquet" = yes], [AC_MSG_ERROR([libparquet is missing.])])
       with_parquet=no])
  ], [
    AC_MSG_CHECKING([for libparquet in $with_parquet])
    parquet_dir=$(cd "$with_parquet" && pwd)
    parquet_library=
    dnl A wheel has its libraries at the top, and only under their versioned names.
    for each in "$parquet_dir"/libparquet.so* "$parquet_dir"/lib*/libparquet.so*; do
      test -z "$parquet_library" && test -f "$each" && parquet_library=$each
    done
    AS_IF([test -z "$parquet_library" || test ! -f "$parquet_dir/include/parquet/arrow/writer.h"],
      [AC_MSG_ERROR([$with_parquet lacks libparquet.so or include/parquet.])])
    AC_MSG_RESULT([$parquet_library])
    parquet_libdir=${parquet_library%/*}
    parquet_suffix=${parquet_library##*/libparquet}
    PARQUET_CFLAGS="-I$parquet_dir/include"
    PARQUET_LIBS="-L$parquet_libdir -Wl,-rpath,$parquet_libdir -l:libparquet$parquet_suffix -l:libarrow$parquet_suffix"
  ])
AM_CONDITIONAL([WITH_PARQUET], [test "$with_parquet" != no])

AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])
AM_CONDITIONAL([HOST_X86_64], [test "$host_cpu" = x86_64])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
WARN_CFLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wundef -Wvla -Wno-unused-parameter -Wno-missing-field-initializers"
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_ARG_VAR([PYTHON], [the Python that runs the tests; it needs pytest and avro])
AC_PATH_PROG([PYTHON], [python3], [false], [/usr/bin$PATH_SEPARATOR$PATH])

AC_CONFIG_FILES([Makefile po/Makefile.in rowmill.pc:src/engine/rowmill.pc.in])
AC_CONFIG_FILES([rowmill-avro.pc:plugin/avro/write/rowmill-avro.pc.in])
AC_CONFIG_FILES([uninstalled:build-aux/uninstalled.in], [chmod +x uninstalled])
AC_OUTPUT
