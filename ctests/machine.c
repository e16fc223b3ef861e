/* Hardware, executable, library and memory information, against independent sources. */
#include "harness.h"

#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>

static int in_data = 1;
static char in_bss[1 << 16];

#define WITHIN(address, map, part)                                                                 \
    ((uintptr_t)(map)->part##_start <= (uintptr_t)(address) &&                                     \
     (uintptr_t)(address) < (uintptr_t)(map)->part##_end)

TEST(hardware_info_agrees_with_the_system)
{
    init_library();
    const PAPI_hw_info_t *info = PAPI_get_hardware_info();
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    CHECK(info != NULL && info == PAPI_get_hardware_info());
    CHECK_RANGE(info->totalcpus, online, sysconf(_SC_NPROCESSORS_CONF));
    CHECK_RANGE(info->sockets * info->cores * info->threads, online, 2 * info->totalcpus - 1);
    CHECK_RANGE(info->ncpu * info->nnodes, online, online * info->nnodes);
    CHECK(0 < info->cpu_min_mhz && info->cpu_min_mhz <= info->cpu_max_mhz);
#ifdef __x86_64__
    const char *cpuinfo = read_file("/proc/cpuinfo");
    CHECK(info->vendor_string[0] && info->model_string[0]);
    CHECK_CONTAINS(cpuinfo, info->vendor_string);
    CHECK_CONTAINS(cpuinfo, info->model_string);
    if (under_memcheck())
        return; /* Valgrind answers CPUID for a processor of its own. */
    CHECK_EQ(info->virtualized, strstr(cpuinfo, " hypervisor") != NULL);
    const PAPI_mh_cache_info_t *first = &info->mem_hierarchy.level[0].cache[0];
    CHECK_EQ(PAPI_MH_CACHE_TYPE(first->type), PAPI_MH_TYPE_DATA);
    CHECK_EQ(first->line_size, sysconf(_SC_LEVEL1_DCACHE_LINESIZE));
    CHECK_EQ(first->size, sysconf(_SC_LEVEL1_DCACHE_SIZE));
    CHECK_EQ(first->num_lines * first->line_size, first->size);
#endif
}

/* The component's information maps a counter's page. That states the clock rate, and spares reading /proc/cpuinfo. */
TEST(hardware_info_is_the_same_after_the_components)
{
    need_guest_with("x86");
    init_library();
    CHECK(PAPI_get_component_info(0) != NULL);
    const PAPI_hw_info_t *info = PAPI_get_hardware_info();
    char lines[512];
    snprintf(lines, sizeof lines, "vendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nmodel name\t: %s\nstepping\t: %d\n",
             info->vendor_string, info->cpuid_family, info->cpuid_model, info->model_string, info->cpuid_stepping);
    CHECK_CONTAINS(read_file("/proc/cpuinfo"), lines);
    CHECK_EQ(info->cpu_max_mhz, 1000);
}

TEST(hardware_info_in_the_arm64_guest)
{
    need_guest_with("arm64");
    init_library();
    const PAPI_hw_info_t *info = PAPI_get_hardware_info();
    CHECK_EQ(info->cpuid_family, 8);
    CHECK_STR(info->virtual_vendor_string, "QEMU");
    /* The guest runs one instruction every 2 ns. */
    CHECK_RANGE(info->cpu_max_mhz, 450, 500);
}

TEST(hardware_info_recovers_from_a_lack_of_descriptors)
{
    init_library();
    limit_fds(0);
    CHECK(PAPI_get_hardware_info() == NULL);
    unlimit_fds();
    CHECK(PAPI_get_hardware_info()->totalcpus >= sysconf(_SC_NPROCESSORS_ONLN));
}

TEST(executable_info_holds_our_code_and_data)
{
    init_library();
    const PAPI_exe_info_t *info = PAPI_get_executable_info();
    const PAPI_address_map_t *map = &info->address_info;
    char path[PAPI_HUGE_STR_LEN] = "";
    CHECK(readlink("/proc/self/exe", path, sizeof path - 1) > 0);
    CHECK_STR(info->fullname, path);
    CHECK_STR(map->name, strrchr(path, '/') + 1);
    CHECK(WITHIN(spin_ms, map, text));
    CHECK(WITHIN(&in_data, map, data) && !WITHIN(&in_data, map, bss));
    CHECK(WITHIN(in_bss, map, bss) && WITHIN(&in_bss[sizeof in_bss - 1], map, bss));
}

static const PAPI_address_map_t *library_named(const PAPI_shlib_info_t *info, const char *part)
{
    for (int i = 0; i < info->count; i++)
        if (strstr(info->map[i].name, part))
            return &info->map[i];
    return NULL;
}

TEST(shared_lib_info_follows_dlopen)
{
    init_library();
    const PAPI_shlib_info_t *before = PAPI_get_shared_lib_info();
    CHECK(before == PAPI_get_shared_lib_info());
    void *library = dlopen("libresolv.so.2", RTLD_NOW);
    if (!library)
        SKIP("libresolv.so.2 is not installed");
    const PAPI_shlib_info_t *after = PAPI_get_shared_lib_info();
    const PAPI_address_map_t *map = library_named(after, "/libresolv");
    CHECK_EQ(after->count, before->count + 1);
    CHECK(map && WITHIN(dlsym(library, "inet_net_pton"), map, text));
    CHECK(!library_named(before, "/libresolv"));
    CHECK_EQ(dlclose(library), 0);
    CHECK(before == PAPI_get_shared_lib_info());
    CHECK_CONTAINS(map->name, "/libresolv");
}

TEST(dmem_info_follows_allocation)
{
    skip_under_memcheck("Valgrind's own memory is in the figures");
    const size_t kb = 32 * 1024;
    PAPI_dmem_info_t before, during, after;
    init_library();
    FAILS(PAPI_get_dmem_info(NULL), PAPI_EINVAL);
    OK(PAPI_get_dmem_info(&before));
    char *block = mmap(NULL, kb * 1024, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(block != MAP_FAILED);
    memset(block, 1, kb * 1024);
    OK(PAPI_get_dmem_info(&during));
    munmap(block, kb * 1024);
    OK(PAPI_get_dmem_info(&after));
    CHECK_RANGE(during.heap - before.heap, kb, kb + 1024);
    CHECK_RANGE(during.size - after.size, kb - 1024, kb);
    CHECK_RANGE(during.resident - before.resident, kb / 2, 2 * kb);
    CHECK(after.peak >= during.size && after.high_water_mark > after.resident);
    CHECK_EQ(after.pagesize, sysconf(_SC_PAGESIZE));
}
