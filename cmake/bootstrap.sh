# shellcheck shell=bash
# Takes a script from a fresh machine to a finished build. Source it from bash:
#
#   set -euo pipefail
#   source "$(dirname "$(readlink -f "$0")")/../cmake/bootstrap.sh"
#   need_command c++ g++                  # a program, and the Debian package that has it
#   need_library tbb libtbb-dev           # a pkg-config module, and its Debian package
#   need_header clang omp.h libomp-dev    # a compiler, a header that it must find, and its Debian package
#   build perf -DFILCH_BUILD_PERF=ON      # installs what is missing, then builds in build/perf
#   exec "$build_dir/perf/program" "$@"
#
# `configure` is `build` without the compiling, and `install_missing` only installs. What the library itself needs is
# implied. $source_dir is the root of the checkout. Nothing here changes directory, reads stdin or writes to stdout.

source_dir=$(readlink -f "$(dirname "${BASH_SOURCE[0]}")/..")
missing_packages=()

need_command() { command -v "$1" >/dev/null || missing_packages+=("$2"); }
need_library() { pkg-config --exists "$1" 2>/dev/null || missing_packages+=("$2"); }
need_header() { "$1" -E -x c - <<<"#include <$2>" &>/dev/null || missing_packages+=("$3"); }

install_missing() {
  ((${#missing_packages[@]} > 0)) || return 0
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  echo "Missing, by their Debian names: ${missing_packages[*]}"
  if ! command -v apt-get >/dev/null; then
    echo "Install their equivalents with this system's package manager, then run this again."
    exit 1
  fi
  # One unreachable third-party source fails the update, yet need not stop the installation.
  "${as_root[@]}" apt-get update -qq || true
  if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends -o DPkg::Lock::Timeout=120 "${missing_packages[@]}"; then
    echo "As root, run: apt-get install ${missing_packages[*]}"
    exit 1
  fi
  missing_packages=()
} </dev/null >&2

# configure TREE [CMAKE_OPTION...] sets $build_dir.
configure() {
  build_dir=$source_dir/build/$1
  shift
  need_command "${CC:-cc}" build-essential
  need_command cmake cmake
  need_command ninja ninja-build
  need_command pkg-config pkg-config
  need_library hwloc libhwloc-dev
  install_missing

  mkdir -p "$build_dir"
  # Ninja notices edits by itself, but not new options, another compiler or a moved checkout.
  local settings="$source_dir ${CC:-} ${CXX:-} ${CFLAGS:-} ${CXXFLAGS:-} ${LDFLAGS:-} $*"
  local stamp=$build_dir/bootstrap-settings
  {
    flock 9
    if [[ ! -f $stamp || $(<"$stamp") != "$settings" ]]; then
      rm -f "$stamp" "$build_dir/CMakeCache.txt"
      cmake -S "$source_dir" -B "$build_dir" -G Ninja --log-level=WARNING "$@" || exit
      echo "$settings" >"$stamp"
    fi
  } 9>"$build_dir/bootstrap-lock"
} </dev/null >&2

# build_quietly TREE [CMAKE_OPTION...] is `build` with one line for all its progress. Warnings and errors still show.
build_quietly() {
  (build "$@") 2>&1 | awk '
    /^(-- |ninja: no work|\[[0-9]+\/[0-9]+\] )/ { if (!/^ninja/ && !has_said++) print "Building..."; fflush(); next }
    { print; fflush() }' >&2 || exit
  build_dir=$source_dir/build/$1
}

# build TREE [CMAKE_OPTION...] sets $build_dir. The lock lets both ends of a pipeline call it at once.
build() {
  configure "$@"
  flock "$build_dir/bootstrap-lock" cmake --build "$build_dir" || exit
} </dev/null >&2
