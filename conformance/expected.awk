# Reads expected.txt, and prints the name, allowed verdicts and reason of each test for one machine.
# `run` sets machine, root, quick and only.

# Real PMUs differ, so their verdicts follow from those of the other machines. The arm64 guest counts
# only instructions and cycles, so what passes there must pass on any PMU. The rest may also skip.
# A test may fail only if it fails everywhere.
function on_a_real_pmu(    is_long) {
    is_long = ($column["host"] $column["emulated"] ~ /~/) ? "~" : ""
    if ($column["arm64"] ~ /^fail/)
        return $column["arm64"]
    if (!root && $column["emulated"] ~ /:(target|kernel)/)
        return "pass|skip:privilege" is_long
    return ($column["arm64"] == "pass" || $column["host"] ~ /^pass/ ? "pass" : "pass|skip:event") is_long
}

BEGIN {
    column["host"] = 2; column["emulated"] = 3; column["arm64"] = 4; column["x86"] = 5
    gsub(/ +/, "|", only)
}
/^#/ || !NF { next }
$1 ~ /:$/ { key = substr($1, 1, length($1) - 1); sub(/^[^ ]+ +/, ""); reasons[key] = $0; next }
$1 ~ only {
    entry = machine == "host-with-pmu" ? on_a_real_pmu() : $column[machine]
    is_long = sub(/~$/, "", entry)
    split(entry, cell, ":")
    if (cell[1] != "pass" && !(cell[2] in reasons)) {
        print $1 " has no reason" >"/dev/stderr"
        exit 1
    }
    if (!(is_long && quick))
        print $1, cell[1], reasons[cell[2]]
}
