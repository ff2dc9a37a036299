if WITH_KAFKA
plugin_LTLIBRARIES += plugin/kafka.la
endif

plugin_kafka_la_SOURCES = \
	%D%/mill-kafka-client.c \
	%D%/mill-kafka-client.h \
	%D%/mill-kafka-input.c \
	%D%/mill-kafka-offsets.c \
	%D%/mill-kafka-offsets.h \
	%D%/mill-kafka-requests.c \
	%D%/mill-kafka-requests.h \
	%D%/mill-kafka-rows.c \
	%D%/mill-kafka-rows.h \
	%D%/mill-kafka-settings.c \
	%D%/mill-kafka-settings.h \
	%D%/mill-kafka-start.c \
	%D%/mill-kafka-start.h
plugin_kafka_la_CPPFLAGS = $(AM_CPPFLAGS) $(KAFKA_CFLAGS)
plugin_kafka_la_LDFLAGS = $(module_ldflags)
plugin_kafka_la_LIBADD = $(host_libs) $(KAFKA_LIBS)
