# shellcheck shell=bash disable=SC2034
# What the test scripts share.
# shellcheck source=scripts/testing.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/testing.sh"
subject=$build/tests/commands/subject confine=$build/tests/commands/confine

# holds FILE CONDITION: a jq condition on a JSON report.
holds() {
  cat "$1"
  jq -en 'def row($name): (.events + .metrics)[] | select(.name == $name);
    def value($name): row($name).value;
    def finding($name): .[] | select(.check == $name);
    def says($name; $status; $text): any(finding($name); .status == $status and (tostring | contains($text)));
    def within($least; $most): . != null and . >= $least and . <= $most;
    def mismatches: [.comparisons[] | select(.passed | not).preset] | unique;
    input | '"$2" "$1"
}

# gives STATUS CONDITION COMMAND...: the command ends with this status and prints such JSON.
gives() {
  "${@:3}" >"$scratch/report"
  local status=$?
  holds "$scratch/report" "$2" && [[ $status == "$1" ]]
}

# put FILE TEXT...: writes a file of the fake machine in $tree.
put() {
  mkdir -p "$(dirname "${tree:?}/$1")" && printf '%s\n' "${@:2}" >"$tree/$1"
}

# new_machine FLAGS [MODEL]: starts a fake Intel machine without PMUs, by default a Skylake server.
new_machine() {
  tree=$(mktemp -d -p "$scratch")
  put proc/cpuinfo 'processor : 0' 'vendor_id : GenuineIntel' 'cpu family : 6' "model : ${2:-85}" \
    'model name : Fake Xeon' "flags : fpu $1"
  put proc/sys/kernel/perf_event_paranoid 2
  put sys/devices/system/cpu/online 0
  put sys/bus/event_source/devices/software/type 1
}

on_machine() {
  PAPIX_SYSROOT=$tree "$@"
}
