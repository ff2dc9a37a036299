bin_PROGRAMS += rowmill

rowmill_SOURCES = \
	%D%/cli-fields.c \
	%D%/cli-file.c \
	%D%/cli-flags.c \
	%D%/cli-info.c \
	%D%/cli-job.c \
	%D%/cli-json.c \
	%D%/cli-kafka.c \
	%D%/cli-output.c \
	%D%/cli-pan.c \
	%D%/cli-preview.c \
	%D%/cli-read.c \
	%D%/cli-reader.c \
	%D%/cli-rows.c \
	%D%/cli-run.c \
	%D%/cli-save.c \
	%D%/cli-steps.c \
	%D%/cli-watch.c \
	%D%/cli.h \
	%D%/main.c
rowmill_LDADD = libkettle.la $(host_libs)
