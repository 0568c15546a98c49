#!/bin/sh
# Usage: check.sh COMPILER LANGUAGE STANDARD...
# The headers compile strictly in each standard. In the first, each also compiles on its own, each mistake in usage.c
# and typed_usage.c is an error, and a mistake in a call gets a short one.
set -eu
compiler=$1 language=$2 standard=$3
shift 2
here=$(dirname "$0")
include=$here/../../../include

strict="-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wcast-align -Werror"
[ "$language" = c ] || strict="$strict -Wold-style-cast"
first_mistake_in_a_call=5
most_lines=20

compile() { "$compiler" -x "$language" -std="$standard" -pedantic-errors -fsyntax-only -I "$include" "$@"; }
# shellcheck disable=SC2086 # The words are flags.
compile_strictly() { compile $strict "$@"; }

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

for header in "$include"/filch/*.h; do
  printf '#include <filch/%s>\nint unused;\n' "${header##*/}" | compile_strictly -
done

for usage in usage.c typed_usage.c; do
  sed -n 's/^#.*if MISTAKE == \([0-9]*\).*/\1/p' "$here/$usage" | while read -r mistake; do
    name="mistake $mistake in $usage"
    if errors=$(compile -DMISTAKE="$mistake" "$here/$usage" 2>&1); then fail "$name compiled as $standard"; fi
    if [ "$mistake" -lt $first_mistake_in_a_call ]; then
      [ $usage = usage.c ] || echo "$errors" | grep -m1 'error:' | grep -qE 'types listed|must be an integer' ||
        fail "$errors" "the first error for $name does not name its cause"
      continue
    fi
    line=$(($(grep -n "if MISTAKE == $mistake " "$here/$usage" | cut -d: -f1) + 1))
    echo "$errors" | grep -q "$usage:$line:" || fail "$errors" "the error for $name does not name its line"
    [ "$(echo "$errors" | wc -l)" -le $most_lines ] || fail "$errors" "the error for $name is too long"
  done
done

for standard; do
  for mode in -UFILCH_SERIAL -DFILCH_SERIAL -DFILCH_CHECKED; do
    compile_strictly $mode "$here/usage.c" "$here/typed_usage.c"
  done
done
