# Installs the C library. The tests build the C example against that copy, and compare both with
# Python.
/usr/bin/cmake --install "$scratch/native" --component Unspecified --prefix "$scratch/prefix"
link_tour gcc "$scratch/native/cpp/capi"
GREYFAST_LIBRARY=$library "$bin/pytest" -q tests/capi
