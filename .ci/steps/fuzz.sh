# Fuzzes the C library for a minute. An input that breaks it is left in $scratch. The kernels are
# those of the asan build: they hardly branch, and tracing them too would cost most of the runs.
clang++ -std=c++17 -O1 -g -fsanitize=fuzzer,address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all -DGREYFAST_VERSION='""' -Icpp -Icpp/capi/include \
  -I"$scratch/asan/cpp/capi" tests/capi/fuzz.cpp \
  cpp/capi/*.cpp "$scratch/asan/cpp/libgreyfast_kernels.a" -o "$scratch/fuzz"
"$scratch/fuzz" -seed=1 -max_total_time=60 -len_control=0 -max_len=1024 -verbosity=0 \
  -print_funcs=0 -print_final_stats=1 -artifact_prefix="$scratch/" 2>&1 | grep -v '# Uses'
