/* Components on trees that follow the kernel's documents, for devices that test machines lack. */
#include "components.h"

#include <stdarg.h>
#include <sys/stat.h>

#define ZONE "sys/class/powercap/intel-rapl:"
#define PMU "sys/bus/event_source/devices/"
#define PORT "sys/class/infiniband/mlx5_0/ports/1/"
/* A 32-bit counter of 61 microjoules. */
#define RANGE 262143328850LL
#define STEP 61

/* Replaces a file at one stroke, as the kernel's never show half a value. */
__attribute__((format(printf, 2, 3))) static void put(const char *text, const char *path_format, ...)
{
    char path[256];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = 0;
        mkdir(path, 0777);
    }
    write_file("next", text);
    CHECK(rename("next", path) == 0);
    setenv("PAPIX_SYSROOT", ".", 1);
}

static const char *line_of(long long number)
{
    static char text[32];
    sprintf(text, "%lld\n", number);
    return text;
}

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

TEST(coretemp_gives_the_reading_of_the_moment)
{
    put("k10temp\n", "sys/class/hwmon/hwmon2/name");
    put("Tctl\n", "sys/class/hwmon/hwmon2/temp1_label");
    put("45250\n", "sys/class/hwmon/hwmon2/temp1_input");
    put("1200\n", "sys/class/hwmon/hwmon2/fan3_input");
    CHECK_STR(listing_of("coretemp"), "coretemp:::hwmon2:temp1_input coretemp:::hwmon2:fan3_input ");
    CHECK_CONTAINS(info_of("coretemp:::hwmon2:temp1_input").long_descr, "k10temp module, label Tctl");
    int set = set_with("coretemp:::hwmon2:temp1_input");
    long long reading;
    OK(PAPI_start(set));
    OK(PAPI_reset(set));
    OK(PAPI_read(set, &reading));
    CHECK_EQ(reading, 45250);
    put("-5000\n", "sys/class/hwmon/hwmon2/temp1_input");
    OK(PAPI_read(set, &reading));
    CHECK_EQ(reading, -5000);
    put("N/A\n", "sys/class/hwmon/hwmon2/temp1_input");
    FAILS(PAPI_read(set, &reading), PAPI_ENOSUPP);
}

TEST(infiniband_refuses_a_count_that_stopped_or_whose_device_went_away)
{
    put("5000000000\n", PORT "counters/port_xmit_data");
    put("250\n", PORT "counters/link_downed");
    put("3\n", PORT "hw_counters/out_of_buffer");
    int set = set_with("infiniband:::mlx5_0_1_ext:port_xmit_data", "infiniband:::mlx5_0_1:link_downed",
                       "infiniband:::mlx5_0_1_ext:out_of_buffer");
    long long counts[3];
    OK(PAPI_start(set));
    put("5000004096\n", PORT "counters/port_xmit_data");
    put("251\n", PORT "counters/link_downed");
    OK(PAPI_read(set, counts));
    CHECK(counts[0] == 4096 && counts[1] == 1 && counts[2] == 0);

    put("255\n", PORT "counters/link_downed");
    FAILS(PAPI_read(set, counts), PAPI_ECLOST);
    CHECK_CONTAINS(PAPIX_last_error(), "maximum");

    CHECK(rename("sys/class/infiniband/mlx5_0", "away") == 0);
    FAILS(PAPI_read(set, counts), PAPI_ECLOST);
    CHECK_CONTAINS(PAPIX_last_error(), "disappeared");
    CHECK(rename("away", "sys/class/infiniband/mlx5_0") == 0);
    put("0\n", PORT "counters/link_downed");
    FAILS(PAPI_stop(set, counts), PAPI_ECLOST);

    OK(PAPI_start(set));
    put("4\n", PORT "hw_counters/out_of_buffer");
    OK(PAPI_stop(set, counts));
    CHECK(counts[0] == 0 && counts[1] == 0 && counts[2] == 1);
}

