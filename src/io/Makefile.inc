librowmill_la_SOURCES += \
	%D%/mill-appender.c \
	%D%/mill-appender.h \
	%D%/mill-target.c \
	%D%/mill-target.h \
	%D%/mill-pending-file.c \
	%D%/mill-pending-file.h \
	%D%/mill-file-system.c \
	%D%/mill-file-system.h \
	%D%/mill-folder.c \
	%D%/mill-gzip-source.c \
	%D%/mill-http.h \
	%D%/mill-io-private.h \
	%D%/mill-io.c \
	%D%/mill-lister.c \
	%D%/mill-lister.h \
	%D%/mill-location.c \
	%D%/mill-location.h \
	%D%/mill-output.c \
	%D%/mill-output.h \
	%D%/mill-remote.c \
	%D%/mill-remote.h \
	%D%/mill-source.c \
	%D%/mill-source.h

# Not among the plugins, which are loaded to find a step.
netdir = $(pkglibdir)
net_LTLIBRARIES = rowmill-net.la

rowmill_net_la_SOURCES = \
	%D%/net/mill-net-client.c \
	%D%/net/mill-net-client.h \
	%D%/net/mill-net-folder.c \
	%D%/net/mill-net-login.c \
	%D%/net/mill-net-login.h \
	%D%/net/mill-net-module.c \
	%D%/net/mill-net-module.h \
	%D%/net/mill-net-s3.c \
	%D%/net/mill-net-s3.h \
	%D%/net/mill-net-sftp.c \
	%D%/net/mill-net-sftp.h \
	%D%/net/mill-net-source.c \
	%D%/net/mill-net-ssh.c \
	%D%/net/mill-net-ssh.h \
	%D%/net/mill-net-transfer.c \
	%D%/net/mill-net-transfer.h
rowmill_net_la_CPPFLAGS = $(AM_CPPFLAGS) $(CURL_CFLAGS) $(SSH_CFLAGS)
rowmill_net_la_LDFLAGS = $(module_ldflags)
rowmill_net_la_LIBADD = $(host_libs) $(CURL_LIBS) $(SSH_LIBS)
