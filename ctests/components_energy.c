/* The rapl, powercap and uncore components, on trees of files. */
#include "sysfs.h"

#define ZONE "sys/class/powercap/intel-rapl:"
#define PMU "sys/bus/event_source/devices/"
/* A 32-bit counter of 61 microjoules. */
#define RANGE 262143328850LL
#define STEP 61

static void set_energy(const char *zone, long long microjoules) { put(line_of(microjoules), ZONE "%s/energy_uj", zone); }

static void add_zone(const char *zone, const char *name)
{
    put(name, ZONE "%s/name", zone);
    put(line_of(RANGE), ZONE "%s/max_energy_range_uj", zone);
    set_energy(zone, 1000);
}

/* The kernel numbers zones in the order that it finds them, which need not be that of the packages. */
static void add_two_sockets(void)
{
    add_zone("0", "package-1\n");
    add_zone("0:0", "dram\n");
    add_zone("1", "package-0\n");
    add_zone("1:0", "core\n");
    add_zone("1:1", "dram\n");
    put("150000000\n", ZONE "1/constraint_0_power_limit_uw");
    put("165500000\n", ZONE "1/constraint_0_max_power_uw");
}

TEST(rapl_counts_each_socket_in_nanojoules_across_wrap_around)
{
    add_two_sockets();
    CHECK_STR(listing_of("rapl"), "rapl:::DRAM_ENERGY:PACKAGE0 rapl:::DRAM_ENERGY:PACKAGE1 rapl:::DRAM_ENERGY_CNT:PACKAGE0 "
                                  "rapl:::DRAM_ENERGY_CNT:PACKAGE1 rapl:::PACKAGE_ENERGY:PACKAGE0 rapl:::PACKAGE_ENERGY:PACKAGE1 "
                                  "rapl:::PACKAGE_ENERGY_CNT:PACKAGE0 rapl:::PACKAGE_ENERGY_CNT:PACKAGE1 rapl:::PP0_ENERGY:PACKAGE0 "
                                  "rapl:::PP0_ENERGY_CNT:PACKAGE0 rapl:::THERMAL_SPEC:PACKAGE0 ");
    PAPI_event_info_t info = info_of("rapl:::PACKAGE_ENERGY:PACKAGE0");
    CHECK_STR(info.units, "nJ");
    CHECK_EQ(info.data_type, PAPI_DATATYPE_UINT64);
    CHECK_EQ(info_of("rapl:::THERMAL_SPEC:PACKAGE0").data_type, PAPI_DATATYPE_FP64);

    int set = set_with("rapl:::package_energy:package0", "PACKAGE_ENERGY:PACKAGE1", "rapl:::DRAM_ENERGY:PACKAGE1",
                       "rapl:::THERMAL_SPEC:PACKAGE0");
    long long counts[4];
    set_energy("1", RANGE - 100);
    OK(PAPI_start(set));
    set_energy("1", 500);
    set_energy("0", 1020);
    set_energy("0:0", 1003);
    OK(PAPI_stop(set, counts));
    CHECK_EQ(counts[0], (100 + STEP + 500) * 1000);
    CHECK_EQ(counts[1], 20 * 1000);
    CHECK_EQ(counts[2], 3 * 1000);
    CHECK(as_double(counts[3]) == 165.5);
}

TEST(rapl_counts_the_steps_of_the_register_as_upstreams_cnt_events_do)
{
    /* What the kernel shows for a value of the register. */
    const long long before = 4294000000, after = 123456, nanojoules = 61035;
    add_two_sockets();
    int set = set_with("rapl:::PACKAGE_ENERGY_CNT:PACKAGE0");
    long long steps;
    set_energy("1", before * nanojoules / 1000);
    OK(PAPI_start(set));
    set_energy("1", after * nanojoules / 1000);
    OK(PAPI_stop(set, &steps));
    CHECK_EQ(steps, (1LL << 32) - before + after);
    CHECK_STR(info_of("rapl:::PACKAGE_ENERGY_CNT:PACKAGE0").units, "");
    FAILS(PAPI_query_named_event("rapl:::MINIMUM_POWER_CNT:PACKAGE0"), PAPI_ENOEVNT);
    CHECK_CONTAINS(PAPIX_last_error(), "does not show");
}

TEST(the_core_zone_of_an_amd_cpu_is_described_as_one_core)
{
    add_two_sockets();
    put("vendor_id : AuthenticAMD\ncpu family : 25\nmodel : 1\n", "proc/cpuinfo");
    CHECK_CONTAINS(info_of("rapl:::PP0_ENERGY:PACKAGE0").long_descr, "one core");
    CHECK_CONTAINS(info_of("rapl:::PP0_ENERGY:PACKAGE0").note, "one core");
    CHECK_CONTAINS(info_of("powercap:::ENERGY_UJ:ZONE0_SUBZONE0").note, "one core");
    CHECK_STR(info_of("rapl:::PACKAGE_ENERGY:PACKAGE0").note, "");
}

