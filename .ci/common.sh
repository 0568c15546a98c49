# shellcheck shell=bash
# Sourced by each check. It brings in cmake/bootstrap.sh, and moves to the root of the checkout.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../cmake/bootstrap.sh"
cd "$source_dir"
need_command git git

# project_files [PATTERN...] lists new files as well as tracked ones, so that a check can run before a commit.
project_files() { git ls-files --cached --others --exclude-standard -- "$@"; }
