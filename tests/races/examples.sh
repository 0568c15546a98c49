# shellcheck shell=bash disable=SC2154 # cmake/bootstrap.sh sets $source_dir and $build_dir.
# Builds programs as a user would, against an installed filch. Source it after cmake/bootstrap.sh.
need_command gcc build-essential
need_command clang clang
need_command addr2line binutils
need_library nettle nettle-dev
need_library zlib zlib1g-dev
build races -DCMAKE_INSTALL_LIBDIR=lib
programs=$build_dir/programs
cmake --install "$build_dir" --prefix "$build_dir/prefix" >/dev/null
mkdir -p "$programs"

# compile COMPILER MODULE PROGRAM ARG... leaves the program in $programs.
compile() {
  local flags
  # shellcheck disable=SC2162 # pkg-config escapes the spaces in a path.
  read -a flags <<<"$(PKG_CONFIG_PATH=$build_dir/prefix/lib/pkgconfig pkg-config --cflags --libs "$2")"
  "$1" -D_GNU_SOURCE -I"$source_dir" "${@:4}" "${flags[@]}" -o "$programs/$3"
}

# compile_example COMPILER MODULE NAME [FLAG...] leaves $programs/NAME.COMPILER.MODULE.
compile_example() {
  local sources=("$source_dir/examples/$3".c "$source_dir"/examples/support/*.c)
  [[ $3 != cholesky ]] || sources+=("$source_dir/examples/cholesky_tiles.c")
  [[ $3 != uts ]] || sources+=("$source_dir/examples/uts_tree.c")
  compile "$1" "$2" "$3.$1.$2" -O2 "${@:4}" "${sources[@]}" -lnettle -lz
}