TEST(infiniband_carries_a_32_bit_counter_across_wrap_around)
{
    const long long turn = 1LL << 32;
    put(line_of(turn - 10), PORT "hw_counters/rx_write_requests");
    put("9\n", PORT "hw_counters/np_cnp_sent");
    int set = set_with("infiniband:::mlx5_0_1_ext:rx_write_requests", "infiniband:::mlx5_0_1_ext:np_cnp_sent");
    long long counts[2];
    OK(PAPI_start(set));
    for (long long sent = turn / 2; sent <= 2 * turn; sent += turn / 2) {
        put(line_of((turn - 10 + sent) % turn), PORT "hw_counters/rx_write_requests");
        OK(PAPI_read(set, counts));
        CHECK_EQ(counts[0], sent);
    }
    put("1\n", PORT "hw_counters/np_cnp_sent"); /* It has 64 bits, so it was reset. */
    FAILS(PAPI_read(set, counts), PAPI_ECLOST);
}

TEST(stealtime_counts_microseconds_for_each_cpu)
{
    put("cpu  9 9 9 9 9 9 9 30 0 0\ncpu0 9 9 9 9 9 9 9 10 0 0\ncpu1 9 9 9 9 9 9 9 20 0 0\nintr 1 2 3 4 5 6 7 8 9\n", "proc/stat");
    CHECK_STR(listing_of("stealtime"), "stealtime:::TOTAL stealtime:::CPU1 stealtime:::CPU2 ");
    int set = set_with("stealtime:::TOTAL", "stealtime:::CPU2");
    long long counts[2];
    OK(PAPI_start(set));
    put("cpu  9 9 9 9 9 9 9 37 0 0\ncpu0 9 9 9 9 9 9 9 12 0 0\ncpu1 9 9 9 9 9 9 9 25 0 0\n", "proc/stat");
    OK(PAPI_stop(set, counts));
    CHECK(counts[0] == 70000 && counts[1] == 50000);
}

TEST(components_without_a_device_say_what_would_help)
{
    put("", "proc/stat");
    const char *remedies[][2] = {{"perf_event_uncore", "driver"}, {"rapl", "intel_rapl_msr"}, {"powercap", "intel_rapl_msr"},
                                 {"net", "mount"},                {"io", "/proc"},            {"stealtime", "mount"},
                                 {"coretemp", "k10temp"},         {"infiniband", "mlx5_ib"}};
    for (int index = 0; index < LENGTH(remedies); index++)
        CHECK_CONTAINS(component_named(remedies[index][0])->disabled_reason, remedies[index][1]);
}

#define CARD "sys/class/drm/card%d/device/"
#define AMD(name) "rocm_smi:::" name

static void add_card(int card, const char *driver, const char *address)
{
    char uevent[80];
    sprintf(uevent, "DRIVER=%s\nPCI_CLASS=38000\nPCI_SLOT_NAME=%s\n", driver, address);
    put(uevent, CARD "uevent", card);
    put(line_of(card), CARD "gpu_busy_percent", card);
}

/* Every other field of the table has all its bits set, which is how the driver marks a missing one. */
static void set_accumulator(int card, int revision, int offset, unsigned long long count)
{
    unsigned char table[120];
    char path[80];
    memset(table, 0xff, sizeof table);
    memcpy(table, (unsigned char[]){sizeof table, 0, 1, revision}, 4);
    memcpy(table + offset, &count, sizeof count);
    sprintf(path, CARD "gpu_metrics", card);
    FILE *file = fopen(path, "wb");
    CHECK(file && fwrite(table, sizeof table, 1, file) == 1 && fclose(file) == 0);
}

static long long level_of(const char *name)
{
    int set = set_with(name);
    long long value;
    OK(PAPI_start(set));
    OK(PAPI_stop(set, &value));
    return value;
}

