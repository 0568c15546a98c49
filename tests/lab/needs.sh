# shellcheck shell=bash
# What building and testing filch-lab need. Source it after cmake/bootstrap.sh.
# shellcheck source=perf/lab/needs.sh disable=SC2154
source "$source_dir/perf/lab/needs.sh"
need_command gnuplot gnuplot-nox
need_command jq jq
[[ -e /usr/share/i18n/locales/de_DE ]] || missing_packages+=(locales)