TEST(rapl_sums_the_dies_of_a_package)
{
    add_zone("0", "package-0-die-0\n");
    add_zone("1", "package-0-die-1\n");
    int set = set_with("rapl:::PACKAGE_ENERGY:PACKAGE0");
    long long energy;
    OK(PAPI_start(set));
    set_energy("0", 1010);
    set_energy("1", 1200);
    OK(PAPI_stop(set, &energy));
    CHECK_EQ(energy, 210 * 1000);
}

TEST(rapl_sees_the_wrap_arounds_between_two_reads)
{
    const long long turn = 1000 * 1000;
    add_zone("0", "package-0\n");
    put(line_of(turn - 1), ZONE "0/max_energy_range_uj");
    int set = set_with("rapl:::PACKAGE_ENERGY:PACKAGE0");
    long long energy, used = 0;
    OK(PAPI_start(set));
    while (used < 3 * turn) {
        set_energy("0", (1000 + (used += turn / 10)) % turn);
        usleep(60 * 1000);
    }
    OK(PAPI_stop(set, &energy));
    CHECK_EQ(energy, used * 1000);
}

/* A PMU whose events are the kernel's CPU clock, so that they count nanoseconds on any machine. */
static void add_clock_pmu(const char *name, const char *event)
{
    const char *cpus = sysconf(_SC_NPROCESSORS_ONLN) > 1 ? "0-1\n" : "0\n";
    put(cpus, "sys/devices/system/cpu/online");
    put(cpus, PMU "%s/cpumask", name);
    put("1\n", PMU "%s/type", name);
    put("config:0-7\n", PMU "%s/format/event", name);
    put("event=0x00\n", PMU "%s/events/%s", name, event);
}

static void add_power_pmu(void)
{
    add_clock_pmu("power", "energy-pkg");
    put("2.3283064365386962890625e-10\n", PMU "power/events/energy-pkg.scale");
    put("Joules\n", PMU "power/events/energy-pkg.unit");
    put("1\n", "sys/devices/system/cpu/cpu0/topology/physical_package_id");
    put("0\n", "sys/devices/system/cpu/cpu1/topology/physical_package_id");
}

/* The first event's count for each nanosecond, as far as the clock around the calls can tell. */
static void check_rate(int set, double expected)
{
    long long counts[2], before = PAPI_get_real_nsec();
    OK(PAPI_start(set));
    long long started = PAPI_get_real_nsec();
    usleep(100 * 1000);
    long long stopping = PAPI_get_real_nsec();
    OK(PAPI_stop(set, counts));
    CHECK_RANGE(counts[0], 0.99 * expected * (stopping - started), 1.01 * expected * (PAPI_get_real_nsec() - before));
}

TEST(rapl_prefers_the_power_pmu)
{
    add_power_pmu();
    add_two_sockets();
    need_event("power/energy-pkg/");
    check_rate(set_with("rapl:::PACKAGE_ENERGY:PACKAGE1"), 1e9 / (1LL << 32));
}

TEST(rapl_has_libpfms_name_and_needs_powercap_for_the_unit_of_a_count)
{
    add_power_pmu();
    need_event("power/energy-pkg/");
    check_rate(set_with("rapl::RAPL_ENERGY_PKG:cpu=0"), 1);
    FAILS(PAPI_query_named_event("rapl:::PACKAGE_ENERGY_CNT:PACKAGE1"), PAPI_ENOEVNT);
    CHECK_CONTAINS(PAPIX_last_error(), "intel_rapl_msr");
    add_two_sockets();
    /* A step of 2^-30 J, so that the clock gives many. */
    put("3999999\n", ZONE "0/max_energy_range_uj");
    check_rate(set_with("rapl:::PACKAGE_ENERGY_CNT:PACKAGE1"), 0.25);
}

TEST(rapl_falls_back_to_powercap_and_else_gives_both_reasons)
{
    add_power_pmu();
    add_two_sockets();
    put("2\n", "proc/sys/kernel/perf_event_paranoid");
    CHECK(chmod(ZONE "0/energy_uj", 0) == 0);
    drop_privileges();
    init_library();
    if (PAPI_query_named_event("power/energy-pkg/") == PAPI_OK)
        SKIP("any user may count whole CPUs here");
    OK(PAPI_query_named_event("rapl:::PACKAGE_ENERGY:PACKAGE0"));
    CHECK(PAPI_add_named_event(empty_set(), "rapl:::PACKAGE_ENERGY:PACKAGE1") < 0);
    CHECK_CONTAINS(PAPIX_last_error(), "perf_event_paranoid");
    CHECK_CONTAINS(PAPIX_last_error(), "chmod");
    CHECK(!strstr(listing_of("rapl"), "PACKAGE_ENERGY:PACKAGE1"));
}

