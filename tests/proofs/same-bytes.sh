# Results are the same bytes across compilers, flags, Highway releases and architectures
source tests/proofs/common.bash
work=$proofs_dir/same-bytes
conda=$build_dir/proofs/same-bytes/conda-forge
emulator=()

# Builds the variant with the compiler $1, the build type $2 and the CMake arguments that follow.
compare() {
  local folder=$work/$variant highway
  configure tests/consumer "$folder" -DNEARCELL_SOURCE="$PWD" -DCMAKE_CXX_COMPILER="$1" \
    -DCMAKE_BUILD_TYPE="$2" "${@:3}"
  highway=$(sed -n 's/^hwy_DIR:[A-Z]*=//p' "$folder/CMakeCache.txt")
  highway=$(sed -n 's/^set(PACKAGE_VERSION "\(.*\)")/\1/p' "$highway/hwy-config-version.cmake")
  echo "== $variant: $("$1" --version | sed -n 1p), $2, Highway $highway"
  build_in "$folder"
  "${emulator[@]}" "$folder/consumer" tests/consumer/reference.txt
}

# Unpacks Debian's Highway for AArch64 in $1, so that the system needs no second architecture.
unpack_arm_highway() {
  local package apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
    -o Dir::State::Lists="$1/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$1")
  mkdir -p "$1/lists/partial"
  quietly "${apt[@]}" update
  quietly env -C "$1" "${apt[@]}" download libhwy-dev 'libhwy1*'
  for package in "$1"/*.deb; do dpkg-deb --extract "$package" "$1"; done
}

newest_highway() {
  conda_packages $conda/highway libhwy || exit
  compare g++ Release -Dhwy_DIR="$PWD/$conda/highway/lib/cmake/hwy" "$@"
}

# Debian's cross GCC is too old, so this is Clang, on the C++ library of conda-forge's cross GCC.
aarch64() {
  need clang-$llvm qemu-user
  conda_packages $conda/cross gxx_impl_linux-aarch64 'sysroot_linux-aarch64>=2.34' || exit
  local target=aarch64-conda-linux-gnu cross=$PWD/$conda/cross root=$work/arm64
  local highway=$root/usr/lib/aarch64-linux-gnu/cmake/hwy
  local runtime
  runtime=$(dirname "$("$cross/bin/$target-gcc" -print-file-name=libstdc++.so.6)")
  local emulator=(qemu-aarch64 -L "$cross/$target/sysroot" -E LD_LIBRARY_PATH="$runtime")
  [[ -d $highway ]] || unpack_arm_highway "$root"
  compare clang++-$llvm Release -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 \
    -DCMAKE_CXX_COMPILER_TARGET=$target -DCMAKE_CXX_COMPILER_EXTERNAL_TOOLCHAIN="$cross" \
    -DCMAKE_CXX_FLAGS="--sysroot=$cross/$target/sysroot" -Dhwy_DIR="$highway" "${without_runtimes[@]}"

  # qemu's CPUs all have AES, so this hides their optional features.
  echo 'unsigned long getauxval(unsigned long type) { return 0; }' |
    "$cross/bin/$target-gcc" -x c -shared -fPIC -o "$root/plain-cpu.so" -
  "${emulator[@]}" -E LD_PRELOAD="$root/plain-cpu.so" "$work/$variant/consumer" \
    tests/consumer/reference.txt | grep '^neon: same' || fail "A CPU without AES gets no NEON."
}

variants=(gcc-debug clang-fast-math newest-highway aarch64)
host_flags="-DCMAKE_CXX_FLAGS=-march=native -ffast-math"
need "${library_packages[@]}"
(($# > 0)) || set -- "${variants[@]}"
for variant in "$@"; do
  case $variant in
    gcc-debug) compare g++ Debug ;;
    clang-fast-math)
      need "${clang_packages[@]}"
      compare clang++-$llvm Release "$host_flags"
      ;;
    newest-highway) newest_highway "$host_flags" ;;
    aarch64) aarch64 ;;
    *) fail "No variant is named '$variant'. There are: ${variants[*]}" ;;
  esac
done
