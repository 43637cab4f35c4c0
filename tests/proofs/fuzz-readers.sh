# libFuzzer with ASan and UBSan on all file readers at once; takes the seconds (default 600)
seconds=${1:-600}
folder=$build_dir/fuzz-readers
fuzzer=$folder/tests/fuzz/nearcell_libfuzzer

need "${library_packages[@]}" libgtest-dev clang-$llvm libclang-rt-$llvm-dev
# The assertions see a read past the end of a line, which lies within a block and so escapes ASan.
flags="-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS"
flags+=" -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all"
cmake -S . -B $folder --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-$llvm -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_CXX_FLAGS_DEBUG="$flags" -DNEARCELL_BUILD_TESTS=ON -DNEARCELL_WITH_{TBB,OPENMP}=OFF
cmake --build $folder --parallel "$jobs" --target nearcell_libfuzzer

# Recording each allocation's stack would take much of the time. A replay has the stacks.
export ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=16

# The corpus is kept, so each run goes on from the last.
fuzz_reader() {
  local corpus=$folder/corpus/$1 log=$folder/$1.log TIMEFORMAT='cpu: %0U + %0S s'
  mkdir -p "$corpus"
  if { time NEARCELL_FUZZ_READER=$1 NEARCELL_FUZZ_SEEDS=$corpus nice $fuzzer "$corpus" \
    -max_total_time="$seconds" -max_len=4096 -timeout=60 -malloc_limit_mb=256 \
    -print_final_stats=1 -artifact_prefix="$folder/$1-"; } 2>"$log"; then
    printf '%-12s %9d inputs, %s\n' "$1" \
      "$(sed -n 's/^stat::number_of_executed_units: *//p' "$log")" "$(tail -n 1 "$log")"
  else
    echo "$1 FAILED; see $log. To replay it:"
    echo "  NEARCELL_FUZZ_READER=$1 $fuzzer $(sed -n 's/.*Test unit written to //p' "$log")"
    return 1
  fi
}

runs=() status=0
for reader in $(env -u NEARCELL_FUZZ_READER $fuzzer); do
  fuzz_reader "$reader" &
  runs+=($!)
done
for run in "${runs[@]}"; do wait "$run" || status=1; done
exit $((status || ${#runs[@]} == 0))
