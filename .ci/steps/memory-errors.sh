# The tests, under AddressSanitizer and UndefinedBehaviorSanitizer. Left out are those of numba and
# of the browser, and those that cap or measure memory, of which the sanitizer takes a great deal.
export ASAN_OPTIONS=detect_leaks=0  # Python never frees everything; the fuzzer looks for leaks
export UBSAN_OPTIONS=print_stacktrace=1
runtime=$(clang++ -print-file-name=libclang_rt.asan-x86_64.so)
test_checked asan "$runtime" \
  $(git ls-files "tests/*test_*.py" ":!tests/capi" ":!tests/integrations") \
  tests/capi/test_c_{boundary,forecasts,networks}.py \
  -k "not (numba or engines_agree or memory or test_report_page)"
