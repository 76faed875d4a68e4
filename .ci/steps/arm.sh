# Cross-compiles the C library for ARM64, and compares its numbers, emulated, with this machine's.
build arm -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
  -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++
link_tour aarch64-linux-gnu-gcc "$scratch/arm/cpp/capi"
check_tour neon qemu-aarch64 -L /usr/aarch64-linux-gnu "$scratch/arm/cpp/capi/tour"
