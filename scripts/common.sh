# shellcheck shell=bash disable=SC2034
# Places and helpers that the build and test scripts share.

project=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/papi-rs
upstream=${PAPIX_UPSTREAM:-$cache/upstream}
arm64_target=aarch64-unknown-linux-gnu
# That of RHEL 8.
oldest_glibc=2.28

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

# from_conda_forge PREFIX FILE ARGUMENT...: creates PREFIX, unless FILE is in it.
from_conda_forge() {
  [[ ! -e $1/$2 ]] || return 0
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH. It is needed to fetch ${*:3} from conda-forge." >&2
    exit 1
  fi
  micromamba create --yes --prefix "$1" --channel conda-forge "${@:3}"
}

# The newest version of glibc that a prefix's libraries and command need.
glibc_needed() {
  readelf --version-info "$1"/bin/papi "$1"/lib/*.so | grep -oP 'Name: GLIBC_\K[0-9.]+(?= +Flags: none)' | sort -V | tail -n 1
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
