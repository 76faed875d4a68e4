# Compares the numbers of the C library for ARM64, emulated, with this machine's.
link_tour aarch64-linux-gnu-gcc "$scratch/arm/cpp/capi"
check_tour neon qemu-aarch64 -L /usr/aarch64-linux-gnu "$scratch/arm/cpp/capi/tour"
