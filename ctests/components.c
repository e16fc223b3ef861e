/* The list of components, and those that any machine has. */
#include "components.h"
#include "regions.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <time.h>

TEST(components_each_work_or_say_why)
{
    const char *names[] = {"perf_event", "perf_event_uncore", "rapl",       "powercap", "net",      "io",
                           "stealtime",  "coretemp",          "infiniband", "sde",      "sysdetect", "topdown",
                           "cuda",       "nvml",              "rocm_smi",   "appio",    "lustre",    "lmsensors"};
    init_library();
    CHECK_EQ(PAPI_num_components(), LENGTH(names));
    for (int index = 0; index < LENGTH(names); index++) {
        const PAPI_component_info_t *info = PAPI_get_component_info(index);
        CHECK_STR(info->name, names[index]);
        CHECK_EQ(info->disabled != 0, strlen(info->disabled_reason) > 20);
        if (info->disabled && info->disabled != PAPI_EDELAY_INIT)
            CHECK_STR(listing_of(names[index]), "");
    }
    CHECK(component_named("perf_event")->attach_must_ptrace && !component_named("net")->attach_must_ptrace);
    CHECK_EQ(component_named("sysdetect")->disabled, 0);
    CHECK_CONTAINS(component_named("sde")->disabled_reason, "-lsde");
}

TEST(components_are_disabled_by_call_and_by_variable)
{
    setenv("PAPI_DISABLE_COMPONENTS", " absent, StealTime ,", 1);
    OK(PAPI_disable_component_by_name("net"));
    OK(PAPI_disable_component(5));
    FAILS(PAPI_disable_component_by_name("absent"), PAPI_ENOCMP);
    CHECK_CONTAINS(component_named("stealtime")->disabled_reason, "PAPI_DISABLE_COMPONENTS");
    CHECK_CONTAINS(component_named("net")->disabled_reason, "PAPI_disable_component");
    CHECK(component_named("io")->disabled);
    CHECK(PAPI_add_named_event(empty_set(), "net:::lo:rx:bytes") < 0);
    CHECK_CONTAINS(PAPIX_last_error(), "Disabled");
    CHECK_FAULTS(faults_of_a_run(set_with(FAULTS), 100), 100);
}

/* Where that is allowed, no other process shares this one's loopback interface afterwards. */
static bool isolate_loopback(void)
{
    if (unshare(CLONE_NEWNET) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNET) != 0)
        return false;
    struct ifreq request = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    CHECK(ioctl(socket(AF_INET, SOCK_DGRAM, 0), SIOCSIFFLAGS, &request) == 0);
    return true;
}

static void send_to_self(int packets, int size)
{
    static char payload[2000];
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int own = socket(AF_INET, SOCK_DGRAM, 0);
    CHECK(bind(own, (void *)&address, length) == 0 && getsockname(own, (void *)&address, &length) == 0);
    while (packets--) {
        CHECK_EQ(sendto(own, payload, size, 0, (void *)&address, length), size);
        CHECK_EQ(recv(own, payload, size, 0), size);
    }
    close(own);
}

TEST(net_counts_loopback_traffic_of_known_size)
{
    const int ip_and_udp_headers = 28;
    long long others = isolate_loopback() ? 0 : 1LL << 40, counts[3];
    int set = set_with("net:::lo:tx:packets", "NET:::LO:RX:PACKETS", "lo:rx:bytes");
    send_to_self(7, 100);
    OK(PAPI_start(set));
    send_to_self(200, 1000);
    OK(PAPI_stop(set, counts));
    CHECK_RANGE(counts[0], 200, 200 + others);
    CHECK_RANGE(counts[1], 200, 200 + others);
    CHECK_RANGE(counts[2], 200 * (1000 + ip_and_udp_headers), 200 * (1000 + ip_and_udp_headers) + others);
    FAILS(PAPI_add_named_event(set, "net:::lo:rx:byte"), PAPI_ENOEVNT);
    CHECK_CONTAINS(PAPIX_last_error(), "net:::lo:rx:bytes?");
    FAILS(PAPI_add_named_event(set, FAULTS), PAPI_EINVAL);
}

static void copy_zeros(int calls, int size)
{
    static char block[4096];
    int zero = open("/dev/zero", O_RDWR);
    while (calls--)
        CHECK(read(zero, block, size) == size && write(zero, block, size / 2) == size / 2);
    close(zero);
}

TEST(io_counts_calls_of_known_size_and_not_its_own)
{
    skip_under_memcheck("Valgrind reads and writes too");
    need_event("io:::rchar");
    int set = set_with("io:::rchar", "io:::wchar", "io:::syscr", "io:::syscw");
    long long counts[4];
    OK(PAPI_start(set));
    for (int round = 1; round <= 3; round++) {
        copy_zeros(50, 4096);
        OK(PAPI_read(set, counts));
        CHECK_EQ(counts[0], round * 50 * 4096);
        CHECK_EQ(counts[1], round * 50 * 2048);
        CHECK_EQ(counts[2], round * 50);
        CHECK_EQ(counts[3], round * 50);
    }
}

static void faults_and_writes(void)
{
    OK(PAPI_hl_region_begin("mixed"));
    fault_pages(300);
    copy_zeros(10, 4096);
    OK(PAPI_hl_region_end("mixed"));
}

TEST(regions_mix_events_of_several_components)
{
    need_event("io:::wchar");
    PAPI_shutdown();
    run_regions("io:::wchar," FAULTS, faults_and_writes);
    const struct json *region = region_named(load_reports(REPORTS), "mixed");
    CHECK_RANGE(number_of(region, "io:::wchar"), 10 * 2048, 10 * 2048);
    CHECK_FAULTS(number_of(region, FAULTS), 300);
}

TEST(msr_tsc_follows_the_time_stamp_counter)
{
    need_event("msr/tsc/");
#if defined(__x86_64__)
    int set = set_with("msr/tsc/", TASK_CLOCK);
    long long counts[2], began = PAPI_get_real_nsec(), first_tick = __builtin_ia32_rdtsc();
    OK(PAPI_start(set));
    spin_ms(200);
    usleep(100 * 1000);
    OK(PAPI_stop(set, counts));
    double ticks_per_ns = (double)(__builtin_ia32_rdtsc() - first_tick) / (PAPI_get_real_nsec() - began);
    CHECK_RANGE(counts[0] / ticks_per_ns / counts[1], 0.95, 1.05);
#endif
}
