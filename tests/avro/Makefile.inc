avro_tests = %D%/test-damage %D%/test-plan %D%/test-property %D%/test-scan
check_PROGRAMS += $(avro_tests)
TESTS += $(avro_tests)

avro_test_cppflags = $(test_cppflags) $(CODECS_CFLAGS) $(AVRO_C_CFLAGS)

check_LTLIBRARIES += %D%/libcontainer.la
%C%_libcontainer_la_SOURCES = %D%/container.c %D%/container.h
%C%_libcontainer_la_CPPFLAGS = $(avro_test_cppflags)
%C%_libcontainer_la_LIBADD = $(CODECS_LIBS)

%C%_test_damage_LDADD = %D%/libcontainer.la $(host_libs)

%C%_test_plan_SOURCES = %D%/test-plan.c %D%/plan-support.c %D%/plan-support.h
%C%_test_plan_CPPFLAGS = $(avro_cppflags)
%C%_test_plan_LDADD = plugin/avro/libread.la $(host_libs)
%C%_test_scan_SOURCES = %D%/test-scan.c %D%/plan-support.c %D%/plan-support.h
%C%_test_scan_CPPFLAGS = $(avro_cppflags)
%C%_test_scan_LDADD = plugin/avro/libread.la $(host_libs)

%C%_test_property_SOURCES = \
	%D%/oracle.c \
	%D%/oracle.h \
	%D%/random-avro.c \
	%D%/random-avro.h \
	%D%/test-property.c
%C%_test_property_CPPFLAGS = $(avro_test_cppflags)
%C%_test_property_LDADD = %D%/libcontainer.la $(AVRO_C_LIBS) $(host_libs)
