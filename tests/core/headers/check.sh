#!/bin/sh
# Usage: check.sh COMPILER LANGUAGE STANDARD
# The headers compile strictly, each on its own, and each mistake in usage.c is an error.
set -eu
compiler=$1 language=$2 standard=$3
here=$(dirname "$0")
include=$here/../../../include

compile() { "$compiler" -x "$language" -std="$standard" -pedantic-errors -fsyntax-only -I "$include" "$@"; }
compile_strictly() { compile -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wcast-align -Werror "$@"; }

for header in "$include"/filch/*.h; do
  echo "#include <filch/${header##*/}>" | compile_strictly -
done
compile_strictly "$here/usage.c"
compile_strictly -DFILCH_SERIAL "$here/usage.c"

sed -n 's/^#.*if MISTAKE == \([0-9]*\).*/\1/p' "$here/usage.c" | while read -r mistake; do
  if compile -DMISTAKE="$mistake" "$here/usage.c" 2>/dev/null; then
    echo "mistake $mistake compiled as $standard" >&2
    exit 1
  fi
done
