# shellcheck shell=bash
# Sourced by the checks that run the stress program and the examples under a tool.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
need_command gcc build-essential
need_command clang clang
need_header clang sanitizer/tsan_interface.h libclang-rt-dev
need_library criterion libcriterion-dev
need_library nettle nettle-dev
need_library zlib zlib1g-dev

# prepare TREE COMPILER BUILD_TYPE FLAGS [CMAKE_OPTION...] configures a tree, and compile TARGET... builds in it.
prepare() {
  echo "-- $1 (at ${SECONDS} s)"
  CC=$2 configure "$1" -DCMAKE_BUILD_TYPE="$3" -DCMAKE_C_FLAGS="$4" -DFILCH_BUILD_TESTS=ON -DFILCH_BUILD_EXAMPLES=ON \
    -DFILCH_BUILD_LAB=OFF "${@:5}"
}
compile() { cmake --build "$build_dir" --target "$@" -- --quiet; }
recorded() { FILCH_PROFILE=/dev/null FILCH_TRACE=/dev/null "$@"; }

# run_examples runs small cases in the default runtime. Each example checks its own result.
run_examples() {
  local example
  compile example_{sum,fib,nqueens,matmul,sort_lines}
  for example in "sum 100000" "fib 22 0" "nqueens 8" "matmul 70" "sort_lines runtime/scheduler/sleep.c"; do
    # shellcheck disable=SC2086 # The words are the example's name and arguments.
    FILCH_WORKERS=4 timeout 120 "$build_dir"/examples/bin/$example >/dev/null
  done
}
