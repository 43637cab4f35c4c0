# C++, C and Fortran programs build and run against the CPack packages, and through FetchContent
source tests/proofs/common.bash
work=$proofs_dir/packages

# Builds the example $3 in the language $2 in the folder $1, and compares what it prints with what
# the same example, $4, prints in nearcell's own build. Further arguments go to CMake.
check_program() {
  configure tests/consumer "$1" -DLANGUAGE="$2" -DSOURCE="$PWD/$3" "${@:5}"
  build_in "$1" consumer
  "$1/consumer" >"$1/printed.txt"
  "$work/static/tests/$4" | diff - "$1/printed.txt"
  echo "  $2 runs"
}

# The languages take turns in one folder, so that a fetched library is built only once.
check_programs() {
  check_program "$1" CXX tests/consumer/main.cpp nearcell_consumer "${@:2}"
  check_program "$1" C docs/examples/first_list.c adapters/example_c "${@:2}"
  check_program "$1" Fortran docs/examples/verlet.f90 adapters/fortran/example_fortran "${@:2}"
}

# Packs the build $1 with the generator $2, and uses what the package holds.
check_package() {
  local folder=$work/$1-$2 prefix
  echo "== $1, $2"
  rm -rf "$folder"
  quietly cpack --config "$work/$1/CPackConfig.cmake" -G "$2" -B "$folder"
  if [[ $2 == DEB ]]; then
    prefix=$folder/usr
    dpkg-deb --extract "$folder"/*.deb "$folder"
  else
    prefix=$folder
    tar --extract --file "$folder"/*.tar.gz --directory "$folder" --strip-components=1
  fi
  quietly "$prefix/bin/nearcell" info
  check_programs "$folder/programs" -DCMAKE_PREFIX_PATH="$prefix"
}

need "${library_packages[@]}" gfortran git pkg-config libgtest-dev dpkg-dev file
configure . "$work/static" -DNEARCELL_BUILD_{FORTRAN,TESTS}=ON
build_in "$work/static" nearcell_cli nearcell_consumer example_c example_fortran
configure . "$work/shared" -DNEARCELL_BUILD_FORTRAN=ON -DBUILD_SHARED_LIBS=ON
build_in "$work/shared"
for kind in static shared; do
  for generator in TGZ DEB; do check_package $kind $generator; done
done

echo "== FetchContent, of the last commit"
check_programs "$work/fetched" -DNEARCELL_GIT="file://$PWD" \
  -DNEARCELL_COMMIT="$(git rev-parse HEAD)" -DNEARCELL_BUILD_FORTRAN=ON
