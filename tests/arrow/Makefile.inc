arrow_tests = %D%/test-embed %D%/test-import %D%/test-stream
check_PROGRAMS += $(arrow_tests)
TESTS += $(arrow_tests)

embed_support = %D%/embed-support.c %D%/embed-support.h

%C%_test_embed_SOURCES = %D%/test-embed.c $(embed_support) tests/engine/steps.c tests/engine/steps.h
%C%_test_embed_CPPFLAGS = $(test_cppflags)
%C%_test_import_SOURCES = %D%/test-import.c $(embed_support)
%C%_test_stream_SOURCES = %D%/test-stream.c tests/engine/steps.c tests/engine/steps.h
%C%_test_stream_CPPFLAGS = $(test_cppflags)
