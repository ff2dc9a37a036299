if WITH_DESIGNER
check_PROGRAMS += %D%/test-designer
TESTS += %D%/test-designer

%C%_test_designer_SOURCES = \
	%D%/avro-dialog.c \
	%D%/canvas.c \
	%D%/dialogs.c \
	%D%/driver.c \
	%D%/driver.h \
	%D%/events.c \
	%D%/events.h \
	%D%/files.c \
	%D%/leaks.c \
	%D%/leaks.h \
	%D%/lost-work.c \
	%D%/nested.c \
	%D%/table.c \
	%D%/test-designer.c \
	%D%/tests.h \
	%D%/window.c \
	%D%/words.c
%C%_test_designer_CPPFLAGS = $(ui_cppflags) -I$(srcdir)/ui/designer
%C%_test_designer_LDADD = $(designer_libs)
endif
