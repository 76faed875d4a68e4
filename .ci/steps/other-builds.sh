# The builds that later steps test. They use the core that pytest leaves idle.
use_tools
renice 10 $$ >/dev/null

# The C library for ARM64, which also shows that plain CMake builds it without Python.
build arm --no-warn-unused-cli -DCMAKE_DISABLE_FIND_PACKAGE_Python=ON -DCMAKE_SYSTEM_NAME=Linux \
  -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++

# build_checked NAME SANITIZERS: an instrumented core and C library. With forced inlining they would
# take many minutes to build, so that is defined away, which is safe with a single instruction set.
build_checked() {
  local flags="-O1 -gline-tables-only -fsanitize=$2 -fno-sanitize-recover=all -Dalways_inline=unused"
  CXX=clang++ build "$1" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$flags" -DGREYFAST_SIMD=avx2 \
    -DGREYFAST_C_API=ON -DPython_EXECUTABLE="$bin/python" \
    -Dpybind11_DIR="$scratch/needs/pybind11/share/cmake/pybind11"
}
build_checked asan address,undefined,float-cast-overflow
build_checked tsan thread
