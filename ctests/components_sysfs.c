/* The components of sensors, networks, file systems and stolen time, on trees of files. */
#include "sysfs.h"

#define PORT "sys/class/infiniband/mlx5_0/ports/1/"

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
