dist_plugin_DATA = %D%/manifest.ini

# A build's plugins are where libtool leaves them, so one that is no longer built must go.
all-local: %D%/.libs/manifest.ini
%D%/.libs/manifest.ini: %D%/manifest.ini
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cp -f $< $@ && \
		find $(@D) -name '*.so' $(plugin_LTLIBRARIES:%D%/%.la=! -name %.so) -delete
