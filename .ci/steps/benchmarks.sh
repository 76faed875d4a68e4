# The benchmarks' contenders agree, untimed.
install_extras bench
GREYFAST_LIBRARY=$library "$bin/pytest" benchmarks --benchmark-disable
