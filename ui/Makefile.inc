# Outside the condition, so that the tarball is the same without the designer.
EXTRA_DIST += $(wildcard $(addprefix $(srcdir)/%D%/*/,*.css *.ui *.xml icons/*.svg))

if WITH_DESIGNER

dialogdir = $(pkglibdir)/dialogs
ui_cppflags = $(AM_CPPFLAGS) -I$(srcdir)/%D%/common $(GTK_CFLAGS)
ui_libs = librowmill-ui.la $(host_libs) $(GTK_LIBS)

compile_resources = $(MKDIR_P) $(@D) && $(GLIB_COMPILE_RESOURCES) --generate-source --internal \
	--c-name=mill_$(notdir $(@D)) --sourcedir=$(srcdir)/$(@D) --target=$@ \
	$(srcdir)/$(@D)/resources.xml
CLEANFILES += %D%/common/resources.c %D%/designer/resources.c %D%/avro/resources.c

# The widgets that the designer and the dialog modules share. It has no stable interface.
pkglib_LTLIBRARIES = librowmill-ui.la
librowmill_ui_la_SOURCES = \
	%D%/common/mill-dialog-module.c \
	%D%/common/mill-completion.c \
	%D%/common/mill-completion.h \
	%D%/common/mill-edited-step.c \
	%D%/common/mill-edited-step.h \
	%D%/common/mill-form.c \
	%D%/common/mill-form.h \
	%D%/common/mill-job.c \
	%D%/common/mill-job.h \
	%D%/common/mill-line-column.c \
	%D%/common/mill-line-column.h \
	%D%/common/mill-line.c \
	%D%/common/mill-line.h \
	%D%/common/mill-list-editor.c \
	%D%/common/mill-list-editor.h \
	%D%/common/mill-notice.c \
	%D%/common/mill-notice.h \
	%D%/common/mill-picker.c \
	%D%/common/mill-picker.h \
	%D%/common/mill-preview.c \
	%D%/common/mill-preview.h \
	%D%/common/mill-rows.c \
	%D%/common/mill-rows.h \
	%D%/common/mill-step-dialog.c \
	%D%/common/mill-step-dialog.h \
	%D%/common/mill-table-actions.c \
	%D%/common/mill-table-clipboard.c \
	%D%/common/mill-table-editor-private.h \
	%D%/common/mill-table-editor.c \
	%D%/common/mill-table-editor.h \
	%D%/common/mill-table-history.c \
	%D%/common/mill-table-input.c \
	%D%/common/mill-tsv.c \
	%D%/common/mill-tsv.h \
	%D%/common/mill-ui.c \
	%D%/common/mill-ui.h \
	%D%/common/mill-value-tree.c \
	%D%/common/mill-value-tree.h \
	%D%/common/mill-wording.c \
	%D%/common/mill-wording.h \
	%D%/common/mill-value-editor.c \
	%D%/common/mill-value-editor.h
nodist_librowmill_ui_la_SOURCES = %D%/common/resources.c
librowmill_ui_la_CPPFLAGS = $(ui_cppflags) -DDIALOGDIR='"$(dialogdir)"'
librowmill_ui_la_LDFLAGS = -avoid-version -no-undefined
librowmill_ui_la_LIBADD = $(host_libs) $(GTK_LIBS)

common_resources = \
	%D%/common/mill-notice.ui \
	%D%/common/mill-picker.ui \
	%D%/common/mill-viewer.ui \
	%D%/common/mill-preview.ui \
	%D%/common/mill-step-dialog.ui \
	%D%/common/mill-table-editor.ui \
	%D%/common/resources.xml \
	%D%/common/rowmill.css
%D%/common/resources.c: $(common_resources)
	$(AM_V_GEN)$(compile_resources)

# All of the designer but main(), so that its test can link with it.
noinst_LTLIBRARIES += %D%/libdesigner.la
ui_libdesigner_la_SOURCES = \
	%D%/designer/mill-application.c \
	%D%/designer/mill-application.h \
	%D%/designer/mill-backup.c \
	%D%/designer/mill-backup.h \
	%D%/designer/mill-canvas-actions.c \
	%D%/designer/mill-canvas-clipboard.c \
	%D%/designer/mill-canvas-pointer.c \
	%D%/designer/mill-canvas-private.h \
	%D%/designer/mill-canvas-view.c \
	%D%/designer/mill-canvas.c \
	%D%/designer/mill-canvas.h \
	%D%/designer/mill-document.c \
	%D%/designer/mill-document.h \
	%D%/designer/mill-edit.c \
	%D%/designer/mill-edit.h \
	%D%/designer/mill-error-hop-dialog.c \
	%D%/designer/mill-error-hop-dialog.h \
	%D%/designer/mill-palette.c \
	%D%/designer/mill-palette.h \
	%D%/designer/mill-problems.c \
	%D%/designer/mill-problems.h \
	%D%/designer/mill-properties-dialog.c \
	%D%/designer/mill-properties-dialog.h \
	%D%/designer/mill-recent.c \
	%D%/designer/mill-recent.h \
	%D%/designer/mill-runner.c \
	%D%/designer/mill-runner.h \
	%D%/designer/mill-secrets.c \
	%D%/designer/mill-secrets.h \
	%D%/designer/mill-step-view.c \
	%D%/designer/mill-step-view.h \
	%D%/designer/mill-window-open.c \
	%D%/designer/mill-window-private.h \
	%D%/designer/mill-window-recover.c \
	%D%/designer/mill-window-save.c \
	%D%/designer/mill-window.c \
	%D%/designer/mill-window.h
nodist_ui_libdesigner_la_SOURCES = %D%/designer/resources.c
ui_libdesigner_la_CPPFLAGS = $(ui_cppflags) -DDOCDIR='"$(docdir)"'
designer_libs = %D%/libdesigner.la libkettle.la $(ui_libs)

designer_resources = \
	%D%/designer/help-overlay.ui \
	%D%/designer/icons/rowmill-add-all-symbolic.svg \
	%D%/designer/icons/rowmill-avro-input-symbolic.svg \
	%D%/designer/icons/rowmill-avro-output-symbolic.svg \
	%D%/designer/icons/rowmill-columns-symbolic.svg \
	%D%/designer/icons/rowmill-expand-symbolic.svg \
	%D%/designer/icons/rowmill-filter-symbolic.svg \
	%D%/designer/icons/rowmill-json-symbolic.svg \
	%D%/designer/icons/rowmill-stream-symbolic.svg \
	%D%/designer/icons/rowmill-table-symbolic.svg \
	%D%/designer/mill-canvas.ui \
	%D%/designer/mill-error-hop-dialog.ui \
	%D%/designer/mill-properties-dialog.ui \
	%D%/designer/mill-step-view.ui \
	%D%/designer/mill-window.ui \
	%D%/designer/resources.xml
%D%/designer/resources.c: $(designer_resources) data/org.rowmill.Designer.svg
	$(AM_V_GEN)$(compile_resources)

bin_PROGRAMS += rowmill-designer
rowmill_designer_SOURCES = %D%/designer/main.c
rowmill_designer_CPPFLAGS = $(ui_cppflags)
rowmill_designer_LDADD = $(designer_libs)

dialog_LTLIBRARIES = %D%/avro-input.la
ui_avro_input_la_SOURCES = \
	%D%/avro/mill-avro-brackets.c \
	%D%/avro/mill-avro-brackets.h \
	%D%/avro/mill-avro-dialog.c \
	%D%/avro/mill-avro-fields-page.c \
	%D%/avro/mill-avro-pages.h \
	%D%/avro/mill-avro-schema-tree.c \
	%D%/avro/mill-avro-source-page.c
nodist_ui_avro_input_la_SOURCES = %D%/avro/resources.c
ui_avro_input_la_CPPFLAGS = $(ui_cppflags)
ui_avro_input_la_LDFLAGS = $(module_ldflags)
ui_avro_input_la_LIBADD = $(ui_libs)

avro_resources = \
	%D%/avro/mill-avro-fields-page.ui \
	%D%/avro/mill-avro-schema-tree.ui \
	%D%/avro/mill-avro-source-page.ui \
	%D%/avro/resources.xml
%D%/avro/resources.c: $(avro_resources)
	$(AM_V_GEN)$(compile_resources)

endif
