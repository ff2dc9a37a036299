rows_tests = \
	%D%/test-column \
	%D%/test-convert \
	%D%/test-decimal \
	%D%/test-field \
	%D%/test-masks \
	%D%/test-text \
	%D%/test-utf8

check_PROGRAMS += $(rows_tests)
TESTS += $(rows_tests)

rows_support = %D%/rows-support.c %D%/rows-support.h
%C%_test_convert_SOURCES = %D%/test-convert.c $(rows_support)
%C%_test_decimal_CPPFLAGS = $(AM_CPPFLAGS) $(GMP_CFLAGS)
%C%_test_decimal_LDADD = $(LDADD) $(GMP_LIBS)
%C%_test_field_SOURCES = %D%/test-field.c $(rows_support)
%C%_test_masks_SOURCES = %D%/test-masks.c $(rows_support)
%C%_test_text_SOURCES = %D%/test-text.c src/text/mill-shortest.cc
%C%_test_text_CPPFLAGS = $(AM_CPPFLAGS)
