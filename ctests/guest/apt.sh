# shellcheck shell=bash
# Fetches Debian's packages with private lists, which leaves the machine's own apt state alone.

# open_archive FOLDER ARCHITECTURE SOURCE...: reads the lists of sources such as 'deb bookworm' into
# FOLDER, from the machine's own mirror, and sets `apt` to the options that use them.
open_archive() {
  local mirror source
  # shellcheck disable=SC2016 # These are apt's variables.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' 'Release: bookworm' | sed -n 1p)
  mkdir -p "$1/lists/partial"
  for source in "${@:3}"; do
    echo "${source% *} ${mirror:-http://deb.debian.org/debian} ${source#* } main"
  done >"$1/sources.list"
  apt=(-qq -oAPT::Architecture="$2" -oAPT::Architectures="$2" -oAPT::Sandbox::User="$(id -un)" -oAcquire::Languages=none
    -oDir::Etc::SourceList="$1/sources.list" -oDir::Etc::SourceParts=/dev/null -oDir::State::Lists="$1/lists"
    -oDir::Cache="$1" -oDir::State::status=/dev/null)
  apt-get "${apt[@]}" update
}
