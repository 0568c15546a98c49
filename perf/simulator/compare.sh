# shellcheck shell=bash disable=SC2154 # The script that sources this file sets the options and builds the program.
# Simulated cores against as many real ones, on the same workloads.

real_runs=5

# real_cpus COUNT lists the first CPUs that this process may use and that are on different cores.
real_cpus() {
  local cpu core chosen=() is_taken=()
  while IFS=, read -r cpu core; do
    if ((${#chosen[@]} < $1)) && [[ ! -v is_taken[core] ]] && taskset -c "$cpu" true 2>/dev/null; then
      chosen+=("$cpu") is_taken[core]=1
    fi
  done < <(lscpu --parse=CPU,CORE | grep -v '^#')
  ((${#chosen[@]} == $1)) || fail "--compare needs $1 real cores, and there are ${#chosen[@]}"
  local IFS=,
  echo "${chosen[*]}"
}

# compare_with_real_cores [PARAMETER=VALUE...] prints a table for $rows, given the simulated $program. There is no spare
# core for a pool's submitter, in either.
compare_with_real_cores() {
  local simulated_program=$program cpus row run figure simulated real workload
  ((${#core_counts[@]} == 1)) || fail "--compare takes one count of --cores"
  cpus=$(real_cpus "${core_counts[0]}")
  build_own real workloads
  echo "| Row | Figure | Simulated | Real, median of $real_runs | Error |"
  echo "|---|---|---|---|---|"
  for row in "${rows[@]}"; do
    figure=${row_figure[$row]/efficiency/time}
    read -ra workload <<<"${row_workload[$row]}"
    simulated=$(run_row "$simulated_program" "$row" "${core_counts[0]}" shared=1 "$@")
    real=$(for ((run = 0; run < real_runs; run++)); do
      figure_in "$(taskset -c "$cpus" "$program" "${workload[@]}" shared=1 "$@")" "$figure" || exit
    done | sort -g | sed -n "$((real_runs / 2 + 1))p")
    simulated=$(figure_in "$simulated" "$figure")
    printf "| \`%s\` | %s | %.6g | %.6g | %+.0f%% |\n" "$row" "${figure/time/µs}" "$simulated" "$real" \
      "$(awk "BEGIN { print 100 * ($simulated / $real - 1) }")"
  done
}
