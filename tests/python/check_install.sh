#!/usr/bin/env bash
# Builds a wheel from a git URL, bundles its libraries, and runs the README's example from it in a
# clean environment. The argument is a Python with the `test` group of pyproject.toml.
set -euo pipefail
python=$(realpath --no-symlinks "$(command -v "$1")")
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
example=$PWD/docs/examples/first_list.py

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

if ! git ls-files --error-unmatch pyproject.toml >/dev/null 2>&1; then
  echo "Skipped, since this is not a git checkout."
  exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
export PIP_DISABLE_PIP_VERSION_CHECK=1
PATH=$(dirname "$python"):$PATH # For patchelf.

# A repository of the files as they are now, so that uncommitted edits count.
mkdir "$work/source"
git ls-files -z --cached --others --exclude-standard |
  tar --create --null --files-from=- --ignore-failed-read | tar --extract -C "$work/source"
cd "$work"
git -C source init --quiet
git -C source add .
git -C source -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
  commit --quiet --no-verify --message Snapshot

build_wheel() { "$python" -m pip wheel --no-deps --wheel-dir built "$@" "git+file://$work/source"; }

if build_wheel --config-settings cmake.define.CMAKE_DISABLE_FIND_PACKAGE_hwy=ON >log 2>&1; then
  fail "the package was built without Highway"
fi
for package in libhwy-dev libtbb-dev libeigen3-dev; do
  grep --quiet $package log || fail "a build that lacks a library does not name $package: $(<log)"
done

build_wheel --quiet
"$python" -m auditwheel repair --wheel-dir repaired built/*.whl
"$python" -m venv --without-pip clean
"$python" -m pip --python clean/bin/python install --quiet --no-compile repaired/*.whl

printed=$(clean/bin/python -I "$example")
[[ $printed == $'[1 2]\n[1.]' ]] || fail "the example printed: $printed"

clean/bin/python -I - <<'PYTHON'
from importlib import metadata, resources
from pathlib import Path

import nearcell

installed = {distribution.name for distribution in metadata.distributions()}
assert installed == {"nearcell", "numpy"}, installed
assert metadata.version("nearcell") == nearcell.__version__
for name in ("py.typed", "_core.pyi"):
    assert resources.files(nearcell).joinpath(name).is_file(), name

loaded = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
ours = {path for path in loaded if "/libtbb-" in path or "/libtbb." in path or "/libhwy" in path}
assert any("libtbb" in path for path in ours), loaded
assert all("/nearcell.libs/" in path for path in ours), ours
PYTHON
echo "The wheel installs and runs."
