ACLOCAL_AMFLAGS = -I m4
SUBDIRS = . po

# Each folder's Makefile.inc appends to these.
bin_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
plugin_LTLIBRARIES =
pkginclude_HEADERS =
BUILT_SOURCES =
CLEANFILES =
TESTS =
EXTRA_DIST = LICENSE NEWS.md README.md autogen.sh dev docs src/engine/rowmill.map \
	src/hop tests/integration/hop build-aux/checkstyle.xml build-aux/java-lint-pom.xml \
	build-aux/lint build-aux/packages.sh \
	debian/changelog debian/control debian/copyright debian/rules debian/source/format \
	debian/rowmill.install debian/rowmill.lintian-overrides \
	debian/rowmill-designer.install debian/rowmill-dev.install

doc_DATA = $(wildcard $(srcdir)/docs/*.*)
docimagesdir = $(docdir)/images
docimages_DATA = $(wildcard $(srcdir)/docs/images/*)

plugindir = $(pkglibdir)/plugins

host_folders = base columns text json arrow io filter engine kettle
AM_CPPFLAGS = $(host_folders:%=-I$(srcdir)/src/%) \
	-DG_LOG_DOMAIN='"rowmill"' -DLOCALEDIR='"$(localedir)"' $(GLIB_CFLAGS)
AM_CFLAGS = -std=gnu11 -fvisibility=hidden $(WARN_CFLAGS) -Wmissing-prototypes
AM_CXXFLAGS = -std=gnu++17 -fvisibility=hidden -fno-exceptions $(WARN_CFLAGS)

# What a module or program links with to use the host.
host_libs = librowmill.la $(GLIB_LIBS) -lm
module_ldflags = -module -avoid-version -no-undefined

lib_LTLIBRARIES = librowmill.la
librowmill_la_SOURCES =
librowmill_la_CPPFLAGS = $(AM_CPPFLAGS)
librowmill_la_LIBADD = $(GLIB_LIBS) -lm
librowmill_la_LDFLAGS = -version-info 0:0:0 -no-undefined \
	-Wl,--version-script=$(srcdir)/src/engine/rowmill.map
EXTRA_librowmill_la_DEPENDENCIES = src/engine/rowmill.map

include src/base/Makefile.inc
include src/columns/Makefile.inc
include src/text/Makefile.inc
include src/json/Makefile.inc
include src/arrow/Makefile.inc
include src/io/Makefile.inc
include src/filter/Makefile.inc
include src/engine/Makefile.inc
include src/kettle/Makefile.inc
include src/cli/Makefile.inc
include src/python/Makefile.inc
include plugin/Makefile.inc
include plugin/avro/Makefile.inc
include plugin/basic/Makefile.inc
include plugin/kafka/Makefile.inc
include plugin/parquet/Makefile.inc
include ui/Makefile.inc
include data/Makefile.inc
include tests/Makefile.inc

# Libtool links these again as it installs them, against the libraries that are installed by then.
# The variables keep Automake from taking the rules for replacements of its own.
install_modules = install-netLTLIBRARIES install-pkglibLTLIBRARIES install-pluginLTLIBRARIES
install_dialogs = install-dialogLTLIBRARIES
$(install_modules): install-libLTLIBRARIES
$(install_dialogs): install-pkglibLTLIBRARIES
