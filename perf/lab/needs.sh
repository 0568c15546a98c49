# shellcheck shell=bash
# What building filch-lab needs. Source it after cmake/bootstrap.sh.
need_library glib-2.0 libglib2.0-dev
need_library json-c libjson-c-dev
need_header "${CC:-cc}" csv.h libcsv-dev
