# shellcheck shell=bash disable=SC2034
# Places and helpers that the build and test scripts share.

project=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
cache=${XDG_CACHE_HOME:-$HOME/.cache}/papi-rs
upstream=${PAPIX_UPSTREAM:-$cache/upstream}
guest_target=aarch64-unknown-linux-gnu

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

# need_guest TEST: the same for all that the guest needs.
need_guest() {
  need_tools "$1" qemu-system-aarch64 aarch64-linux-gnu-gcc cpio
  rust_has_target "$guest_target" || [[ -d $cache/rust/lib/rustlib/$guest_target ]] ||
    need_tools "$1" "rust-std-$guest_target"
  "$project/ctests/guest/image" --cached arm64 >/dev/null || need_tools "$1" guest-image
}

# check TEST COMMAND...: reports a command as one test, with its output if it fails.
check() {
  local output
  if output=$("${@:2}" 2>&1); then
    echo "PASS $1"
  else
    echo "FAIL $1: ${*:2}"
    printf '    %s\n' "${output//$'\n'/$'\n    '}"
    return 1
  fi
}
