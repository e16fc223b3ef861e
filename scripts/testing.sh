# shellcheck shell=bash disable=SC2034
# The runner of the tests that are scripts. It prints one line for each test:
#   PASS name
#   FAIL name: reason
#   SKIP name: reason
# A script runs in an empty folder. The Makefile sets PAPIX_STAGE and PAPIX_BUILD, and passes on ONLY.
# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

stage=${PAPIX_STAGE:?is not set. Run this script through make.} build=${PAPIX_BUILD:?}
papi=$stage/bin/papi
tests=$(dirname "$(readlink -f "$0")")
link=(-L"$stage/lib" "-Wl,--disable-new-dtags,-rpath,$stage/lib")
read -ra filters <<<"${ONLY:-}"
# A test program prints the cause, and ends with this status, if it cannot run here.
cannot_run=77

failed=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"; ((!failed)) || exit 1' EXIT
cd "$scratch" || exit
unset "${!PAPI_@}" T5_EVENT0 T5_EVENT1 PAPIX_ABI_VERSION
ulimit -c 0

# ---- Running tests ----

selected() {
  local filter
  for filter in "${filters[@]}"; do
    [[ $1 == *"$filter"* ]] && return
  done
  ((${#filters[@]} == 0))
}

# report TEST STATUS OUTPUT COMMAND...
report() {
  if (($2 == 0)); then
    echo "PASS $1"
  else
    echo "FAIL $1: ${*:4}"
    printf '    %s\n' "${3//$'\n'/$'\n    '}"
    failed=1
  fi
}

# check TEST COMMAND...: the test passes if the command succeeds.
check() {
  selected "$1" || return 0
  local output
  output=$("${@:2}" 2>&1)
  report "$1" $? "$output" "${@:2}"
}

# check_or_skip TEST COMMAND...: the same for a command that may find that it cannot run here.
check_or_skip() {
  selected "$1" || return 0
  local output status
  output=$("${@:2}" 2>&1)
  status=$?
  if ((status == cannot_run)); then
    echo "SKIP $1: ${output%%$'\n'*}"
  else
    report "$1" $status "$output" "${@:2}"
  fi
}

# prepare TEST COMMAND...: a step that the later tests need. It runs whatever the filters, and ends the script if it fails.
prepare() {
  local output status
  output=$("${@:2}" 2>&1)
  status=$?
  report "$1" $status "$output" "${@:2}"
  ((status == 0)) || exit
}

has_emulator() {
  [[ -x $stage/libexec/papi-rs/emulate ]] && command -v valgrind >/dev/null
}

# check_emulated TEST COMMAND...: a test that needs the emulator.
check_emulated() {
  if has_emulator; then
    check "$@"
  elif selected "$1"; then
    echo "SKIP $1: no emulator is built"
  fi
}

# check_counting TEST PROGRAM...: a test that needs hardware counters, with this machine's and with the emulator's.
check_counting() {
  check_or_skip "$@"
  check_emulated "$1_emulated" "$papi" run --emulate -- "${@:2}"
}

# check_python FILE: each function of a Python file whose name starts with `test_` is a test.
check_python() {
  local python=(python3 -B "$project/scripts/python-test" "$tests/$1") names name
  names=$("${python[@]}") || report "${1%.py}" 1 '' "${python[@]}"
  for name in $names; do
    check_or_skip "${1%.py}_$name" "${python[@]}" "$name"
  done
}

# ---- Commands for `check` ----

# Runs make without rebuilding the staged prefix, which other tests are using.
make_as_staged() {
  make --no-print-directory -C "$project" --assume-old=all "$@"
}

# says REGEX COMMAND...: the command succeeds, and its output, as one line, matches.
says() {
  local output
  output=$("${@:2}" 2>&1) && [[ ${output//$'\n'/ } =~ $1 ]] && return
  echo "$output"
  return 1
}

# refuses REGEX COMMAND...: the same for a command that must fail.
refuses() {
  local output
  ! output=$("${@:2}" 2>&1) && [[ ${output//$'\n'/ } =~ $1 ]] && return
  echo "$output"
  return 1
}

# prints STATUS GLOB COMMAND...: the command ends with this status, and its whole output matches.
prints() {
  local output status
  output=$("${@:3}" 2>&1)
  status=$?
  echo "status $status: $output"
  # shellcheck disable=SC2053 # It is a pattern.
  [[ $status == "$1" && $output == $2 ]]
}
