# shellcheck shell=bash
# Sourced by each script here, which takes the path of filch-lab, defines case_* functions, and ends with run_cases.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
filch_lab=$1
# shellcheck disable=SC2034 # They are for the scripts.
known=$here/known.json pretend=$here/pretend
unset "${!FILCH_@}"

fail() {
  echo "FAILED: $*"
  tail -n 100 out err
  exit 1
}

# exits STATUS COMMAND... leaves the command's output in the files out and err.
exits() {
  local status=0
  "${@:2}" >out 2>err || status=$?
  ((status == $1)) || fail "${*:2} exited with $status, not $1"
}
lab() { exits "$1" "$filch_lab" "${@:2}"; }

# quick_sweep STATUS ARG... has times that are the same on every machine, if the program is `pretend`. With one
# core its two workers would decide nothing, so the script is skipped.
quick_sweep() {
  (($(nproc) > 1)) || exit 77
  lab "$1" sweep --workers 1,2 --repeats 1 --time-after took "${@:2}"
}

has() { grep -qF -e "$2" "$1" || fail "$1 lacks: $2"; }
lacks() { [[ $(<"$1") != *"$2"* ]] || fail "$1 has: $2"; }
has_row() { tr -s ' ' <out | grep -qxF -e " $1" || fail "no row reads: $1"; }
same() { [[ $1 == "$2" ]] || fail "'$1' is not '$2'"; }
absent() { [[ ! -e $1 ]] || fail "$1 exists"; }

# refuses STATUS MESSAGE ARG... expects nothing but one line on stderr.
refuses() {
  lab "$1" "${@:3}"
  has err "$2"
  same "$(cat out err | wc -l)" 1
}

# plots PAGE COUNT checks how many plots the page has, and leaves them all in plots.svg.
plots() {
  sed -n 's/.*base64,\([^"]*\)".*/\1/p' "$1" | base64 --decode >plots.svg
  same "$(grep -c '</svg>' plots.svg)" "$2"
}

use_decimal_comma() {
  localedef --inputfile de_DE --charmap ISO-8859-1 "$PWD/de_DE"
  export LOCPATH=$PWD
  export LC_ALL=de_DE 2>/dev/null # This shell cannot see LOCPATH, and would warn.
  same "$(env printf %.1f 1)" 1,0
}

# Each case has a directory of its own, and must leave no temporary file.
run_cases() {
  scratch=$(mktemp -d)
  trap 'rm -r "$scratch"' EXIT
  local name
  for name in $(compgen -A function case_); do
    echo "$name"
    mkdir -p "$scratch/$name/tmp"
    (
      cd "$scratch/$name"
      TMPDIR=$PWD/tmp "$name"
      same "$(ls -A tmp)" ""
    )
  done
}
