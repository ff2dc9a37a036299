# Two kinds of test: GTest programs, listed in each folder's fragment, and pytest files, which
# drive the command.
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
LOG_COMPILER = ./uninstalled
AM_TESTS_ENVIRONMENT = export G_DEBUG=fatal-criticals;

test_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/tests
LDADD = $(host_libs)

include %D%/rows/Makefile.inc
include %D%/filter/Makefile.inc
include %D%/io/Makefile.inc
include %D%/engine/Makefile.inc
include %D%/arrow/Makefile.inc
include %D%/avro/Makefile.inc
include %D%/basic/Makefile.inc
include %D%/write/Makefile.inc
include %D%/ui/Makefile.inc
include %D%/bench/Makefile.inc
include %D%/faults/Makefile.inc
include %D%/fuzz/Makefile.inc
include %D%/install/Makefile.inc

check-local: $(check_PROGRAMS) $(check_LTLIBRARIES)
	./uninstalled $(PYTHON) -m pytest -q -n auto $(abs_srcdir)/tests \
		--ignore $(abs_srcdir)/tests/integration

EXTRA_DIST += %D%/integration/AvroJudge.java %D%/integration/avro-pom.xml
EXTRA_DIST += %D%/integration/kafka-pom.xml pyproject.toml $(wildcard $(srcdir)/%D%/*.py $(srcdir)/%D%/*/*.py)
