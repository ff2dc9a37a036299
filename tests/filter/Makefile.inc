filter_tests = %D%/test-where %D%/test-where-property
check_PROGRAMS += $(filter_tests)
TESTS += $(filter_tests)

filter_support = %D%/where-support.c %D%/where-support.h tests/rows/rows-support.c
%C%_test_where_SOURCES = %D%/test-where.c $(filter_support)
%C%_test_where_CPPFLAGS = $(test_cppflags)
%C%_test_where_property_SOURCES = %D%/test-where-property.c $(filter_support)
%C%_test_where_property_CPPFLAGS = $(test_cppflags)
%C%_test_where_property_LDADD = $(host_libs) -lsqlite3