TEST(rocm_smi_has_upstreams_names_and_units)
{
    const struct {
        const char *file, *text, *event;
        long long value;
    } rows[] = {
        {"device", "0x74a1\n", AMD("device_id:device=1"), 0x74a1},
        {"mem_info_vram_used", "296206336\n", AMD("mem_usage_VRAM:device=1"), 296206336},
        {"mem_info_gtt_total", "135060664320\n", AMD("mem_total_GTT:device=1"), 135060664320},
        {"mem_busy_percent", "12\n", AMD("memory_busy_percent:device=1"), 12},
        {"hwmon/hwmon4/power1_average", "91000000\n", AMD("power_average:device=1:sensor=0"), 91000000},
        {"hwmon/hwmon4/power1_input", "93000000\n", "current_socket_power:device=1", 93000000},
        {"hwmon/hwmon4/power1_cap", "750000000\n", AMD("power_cap:device=1:sensor=0"), 750000000},
        /* An MI300 has no edge sensor. */
        {"hwmon/hwmon4/temp2_label", "junction\n", AMD("NUMDevices"), 2},
        {"hwmon/hwmon4/temp2_input", "47000\n", AMD("temp_current:device=1:sensor=1"), 47000},
        {"hwmon/hwmon4/temp2_crit", "100000\n", AMD("temp_critical:device=1:sensor=1"), 100000},
        {"pp_dpm_sclk", "S: 132Mhz *\n0: 500Mhz \n1: 2100Mhz \n", AMD("gpu_clk_freq_System:device=1:current"), 132000000},
        {"pp_dpm_mclk", "0: 900Mhz \n1: 1100Mhz *\n2: 1300Mhz \n", AMD("gpu_clk_freq_Memory:device=1:current"), 1100000000},
        {"pp_dpm_fclk", "0: 1200Mhz \n1: 2000Mhz *\n", AMD("gpu_clk_freq_DataFabric:device=1:count"), 2},
        {"pp_dpm_socclk", "0: 28Mhz *\n1: 1143Mhz \n", AMD("gpu_clk_freq_SOC:device=1:idx=1"), 1143000000},
    };
    add_card(0, "ast", "0000:02:00.0");
    add_card(1, "amdgpu", "0000:c1:00.0");
    add_card(2, "amdgpu", "0000:05:00.0");
    put("", "sys/module/amdgpu/refcnt");
    for (int i = 0; i < LENGTH(rows); i++)
        put(rows[i].text, CARD "%s", 1, rows[i].file);
    CHECK_EQ(component_named("rocm_smi")->disabled, PAPI_EDELAY_INIT);
    for (int i = 0; i < LENGTH(rows); i++)
        CHECK_EQ(level_of(rows[i].event), rows[i].value);
    CHECK_EQ(component_named("rocm_smi")->disabled, 0);
    CHECK_EQ(level_of(AMD("busy_percent:device=0")), 2);
    FAILS(PAPI_query_named_event(AMD("temp_current:device=1:sensor=0")), PAPI_ENOEVNT);

    int set = set_with(AMD("power_cap:device=1:sensor=0"));
    OK(PAPI_start(set));
    OK(PAPI_write(set, &(long long){500000000}));
    CHECK_STR(read_file("sys/class/drm/card1/device/hwmon/hwmon4/power1_cap"), "500000000\n");
}

TEST(rocm_smi_finds_energy_in_each_version_of_the_metrics_table)
{
    const int layouts[][2] = {{3, 24}, {5, 88}, {6, 16}, {8, 24}};
    const long long joule = 1 << 16;
    long long values[2];
    char names[2][64];
    for (int card = 0; card < LENGTH(layouts); card++) {
        sprintf(names[0], "0000:0%d:00.0", card);
        add_card(card, "amdgpu", names[0]);
        set_accumulator(card, layouts[card][0], layouts[card][1], joule << 30);
        sprintf(names[0], AMD("energy:device=%d"), card);
        sprintf(names[1], AMD("energy_count:device=%d"), card);
        int set = set_with(names[0], names[1]);
        OK(PAPI_start(set));
        set_accumulator(card, layouts[card][0], layouts[card][1], (joule << 30) + 3 * joule);
        OK(PAPI_read(set, values));
        CHECK_EQ(values[0], 3000000);
        CHECK_EQ(values[1], ((1LL << 30) + 3) * 1000000);
        set_accumulator(card, layouts[card][0], layouts[card][1], joule);
        FAILS(PAPI_read(set, values), PAPI_ECLOST);
    }
    set_accumulator(0, 3, 24, ~0ULL);
    FAILS(PAPI_query_named_event(AMD("energy:device=0")), PAPI_ENOSUPP);
    add_card(9, "amdgpu", "0000:09:00.0");
    set_accumulator(9, 9, 24, joule);
    FAILS(PAPI_query_named_event(AMD("energy:device=4")), PAPI_ENOEVNT);
}

