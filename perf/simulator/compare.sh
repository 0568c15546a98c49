# shellcheck shell=bash disable=SC2154 # The script that sources this file sets the options and builds the program.
# Two simulated cores against two real ones, on the same workloads.

real_runs=5

# The first two CPUs that this process may use and that are on different cores.
two_real_cpus() {
  local cpu core chosen=() first_core=''
  while IFS=, read -r cpu core; do
    if ((${#chosen[@]} < 2)) && [[ $core != "$first_core" ]] && taskset -c "$cpu" true 2>/dev/null; then
      chosen+=("$cpu") first_core=$core
    fi
  done < <(lscpu --parse=CPU,CORE | grep -v '^#')
  ((${#chosen[@]} == 2)) || fail "--compare needs two real cores"
  echo "${chosen[0]},${chosen[1]}"
}

# compare_with_real_cores [PARAMETER=VALUE...] prints a table for $rows, given the simulated $program. There is no spare
# core for a pool's submitter, in either.
compare_with_real_cores() {
  local simulated_program=$program cpus row run figure simulated real workload
  cpus=$(two_real_cpus)
  build_own real workloads
  echo "| Row | Figure | Simulated | Real, median of $real_runs | Error |"
  echo "|---|---|---|---|---|"
  for row in "${rows[@]}"; do
    figure=${row_figure[$row]/efficiency/time}
    read -ra workload <<<"${row_workload[$row]}"
    simulated=$(run_row "$simulated_program" "$row" 2 shared=1 "$@")
    real=$(for ((run = 0; run < real_runs; run++)); do
      figure_in "$(taskset -c "$cpus" "$program" "${workload[@]}" shared=1 "$@")" "$figure" || exit
    done | sort -g | sed -n "$((real_runs / 2 + 1))p")
    simulated=$(figure_in "$simulated" "$figure")
    printf "| \`%s\` | %s | %.6g | %.6g | %+.0f%% |\n" "$row" "${figure/time/µs}" "$simulated" "$real" \
      "$(awk "BEGIN { print 100 * ($simulated / $real - 1) }")"
  done
}
