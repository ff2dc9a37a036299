# pip builds the package, by way of setup.py.
EXTRA_DIST += \
	%D%/pyproject.toml \
	%D%/rowmill/py.typed \
	$(wildcard $(srcdir)/%D%/*.py $(srcdir)/%D%/native/*.[ch] $(srcdir)/%D%/rowmill/*.py*)
