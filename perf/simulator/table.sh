# shellcheck shell=bash disable=SC2154 # The script that sources this file sets the options and builds the program.
# The rows of rows.txt: running them, and their table and plot.

declare -a all_rows
declare -A row_figure row_workload row_description

read_rows() {
  local name figure workload description
  while IFS='|' read -r name figure workload description; do
    name=${name// /}
    all_rows+=("$name")
    row_figure[$name]=${figure// /}
    row_workload[$name]=$workload
    row_description[$name]=${description# }
  done < <(grep -v '^#' "$source_dir/perf/simulator/rows.txt")
}

# rows_matching PATTERN[,PATTERN...] sets $rows.
rows_matching() {
  local patterns pattern name before
  IFS=, read -ra patterns <<<"$1"
  rows=()
  for pattern in "${patterns[@]}"; do
    before=${#rows[@]}
    for name in "${all_rows[@]}"; do
      # shellcheck disable=SC2053 # It is a pattern.
      [[ $name != $pattern ]] || rows+=("$name")
    done
    ((${#rows[@]} > before)) || fail "no row is named '$pattern'. The rows are: ${all_rows[*]}"
  done
}

# run_row PROGRAM ROW CORES [PARAMETER=VALUE...] prints the workload's figures.
run_row() {
  local workload
  read -ra workload <<<"${row_workload[$2]}"
  SIM_CORES=$3 "$1" "${workload[@]}" "${@:4}"
}

# figure_in FIGURES NAME
figure_in() { [[ " $1" =~ \ $2=([^ ]*) ]] && echo "${BASH_REMATCH[1]}"; }

# cell_of ROW FIGURES
cell_of() {
  local value
  value=$(figure_in "$2" "${row_figure[$1]}")
  case ${row_figure[$1]} in
    efficiency) printf '%.2f (%.1f)' "$value" "$(figure_in "$2" cpu)" ;;
    busy) printf '%.2f' "$value" ;;
    time) printf '%.0f' "$value" ;;
  esac
}

# measure_table PROGRAM [PARAMETER=VALUE...] fills $results for $rows and $core_counts, and shows its progress.
declare -A results
measure_table() {
  local row cores done=0
  for row in "${rows[@]}"; do
    for cores in "${core_counts[@]}"; do
      results[$row $cores]=$(run_row "$1" "$row" "$cores" "${@:2}") || exit
      echo "[$((++done))/$((${#rows[@]} * ${#core_counts[@]}))] $row on $cores: ${results[$row $cores]}" >&2
    done
  done
}

print_table() {
  local row cores stay
  echo "Simulated efficiency by cores, with CPU time over useful work in brackets; or what the row says."
  echo
  echo "| Row | Workload |$(printf ' %s |' "${core_counts[@]}")"
  echo "|---|---|$(printf -- '---|%.0s' "${core_counts[@]}")"
  for row in "${rows[@]}"; do
    echo -n "| \`$row\` | ${row_description[$row]} |"
    for cores in "${core_counts[@]}"; do echo -n " $(cell_of "$row" "${results[$row $cores]}") |"; done
    echo
    [[ $row == loops-* ]] || continue
    echo -n "| | Its indices that stay on their core |"
    for cores in "${core_counts[@]}"; do
      stay=$(figure_in "${results[$row $cores]}" stay) || stay=0
      printf ' %.0f%% |' "${stay}e2"
    done
    echo
  done
}

# plot_table FILE draws a small panel for each row that shows an efficiency.
plot_table() {
  local row cores plotted=() columns
  for row in "${rows[@]}"; do
    [[ ${row_figure[$row]} != efficiency ]] || plotted+=("$row")
  done
  ((${#plotted[@]} > 0)) || fail "none of these rows shows an efficiency, so there is nothing to plot"
  columns=$((${#plotted[@]} < 5 ? ${#plotted[@]} : 5))
  local lines=$(((${#plotted[@]} + columns - 1) / columns))
  {
    echo "set terminal svg size $((columns < 2 ? 400 : 200 * columns)),$((160 * lines + 40))" \
      "font 'sans,11' background 'white'"
    echo "set multiplot layout $lines,$columns title 'Simulated efficiency against cores'"
    echo "set logscale x 2; set xrange [1:256]; set xtics 4; set yrange [0:1.05]; set ytics 0.5; set grid; unset key"
    for row in "${plotted[@]}"; do
      echo "set title '$row' offset 0,-0.7; plot '-' with linespoints linewidth 2 pointtype 7 pointsize 0.4"
      for cores in "${core_counts[@]}"; do
        echo "$cores $(figure_in "${results[$row $cores]}" efficiency)"
      done | sort -n
      echo e
    done
  } | gnuplot >"$1"
}
