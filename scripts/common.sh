# shellcheck shell=bash disable=SC2034
# Places and helpers that the build and test scripts share.

project=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/papi-rs
upstream=${PAPIX_UPSTREAM:-$cache/upstream}
arm64_target=aarch64-unknown-linux-gnu

# The project's files whose names match a pattern.
project_files() {
  find "$project" \( -name target -o -name .git \) -prune -o -type f -name "$1" -print | sort
}

# The packages named in all of the project's lists with this file name.
listed_packages() {
  project_files "$1" | xargs -r -d '\n' sed 's/#.*//' | xargs -r -n 1 | sort -u
}

# Whether the Rust compiler on PATH has the standard library of a target.
rust_has_target() {
  [[ -d $(rustc --print target-libdir --target "$1" 2>/dev/null) ]]
}

# need_tools TEST TOOL...: reports TEST as skipped, and ends the script, if a tool is missing.
need_tools() {
  local tool
  for tool in "${@:2}"; do
    command -v "$tool" >/dev/null && continue
    echo "SKIP $1: missing tool: $tool (run make deps)"
    exit 0
  done
}
