/* AMD's GPUs in rocm_smi and the device calls, on trees of files. */
#include "sysfs.h"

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
        CHECK_EQ(value_of(rows[i].event), rows[i].value);
    CHECK_EQ(component_named("rocm_smi")->disabled, 0);
    CHECK_EQ(value_of(AMD("busy_percent:device=0")), 2);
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