TEST(device_calls_describe_amd_gpus)
{
    put("cpu_cores_count 64\nsimd_count 0\nsimd_per_cu 0\n", "sys/class/kfd/kfd/topology/nodes/0/properties");
    put("simd_count 440\nmax_waves_per_simd 8\nlds_size_in_kb 64\nwave_front_size 64\nsimd_per_cu 4\n"
        "gfx_target_version 90010\nlocation_id 49408\ndomain 1\n",
        "sys/class/kfd/kfd/topology/nodes/1/properties");
    const unsigned attributes[][2] = {
        {PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT, 110},     {PAPI_DEV_ATTR__ROCM_UINT_WAVE_PER_CU, 32},
        {PAPI_DEV_ATTR__ROCM_UINT_SHM_PER_WG, 65536}, {PAPI_DEV_ATTR__ROCM_UINT_WAVEFRONT_SIZE, 64},
        {PAPI_DEV_ATTR__ROCM_UINT_SIMD_PER_CU, 4},    {PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MAJOR, 9},
    };
    void *type;
    unsigned value;
    unsigned long uid;
    const char *name;
    init_library();
    OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ROCM, &type));
    OK(PAPI_get_dev_type_attr(type, PAPI_DEV_TYPE_ATTR__INT_COUNT, &value));
    CHECK_EQ(value, 1);
    for (int i = 0; i < LENGTH(attributes); i++) {
        OK(PAPI_get_dev_attr(type, 0, attributes[i][0], &value));
        CHECK_EQ(value, attributes[i][1]);
    }
    OK(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME, &name));
    CHECK_STR(name, "gfx90a");
    OK(PAPI_get_dev_attr(type, 0, PAPI_DEV_ATTR__ROCM_ULONG_UID, &uid));
    CHECK_EQ(uid, 0x10000c100);
}

#define MOUNT "lustre/llite/scratch-ffff8800a1b2c000/"
#define SNAPSHOT "snapshot_time             1308343279.169704 secs.usecs\n"

TEST(lustre_counts_bytes_from_rows_that_appear_with_their_first_sample)
{
    put(SNAPSHOT "osc_read_bytes 9 samples [bytes] 1 1 9\nread_bytes                2 samples [bytes] 1 4096 4097\n", "proc/fs/" MOUNT "stats");
    put(SNAPSHOT "hits                      70\nread but discarded        10\n", "proc/fs/" MOUNT "read_ahead_stats");
    CHECK_STR(listing_of("lustre"), "lustre:::scratch-ffff8800a1b2c000/stats_llread lustre:::scratch-ffff8800a1b2c000/stats_llwrite "
                                    "lustre:::scratch-ffff8800a1b2c000/stats_wrong_readahead ");
    int set = set_with("lustre:::scratch-ffff8800a1b2c000/stats_llread", "lustre:::scratch_llwrite", "lustre:::scratch_wrong_readahead");
    long long values[3];
    OK(PAPI_start(set));
    put(SNAPSHOT "read_bytes 3 samples [bytes] 1 4096 5097\nwrite_bytes 1 samples [bytes] 77 77 77\n", "proc/fs/" MOUNT "stats");
    put(SNAPSHOT "read but discarded        13\n", "proc/fs/" MOUNT "read_ahead_stats");
    OK(PAPI_read(set, values));
    CHECK(values[0] == 1000 && values[1] == 77 && values[2] == 3 * getpagesize());
    /* The administrator clears the statistics. */
    put(SNAPSHOT, "proc/fs/" MOUNT "stats");
    FAILS(PAPI_read(set, values), PAPI_ECLOST);
}

TEST(lustre_reads_the_debugfs_of_later_releases)
{
    put("", "proc/fs/lustre/version");
    CHECK_CONTAINS(component_named("lustre")->disabled_reason, "/sys/kernel/debug/lustre");
    put(SNAPSHOT, "sys/kernel/debug/" MOUNT "stats");
    put(SNAPSHOT, "sys/kernel/debug/" MOUNT "read_ahead_stats");
    for (int mount = 1; mount <= 2; mount++)
        put(SNAPSHOT, "sys/kernel/debug/lustre/llite/home-ffff000%d/stats", mount);
    FAILS(PAPI_query_named_event("lustre:::home_llread"), PAPI_ENOEVNT);
    int set = set_with("lustre:::scratch_llread", "lustre:::scratch_wrong_readahead", "lustre:::home-ffff0002/stats_llread");
    long long values[3];
    OK(PAPI_start(set));
    put(SNAPSHOT "read_bytes 2 samples [bytes] 10 20 30 500\nread 2 samples [usecs] 5 6 11 61\n", "sys/kernel/debug/" MOUNT "stats");
    put(SNAPSHOT "read_but_discarded        2 samples [pages]\n", "sys/kernel/debug/" MOUNT "read_ahead_stats");
    OK(PAPI_stop(set, values));
    CHECK(values[0] == 30 && values[1] == 2 * getpagesize() && values[2] == 0);
}

