pkginclude_HEADERS += \
	%D%/mill-plugin.h \
	%D%/mill-run.h \
	%D%/mill-setting.h \
	%D%/mill-step.h \
	%D%/mill-stream.h \
	%D%/mill-table.h \
	%D%/mill-transformation.h \
	%D%/rowmill-embed.h \
	%D%/rowmill.h

librowmill_la_SOURCES += \
	%D%/mill-callback-step.c \
	%D%/mill-callback-step.h \
	%D%/mill-embed-files.c \
	%D%/mill-embed-json.c \
	%D%/mill-embed-private.h \
	%D%/mill-embed-range.c \
	%D%/mill-embed-run.c \
	%D%/mill-embed.c \
	%D%/mill-field-spec.c \
	%D%/mill-field-spec.h \
	%D%/mill-graph-file.c \
	%D%/mill-graph-order.c \
	%D%/mill-graph-secrets.c \
	%D%/mill-graph.c \
	%D%/mill-graph.h \
	%D%/mill-link.c \
	%D%/mill-output-step.c \
	%D%/mill-output-step.h \
	%D%/mill-plugin-private.h \
	%D%/mill-plugin.c \
	%D%/mill-pool.c \
	%D%/mill-pool.h \
	%D%/mill-run-extra.h \
	%D%/mill-run-files.c \
	%D%/mill-run-files.h \
	%D%/mill-run-flow.c \
	%D%/mill-run-plan.c \
	%D%/mill-run-private.h \
	%D%/mill-run-report.c \
	%D%/mill-run.c \
	%D%/mill-setting.c \
	%D%/mill-stage-rejects.c \
	%D%/mill-stage-rows.c \
	%D%/mill-stage-settings.c \
	%D%/mill-step-context.c \
	%D%/mill-step-outputs.c \
	%D%/mill-step-outputs.h \
	%D%/mill-step-private.h \
	%D%/mill-step-settings.c \
	%D%/mill-step-settings.h \
	%D%/mill-step.c \
	%D%/mill-stream.c \
	%D%/mill-table.c \
	%D%/mill-variables.c \
	%D%/mill-variables.h

pkgconfigdir = $(libdir)/pkgconfig
nodist_pkgconfig_DATA = rowmill.pc
