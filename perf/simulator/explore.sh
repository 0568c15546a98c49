# shellcheck shell=bash disable=SC2154 # The script that sources this file sets the options and builds the program.
# Running one program under many seeds.

# Small machines come up more often: they are quicker to simulate, and on a large one another thread soon makes up for
# a lost wake-up.
stress_core_counts=(2 3 4 8 2 3 4 16 2 3 5 8 2 4 32 64)

# Builds the graphs, and fills in the options that were not given. Stalls stretch a large round to several seconds.
prepare_stress() {
  ((${#core_counts[@]} > 0)) || core_counts=("${stress_core_counts[@]}")
  export SIM_LIMIT=${limit:-60}
  build_own checked graphs
  forget_variables
}

cores_of_seed() { echo "${core_counts[$1 % ${#core_counts[@]}]}"; }

# replay_command SEED NAME [ARG...]
replay_command() {
  local options=(--explore --cores "$(cores_of_seed "$1")" --seed "$1")
  [[ $SIM_MACHINE == flat ]] || options+=(--machine "$SIM_MACHINE")
  [[ -z ${limit:-} ]] || options+=(--limit "$limit")
  ((SIM_TAKE_CORES == 0)) || options+=(--take-cores)
  echo "perf/simulate$(printf ' %q' "${options[@]}" "${@:2}")"
}

# explore_seeds NAME [ARG...] runs $program under $seed_count seeds. It stops at the first failure, shows that run's
# output, and returns its status.
explore_seeds() {
  local seed output status first=$SIM_SEED
  for ((seed = first; seed < first + seed_count; seed++)); do
    [[ ! -t 2 ]] || printf 'seed %s\r' "$seed" >&2
    status=0
    output=$(SIM_SEED=$seed SIM_CORES=$(cores_of_seed "$seed") "$program" "${@:2}" 2>&1 </dev/null) || status=$?
    ((status != 0)) || continue
    echo "$output"
    echo "simulate: seed $seed failed with status $status. To replay it, perhaps with --gdb:"
    echo "  $(replay_command "$seed" "$@")"
    return "$status"
  done >&2
  echo "simulate: $seed_count seeds passed, from $first"
}