/* Makes `from` a link to the folder `to`. */
static void link_folder(const char *from, const char *name, const char *to)
{
    char path[256], *target;
    put("", "%s/uevent", from), put("", "%s/uevent", to);
    snprintf(path, sizeof path, "%s/%s", from, name);
    CHECK((target = realpath(to, NULL)) && symlink(target, path) == 0);
    free(target);
}

static void add_chip(int number, const char *driver, const char *device, const char *bus)
{
    char hwmon[64];
    sprintf(hwmon, "sys/class/hwmon/hwmon%d", number);
    put(driver, "%s/name", hwmon);
    put("40000\n", "%s/temp1_input", hwmon);
    if (device)
        link_folder(hwmon, "device", device), link_folder(device, "subsystem", bus);
}

TEST(lmsensors_names_chips_as_libsensors_does)
{
    add_chip(0, "coretemp\n", "sys/devices/coretemp.1", "sys/bus/platform");
    put("Package id 1\n", "sys/class/hwmon/hwmon0/temp1_label");
    add_chip(1, "k10temp\n", "sys/devices/0000:00:18.3", "sys/bus/pci");
    add_chip(2, "jc42\n", "sys/devices/10-001a", "sys/bus/i2c");
    add_chip(3, "nvme\n", "sys/devices/nvme0", "sys/class/nvme");
    link_folder("sys/devices/nvme0", "device", "sys/devices/0000:41:00.0");
    link_folder("sys/devices/0000:41:00.0", "subsystem", "sys/bus/pci");
    add_chip(4, "power_meter\n", "sys/devices/ACPI000D:00", "sys/bus/acpi");
    add_chip(10, "iwlwifi_1\n", NULL, NULL);
    CHECK_STR(listing_of("lmsensors"),
              "lmsensors:::coretemp-isa-0001.Package_id_1.temp1_input lmsensors:::k10temp-pci-00c3.temp1.temp1_input "
              "lmsensors:::jc42-i2c-10-1a.temp1.temp1_input lmsensors:::nvme-pci-4100.temp1.temp1_input "
              "lmsensors:::power_meter-acpi-0.temp1.temp1_input lmsensors:::iwlwifi_1-virtual-0.temp1.temp1_input ");
}

TEST(lmsensors_gives_thousandths_of_each_unit)
{
    const struct { const char *file, *text; long long value; } cases[] = {
        {"temp1_crit_hyst", "-2500\n", -2500},   {"temp1_crit_alarm", "1\n", 1000},
        {"fan2_input", "1200\n", 1200000},       {"in0_max", "1744\n", 1744},
        {"power1_average", "215500000\n", 215500}, {"power1_average_interval", "300\n", 300},
        {"energy1_input", "90000000000000000\n", 90000000000000},
    };
    add_chip(0, "chip\n", NULL, NULL);
    put("128\n", "sys/class/hwmon/hwmon0/pwm1");
    for (int index = 0; index < LENGTH(cases); index++) {
        const char *file = cases[index].file;
        char name[PAPI_MAX_STR_LEN];
        long long value;
        put("0\n", "sys/class/hwmon/hwmon0/%s", file);
        sprintf(name, "lmsensors:::chip-virtual-0.%.*s.%s", (int)strcspn(file, "_"), file, file);
        int set = set_with(name);
        OK(PAPI_start(set));
        put(cases[index].text, "sys/class/hwmon/hwmon0/%s", file);
        OK(PAPI_stop(set, &value));
        CHECK_EQ(value, cases[index].value);
    }
    CHECK(!strstr(listing_of("lmsensors"), "pwm"));
}
