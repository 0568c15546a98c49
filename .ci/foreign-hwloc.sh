# shellcheck shell=bash
# Sourced by .ci/platforms. It gets hwloc for other platforms from the Debian archive that this machine uses, and keeps
# each in $hwloc_cache/NAME. apt runs with lists of its own, so the machine's configuration stays as it is.
hwloc_cache=${XDG_CACHE_HOME:-$HOME/.cache}/filch/hwloc-$(pkg-config --modversion hwloc)
foreign_architectures=(arm64 armhf i386)

# It runs in the scratch directory. As root, apt would download as a user that cannot write there.
private_apt() {
  apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
    -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status=/dev/null -o Dir::Cache="$PWD" -o APT::Sandbox::User=root \
    -o APT::Architecture=arm64 -o APT::Architectures="$(IFS=, && echo "${foreign_architectures[*]}")" \
    -o Acquire::Languages=none "$@"
}

# apt's hooks belong to the machine's own lists, and would rewrite its caches.
read_archive() {
  local archive
  archive=$(apt-cache madison libhwloc-dev | awk -F ' *[|] *' '$3 ~ / Packages$/ { found = $3 } END { print found }')
  read -r address suite _ <<<"$archive"
  [[ -n $address ]] || { echo "apt knows no archive with libhwloc-dev. Run apt-get update." && exit 1; }
  printf '%s %s %s main\n' deb "$address" "${suite%/*}" deb-src "$address" "${suite%/*}" >sources.list
  printf '#clear %s;\n' APT::Update::{Pre-Invoke,Post-Invoke,Post-Invoke-Success} >no-hooks.conf
  mkdir -p lists/partial
  private_apt -c no-hooks.conf --error-on=any update
}

# keep_hwloc NAME moves that directory, with its include and lib, into the cache.
keep_hwloc() {
  cat >"$1/hwloc.pc" <<END
Name: hwloc
Description: hwloc for $1
Version: $(sed -n 's/^#define HWLOC_VERSION "\(.*\)"/\1/p' "$1/include/hwloc/autogen/config.h")
Cflags: -I\${pcfiledir}/include
Libs: -L\${pcfiledir}/lib -lhwloc
END
  rm -rf "${hwloc_cache:?}/$1"
  mv "$1" "$hwloc_cache"
}

unpack_hwloc() {
  local package
  for package in ./*_"$1".deb; do dpkg-deb --extract "$package" "root-$1"; done
  mkdir -p "$1"/{include,lib}
  cp -r "root-$1"/usr/include/{hwloc*,*-linux-*/hwloc} "$1/include"
  cp -P "root-$1"/usr/lib/*-linux-*/lib*.so* "$1/lib"
  keep_hwloc "$1"
}

# The least of hwloc, as an archive that also fits into a plugin.
compile_hwloc_for_musl() {
  mkdir source
  tar -xf hwloc_*.orig.tar.*[^c] -C source --strip-components=1
  if ! (cd source && ./configure CC=musl-gcc CFLAGS=-O0 --prefix="$PWD/../musl" --enable-static --with-pic \
    --disable-{shared,dependency-tracking,io,libxml2,libudev,cairo,cpuid,plugins} &&
    make -C hwloc -j "$(nproc)" install && make -C include install) &>musl.log; then
    cat musl.log
    exit 1
  fi
  keep_hwloc musl
}

# musl comes last, so it marks a complete cache.
fetch_foreign_hwloc() (
  mkdir -p "$hwloc_cache"
  exec 9>"$hwloc_cache/lock"
  flock 9
  [[ ! -d $hwloc_cache/musl ]] || exit 0
  rm -rf "$hwloc_cache/scratch"
  mkdir "$hwloc_cache/scratch"
  cd "$hwloc_cache/scratch" || exit
  read_archive
  local architecture packages=()
  for architecture in "${foreign_architectures[@]}"; do packages+=({libhwloc-dev,libhwloc15,libudev1}:"$architecture"); done
  private_apt download "${packages[@]}"
  private_apt source --download-only hwloc
  for architecture in "${foreign_architectures[@]}"; do unpack_hwloc "$architecture"; done
  compile_hwloc_for_musl
  rm -rf "$hwloc_cache/scratch"
)
