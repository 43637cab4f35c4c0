# The tests fail when the error band, a stopping rule, the halo or a scratch array is made too small
source tests/proofs/common.bash
copy=$proofs_dir/mutations/source
folder=$proofs_dir/mutations/build

# Each has a name, the tests that must catch it, a file, a text in it, and what replaces that text.
mutations=(
  band '^HardCase' lib/search/radius/tile_frame.hpp
  'rounding = 12 * kFloatError' 'rounding = 0 * kFloatError'

  band-of-rules '^Radii|RulesOnEveryTarget/0' lib/search/radius/tile_frame.hpp
  'kRounding = 20 * kFloatError' 'kRounding = 0 * kFloatError'

  nearest-first '^NearestHardCase|NearestProperty.*OnEveryTarget/0' lib/index/nearest_first.hpp
  'return gap <= visitor.reach()' 'return gap <= 0.99 * visitor.reach()'

  candidate-cache '^NearestHardCase|NearestProperty.*OnEveryTarget/0' lib/search/nearest/nearest_block.cpp
  'region_.reach <= most;' 'region_.reach <= 1.2F * most;'

  cell-shells '^Grid\.' lib/index/cell_traversal.hpp
  'shell > outermost_shell(around)' 'shell >= outermost_shell(around)'

  halo '^Mpi.Library.2' lib/distributed/halo_finder.cpp
  'return wide * wide;' 'return 0.99 * wide * wide;'

  overrun '/Property.SetsOfSeveralLeavesOnEveryTarget/0' lib/search/radius/block_search.cpp
  'take<std::uint32_t>(bits.columns / kernels::kPadding)' 'take<std::uint32_t>(bits.columns / kernels::kPadding / 2)'
)

# Leaves alone the files that are already right, so that they are not compiled again.
restore_copy() {
  local file
  while IFS= read -r -d '' file; do
    [[ ! -f $file ]] || cmp --silent "$file" "$copy/$file" || install -D "$file" "$copy/$file"
  done < <(sources)
}

configure_copy() {
  configure "$copy" "$1" -DNEARCELL_BUILD_TESTS=ON -DNEARCELL_{BUILD_CLI,INSTALL}=OFF \
    -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS_DEBUG=-O1 "${without_runtimes[@]}" "${@:2}"
}

build_tests() { build_in "$folder" nearcell_tests nearcell_mpi_tests; }

run_tests() {
  ctest --test-dir "$folder" --parallel "$jobs" --no-tests=error --stop-on-failure -R "$@"
}

# Calls $1 with the five parts of each mutation that the command line names, or of all.
for_each_mutation() {
  local k
  for ((k = 0; k < ${#mutations[@]}; k += 5)); do
    [[ -n $chosen && " $chosen " != *" ${mutations[k]} "* ]] || "$1" "${mutations[@]:k:5}"
  done
}

check_applies() {
  [[ $(grep --count --fixed-strings -- "$4" "$3") == 1 ]] ||
    fail "$1 no longer applies: $3 must have one line with '$4'."
  all_tests+=${all_tests:+|}$2
}

check_caught() {
  local text output
  restore_copy
  text=$(<"$3")
  echo "${text/"$4"/"$5"}" >"$copy/$3"
  build_tests
  output=$(run_tests "$2" 2>&1) || true
  if [[ $1 == overrun ]]; then
    # It lands in scratch that nothing else uses, so only the sanitizer can see it.
    ! grep --quiet '(Failed)' <<<"$output" || fail "$output"$'\n'"$1 needs no sanitizer."
    configure_copy "$folder-address" -DCMAKE_CXX_FLAGS=-fsanitize=address
    build_in "$folder-address" nearcell_tests
    output=$(folder=$folder-address run_tests "$2" --output-on-failure 2>&1) || true
    grep --quiet use-after-poison <<<"$output" || fail "$output"$'\n'"$1 was not caught."
  fi
  grep --quiet '(Failed)' <<<"$output" || fail "$output"$'\n'"$1 was not caught."
  echo "$1 is caught by:"
  grep '(Failed)' <<<"$output"
}

chosen=$*
all_tests=
for_each_mutation check_applies
[[ -n $all_tests ]] || fail "No mutation is named '$chosen'."
need "${library_packages[@]}" git libgtest-dev libopenmpi-dev openmpi-bin
restore_copy
configure_copy "$folder" -DNEARCELL_BUILD_MPI=ON
build_tests
quietly run_tests "$all_tests"
echo "The tests pass without a mutation."
for_each_mutation check_caught
