# Builds the C library without Python and installs it. The tests build the C example against that
# copy, and compare both with Python.
build c --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON -DCMAKE_INSTALL_LIBDIR=lib
/usr/bin/cmake --install "$scratch/c" --prefix "$scratch/prefix"
link_tour gcc "$scratch/c/cpp/capi"
GREYFAST_LIBRARY=$library "$bin/pytest" -q tests/capi
