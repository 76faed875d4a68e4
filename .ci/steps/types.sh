# Strict mypy, with every library that the package can import.
install_extras lint progress cli plot sklearn statsforecast sktime dask spark
"$bin/mypy"
