# shellcheck shell=bash disable=SC2154
# Part of `releases`: upstream's own utilities, as Debian and conda-forge ship them.

# lists_components COMMAND...: the output is this library's, and every field is in its place.
lists_components() {
  says 'Name: +perf_event .*Active components.*Name: +perf_event .*Native: [1-9][0-9]*, Preset: [0-9]+, Counters: [0-9]{1,2} .*Version:\s+0\.[0-9]+\.' "$@" -d
}

# utilities NAME FOLDER VERSION LAUNCHER...
utilities() {
  local name=$1 bin=$2 version=$3 launch=("${@:4}")
  check "${name}_version" says "^PAPI Version: $version\\.0" "${launch[@]}" "$bin/papi_version"
  check "${name}_avail" says 'PAPI_L1_DCM +0x80000000 .*PAPI_REF_CYC +0x8000006b .*Of 1[01][0-9] possible events' "${launch[@]}" "$bin/papi_avail"
  check "${name}_avail_event" says 'Event name: +PAPI_TOT_INS +Event Code: +0x80000032' "${launch[@]}" "$bin/papi_avail" -e PAPI_TOT_INS
  check "${name}_native_avail" says 'perf::TASK-CLOCK .*Total events reported: [1-9]' "${launch[@]}" "$bin/papi_native_avail"
  check "${name}_component_avail" lists_components "${launch[@]}" "$bin/papi_component_avail"
  check "${name}_command_line" says 'perf::TASK-CLOCK :\s+[1-9][0-9]{3,}' "${launch[@]}" "$bin/papi_command_line" perf::TASK-CLOCK
  check "${name}_event_chooser" says 'perf::PAGE-FAULTS\s.*Total events reported: [1-9]' "${launch[@]}" "$bin/papi_event_chooser" NATIVE perf::TASK-CLOCK
  check "${name}_decode" says 'PAPI_TOT_INS,' "${launch[@]}" "$bin/papi_decode"
  check "${name}_error_codes" says '-7: Event does not exist' "${launch[@]}" "$bin/papi_error_codes"
  check "${name}_mem_info" says 'Cache Information' "${launch[@]}" "$bin/papi_mem_info"
  check "${name}_hardware_avail" says 'Vendor .*SMT threads per core +: [1-9]' "${launch[@]}" "$bin/papi_hardware_avail"
  check "${name}_xml_event_info" says 'name="perf::TASK-CLOCK".*</eventinfo>' "${launch[@]}" "$bin/papi_xml_event_info"
}

for shipped in "debian /usr/bin 7.0" "conda $upstream/bin 7.2"; do
  read -r origin folder release <<<"$shipped"
  if [[ $("$folder/papi_version" 2>&1) != "PAPI Version: $release."* ]]; then
    echo "SKIP $origin: missing tool: the utilities of PAPI $release (run make deps)"
    continue
  fi
  utilities "$origin" "$folder" "$release" "${run[@]}"
  check "${origin}_control" refuses . lists_components "$folder/papi_component_avail"
  check "${origin}_preloaded" lists_components "${preload[@]}" "$folder/papi_component_avail"
  # The programs of conda-forge have an RPATH, which outranks the variable.
  [[ $origin == conda ]] || check "${origin}_module_swap" lists_components env LD_LIBRARY_PATH="$stage/lib" "$folder/papi_component_avail"
  check_emulated "${origin}_available_emulated" says 'PAPI_TOT_INS .*PAPI_FP_OPS .*Of [1-9][0-9] available events' \
    "$papi" run --emulate -- "$folder/papi_avail" -a
  check_emulated "${origin}_command_line_emulated" says 'PAPI_FP_OPS :\s+[1-9][0-9]{5,}' \
    "$papi" run --emulate -- "$folder/papi_command_line" PAPI_FP_OPS
done
