# Random searches of every kind against brute force; takes the seconds (default 600)
seconds=${1:-600}
fuzzer=$build_dir/tests/fuzz/nearcell_search_fuzz_tests
log=$build_dir/fuzz-search.log

need "${library_packages[@]}" libgtest-dev
cmake -S . -B $build_dir --log-level=WARNING -DNEARCELL_BUILD_TESTS=ON
build nearcell_search_fuzz_tests

first=${NEARCELL_FUZZ_SEED:-$(date +%s)000000}
TIMEFORMAT='cpu: %0U + %0S s'
if time NEARCELL_FUZZ_SEED=$first NEARCELL_FUZZ_SECONDS=$seconds $fuzzer >$log 2>&1; then
  echo "$(grep -c '^seed ' $log) trials from seed $first agree with brute force."
else
  grep -v '^seed ' $log
  echo "To replay it: NEARCELL_FUZZ_SEED=$(sed -n 's/^seed //p' $log | tail -n 1) $fuzzer"
  exit 1
fi
