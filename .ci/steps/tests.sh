# The README's test command, which makes .venv, with C++ warnings as errors.
export SKBUILD_CMAKE_DEFINE=GREYFAST_WERROR=ON SKBUILD_BUILD_DIR=$scratch/python
command=$(grep -m1 '&& .venv/bin/pytest$' README.md)
bash -ec "$command"
