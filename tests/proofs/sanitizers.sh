# The tests are clean under sanitizers: address (with undefined behaviour), thread, or both
source tests/proofs/common.bash

# Runs the tests in the folder named $1 under the sanitizers $2. Further arguments go to CMake.
sanitize() {
  local folder=$proofs_dir/sanitizers/$1 flags="-O1 -fsanitize=$2 -fno-sanitize-recover=all"
  echo "Building with -fsanitize=$2"
  configure . "$folder" -DNEARCELL_BUILD_TESTS=ON -DNEARCELL_INSTALL=OFF -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_{C,CXX}_FLAGS="$flags" -DCMAKE_CXX_FLAGS_DEBUG=-g1 "${@:3}"
  build_in "$folder"
  # Consumer tests would build without the sanitizers, and later batches differ only in their seeds.
  ctest --test-dir "$folder" --parallel "$jobs" --output-on-failure --no-tests=error \
    -E '^Consumer|Property.*/[1-9]'
}

need "${library_packages[@]}" libgtest-dev "${clang_packages[@]}" libclang-rt-$llvm-dev llvm-$llvm
export TSAN_OPTIONS=halt_on_error=1 UBSAN_OPTIONS=print_stacktrace=1 OMP_WAIT_POLICY=passive
# LLVM's OpenMP runtime leaks memory of its own.
mkdir -p "$proofs_dir" && echo leak:libomp.so >"$proofs_dir/leaks.txt"
export LSAN_OPTIONS=suppressions=$proofs_dir/leaks.txt:print_suppressions=0
(($# > 0)) || set -- address thread
for name in "$@"; do
  case $name in
    address) CC=clang-$llvm CXX=clang++-$llvm sanitize address address,undefined ;;
    # TBB and OpenMP synchronise in code that the sanitizer does not see, so it reports false races.
    # The tests bring an executor on std::thread. The command would have no threads.
    # Clang's runtime would not let the allocation tests replace operator new.
    thread)
      CC=gcc CXX=g++ sanitize thread thread "${without_runtimes[@]}" -DNEARCELL_BUILD_CLI=OFF
      ;;
    *) fail "No sanitizer is named '$name'. There are: address thread" ;;
  esac
done