TEST(uncore_counts_on_its_own_cpus_or_on_the_one_named)
{
    add_clock_pmu("uncore_imc_0", "ticks");
    need_event("uncore_imc_0/ticks/");
    CHECK_EQ(PAPI_get_event_component(code_of("uncore_imc_0/ticks/")), 1);
    CHECK_CONTAINS(listing_of("perf_event_uncore"), "uncore_imc_0/ticks/");
    check_rate(set_with("uncore_imc_0/ticks/"), sysconf(_SC_NPROCESSORS_ONLN) > 1 ? 2 : 1);
    check_rate(set_with("uncore_imc_0/event=0/:cpu=0"), 1);

    int attached = empty_set();
    OK(PAPI_assign_eventset_component(attached, 1));
    OK(PAPI_set_opt(PAPI_CPU_ATTACH, &(PAPI_option_t){.cpu = {.eventset = attached, .cpu_num = 0}}));
    OK(PAPI_add_named_event(attached, "perf_event_uncore:::uncore_imc_0/ticks/"));
    check_rate(attached, 1);
}

TEST(uncore_sums_boxes_that_sit_on_different_sockets)
{
    if (sysconf(_SC_NPROCESSORS_ONLN) < 2)
        SKIP("needs two CPUs");
    const char *masks[] = {"0\n", "0\n", "1\n"};
    for (int box = 0; box < LENGTH(masks); box++) {
        char name[32];
        sprintf(name, "amd_umc_%d", box);
        add_clock_pmu(name, "ticks");
        put(masks[box], PMU "%s/cpumask", name);
    }
    need_event("amd_umc_0/ticks/");
    check_rate(set_with("amd_umc/ticks/"), 3);
    check_rate(set_with("amd_umc/ticks/:cpu=0"), 2);
    FAILS(PAPI_add_named_event(empty_set(), "amd_umc/ticks/:cpu=2"), PAPI_ENOEVNT);
}

TEST(rapl_never_falls_back_from_all_amd_cores_to_one)
{
    add_two_sockets();
    add_clock_pmu("power_core", "energy-core");
    put("2.3283064365386962890625e-10\n", PMU "power_core/events/energy-core.scale");
    put("Joules\n", PMU "power_core/events/energy-core.unit");
    put("9999\n", PMU "power_core/type"); /* The kernel refuses this. */
    put("vendor_id : AuthenticAMD\ncpu family : 25\nmodel : 1\n", "proc/cpuinfo");
    CHECK_CONTAINS(info_of("rapl:::PP0_ENERGY:PACKAGE0").long_descr, "the cores");
    CHECK(PAPI_add_named_event(empty_set(), "rapl:::PP0_ENERGY:PACKAGE0") < 0);
}

TEST(powercap_reads_energy_and_writes_a_limit)
{
    add_two_sockets();
    int set = set_with("powercap:::ENERGY_UJ:ZONE0_SUBZONE1", "powercap:::POWER_LIMIT_A_UW:ZONE0", "powercap:::MAX_POWER_A_UW:ZONE0");
    long long values[3];
    OK(PAPI_start(set));
    set_energy("1:1", 1777);
    OK(PAPI_read(set, values));
    CHECK(values[0] == 777 && values[1] == 150000000 && values[2] == 165500000);
    values[1] = 90000000;
    OK(PAPI_write(set, values));
    CHECK_STR(read_file(ZONE "1/constraint_0_power_limit_uw"), "90000000\n");
    OK(PAPI_read(set, values));
    CHECK(values[0] == 777 && values[1] == 90000000);
    values[2] = 1;
    FAILS(PAPI_write(set, values), PAPI_ENOSUPP);
    values[1] = -1;
    FAILS(PAPI_write(set, values), PAPI_EINVAL);
    CHECK_STR(info_of("powercap:::NAME:ZONE1").long_descr, "package-1");
}

TEST(powercap_says_which_file_is_unreadable)
{
    add_two_sockets();
    CHECK(chmod(ZONE "1/energy_uj", 0) == 0);
    drop_privileges();
    FAILS(PAPI_add_named_event(empty_set(), "powercap:::ENERGY_UJ:ZONE0"), PAPI_EPERM);
    CHECK_CONTAINS(PAPIX_last_error(), "intel-rapl:1/energy_uj");
    CHECK(!strstr(listing_of("powercap"), "ENERGY_UJ:ZONE0 "));
    CHECK_CONTAINS(listing_of("powercap"), "ENERGY_UJ:ZONE1 ");
}
