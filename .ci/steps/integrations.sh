# The adapters, against the real packages. statsforecast holds pandas below 3, so this comes after
# the other tests.
install_extras sklearn statsforecast sktime dask spark
"$bin/pytest" tests/integrations
