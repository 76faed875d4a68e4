# The README's test command, which makes .venv, with C++ warnings as errors. The same build links
# the C library, so that the kernels are compiled only once for both.
export SKBUILD_CMAKE_DEFINE="GREYFAST_WERROR=ON;GREYFAST_C_API=ON;CMAKE_INSTALL_LIBDIR=lib"
export SKBUILD_BUILD_DIR=$scratch/native
command=$(grep -m1 '&& .venv/bin/pytest$' README.md)
bash -ec "$command"
