# What the proofs share. Each keeps its builds under build/proofs, so that a rerun is incremental.
proofs_dir=$PWD/$build_dir/proofs
without_runtimes=(-DNEARCELL_WITH_{TBB,OPENMP}=OFF)

fail() {
  echo "$*" >&2
  exit 1
}

# Runs a command, and shows what it printed only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || fail "$output"$'\n'"This failed: $*"
}

# Configures the source $1 in the folder $2. Further arguments go to CMake.
configure() { quietly cmake -S "$1" -B "$2" "${@:3}"; }

# Builds the folder $1, or only the targets that follow.
build_in() { quietly cmake --build "$1" --parallel "$jobs" ${2+--target} "${@:2}"; }
