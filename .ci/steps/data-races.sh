# The tests that use threads, under ThreadSanitizer.
export TSAN_OPTIONS=halt_on_error=1 GREYFAST_THREADS=3
test_checked tsan thread tests/test_*.py tests/capi/test_c_{boundary,forecasts}.py \
  -k "(thread or ctrl_c) and not numba and not memory"
