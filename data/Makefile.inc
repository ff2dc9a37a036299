examplesdir = $(pkgdatadir)/examples
dist_examples_DATA = \
	%D%/examples/atm.avsc \
	%D%/examples/atm.csv \
	%D%/examples/atm.ktr \
	%D%/examples/atm.json \
	%D%/examples/bad-datums.json \
	%D%/examples/capture.avro \
	%D%/examples/druid-spec.json \
	%D%/examples/export-000000000000.avro \
	%D%/examples/kafka-to-csv.json \
	%D%/examples/line-items.json \
	%D%/examples/orders.avro \
	%D%/examples/orders.avsc \
	%D%/examples/readings.avsc \
	%D%/examples/readings.csv \
	%D%/examples/schema-versions.json \
	%D%/examples/stock.avsc

examples_stockdir = $(examplesdir)/stock
dist_examples_stock_DATA = %D%/examples/stock/2026-01.avro %D%/examples/stock/2026-02.avro

# Make cannot name a file that has an equals sign in its path.
EXTRA_DIST += %D%/examples/growers
install-data-local: install-growers
uninstall-local: uninstall-growers
.PHONY: install-growers uninstall-growers
install-growers:
	cd $(srcdir)/%D%/examples && find growers -type f -exec $(INSTALL_DATA) -D {} '$(DESTDIR)$(examplesdir)/{}' \;
uninstall-growers:
	rm -rf '$(DESTDIR)$(examplesdir)/growers'

examples_plugindir = $(examplesdir)/plugin
dist_examples_plugin_DATA = \
	%D%/examples/plugin/running-total.c \
	%D%/examples/plugin/running-total.json

EXTRA_DIST += %D%/examples/make-avro-files.py %D%/rowmill.bash \
	%D%/rowmill.1.in %D%/rowmill-designer.1 build-aux/make-man

completiondir = $(datadir)/bash-completion/completions
completion_DATA = %D%/completion/rowmill
%D%/completion/rowmill: %D%/rowmill.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $(srcdir)/%D%/rowmill.bash $@

# The page takes the commands and their flags from the program, so it needs one that runs here.
if !CROSS_COMPILING
man_MANS = %D%/rowmill.1
endif
%D%/rowmill.1: %D%/rowmill.1.in build-aux/make-man rowmill$(EXEEXT) $(plugin_LTLIBRARIES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		./uninstalled $(srcdir)/build-aux/make-man $(srcdir)/%D%/rowmill.1.in >$@~ && mv $@~ $@
CLEANFILES += %D%/completion/rowmill %D%/rowmill.1

if WITH_DESIGNER
man1_MANS = %D%/rowmill-designer.1

desktopdir = $(datadir)/applications
dist_desktop_DATA = %D%/org.rowmill.Designer.desktop

appicondir = $(datadir)/icons/hicolor/scalable/apps
dist_appicon_DATA = %D%/org.rowmill.Designer.svg

metainfodir = $(datadir)/metainfo
dist_metainfo_DATA = %D%/org.rowmill.Designer.metainfo.xml

mimedir = $(datadir)/mime/packages
dist_mime_DATA = %D%/org.rowmill.Designer.mime.xml
endif
