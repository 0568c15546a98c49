# shellcheck shell=bash
# Building and running simulated programs. Sourced by perf/simulate and by the checks that use the simulator.
source "$(dirname "${BASH_SOURCE[0]}")/../../cmake/bootstrap.sh"

# The simulator reads its settings from these, and from SIM_CORES.
export SIM_SEED=1 SIM_MACHINE=flat SIM_LIMIT=10 SIM_EXPLORE=0 SIM_TAKE_CORES=0 SIM_REPORT=0
# hwloc's plugins take longer to load than a short run takes.
export HWLOC_PLUGINS_PATH=

fail() {
  echo "simulate: $*" >&2
  exit 2
}

need_tools() {
  [[ $(uname -m) == x86_64 ]] || fail "the simulator needs x86-64 and gcc, and this machine is $(uname -m)"
  need_command gcc build-essential
  need_command make build-essential
  need_command pkg-config pkg-config
  need_library hwloc libhwloc-dev
  need_library nettle nettle-dev
  install_missing
}

# make_in TREE VARIANT TARGET... runs the Makefile. The lock lets several runs start at once.
make_in() {
  mkdir -p "$1/build/simulator"
  MAKEFLAGS='' flock "$1/build/simulator/$2.lock" \
    make --silent --no-builtin-rules --jobs="$(nproc)" -C "$1" -f perf/simulator/Makefile VARIANT="$2" "${@:3}"
} </dev/null >&2

# build_own VARIANT NAME builds `workloads` or `graphs`, and sets $program.
build_own() {
  program=$source_dir/build/simulator/$1/$2
  make_in "$source_dir" "$1" "${program#"$source_dir/"}" || fail "the library or the simulator does not build"
}

# Results must not depend on the caller's FILCH_WORKERS and the like.
forget_variables() { unset "${!FILCH_@}"; }
