/* Profiling: the samples land in the function that caused them. */
#include <stdint.h>

#include "common.h"
#include "sections.h"

enum { BUCKETS = 1024, ONE_PER_ADDRESS = 131072, GUARD = 0x5a };

struct histogram {
    unsigned char bytes[BUCKETS * 8], guard;
};

static unsigned long long bucket(const struct histogram *histogram, int width, size_t index)
{
    unsigned long long value = 0;
    memcpy(&value, histogram->bytes + index * (size_t)width, (size_t)width);
    return value;
}

static long long total(const struct histogram *histogram, int width)
{
    long long sum = 0;
    for (size_t index = 0; index < BUCKETS; index++)
        sum += (long long)bucket(histogram, width, index);
    return sum;
}

static size_t fullest(const struct histogram *histogram, int width)
{
    size_t best = 0;
    for (size_t index = 0; index < BUCKETS; index++)
        best = bucket(histogram, width, index) > bucket(histogram, width, best) ? index : best;
    return best;
}

static unsigned bytes_for(const char *start, const char *end, unsigned scale, int width)
{
    return (unsigned)(((size_t)(end - start) * scale + ONE_PER_ADDRESS - 1) / ONE_PER_ADDRESS * (size_t)width);
}

/* Profiles the first place while both cause faults. */
static void profile_first(struct histogram *histogram, unsigned scale, int width, int threshold, int flags, long pages)
{
    skip_under_memcheck("Valgrind delivers signals late, and causes events of its own");
    int set = set_with(FAULTS);
    unsigned size = bytes_for(SECTION_START(first), SECTION_END(first), scale, width);
    OK(PAPI_profil(histogram->bytes, size, (vptr_t)SECTION_START(first), scale, set, code_of(FAULTS), threshold, flags));
    CHECK_EQ(state_of(set), PAPI_STOPPED | PAPI_OVERFLOWING | PAPI_PROFILING);
    OK(PAPI_start(set));
    fault_in_second(500);
    fault_in_first(pages);
    OK(PAPI_stop(set, NULL));
    OK(PAPI_profil(NULL, 0, NULL, 0, set, code_of(FAULTS), 0, 0));
    CHECK_EQ(state_of(set), PAPI_STOPPED);
    faults_of_a_run(set, 100);
}

TEST(profile_puts_samples_at_the_faulting_instruction_in_every_bucket_size)
{
    const int sizes[][2] = {{PAPI_PROFIL_POSIX, 2}, {PAPI_PROFIL_BUCKET_16, 2},
                            {PAPI_PROFIL_BUCKET_32, 4}, {PAPI_PROFIL_BUCKET_64, 8}};
    size_t address = 0;
    for (int size = 0; size < LENGTH(sizes); size++) {
        for (unsigned shift = 0; shift < 5; shift += 2) {
            struct histogram histogram = {.guard = GUARD};
            int width = sizes[size][1];
            profile_first(&histogram, ONE_PER_ADDRESS >> shift, width, 10, sizes[size][0], 2000);
            address = address ? address : fullest(&histogram, width);
            CHECK_RANGE(total(&histogram, width), 199, 201);
            CHECK_RANGE(bucket(&histogram, width, address >> shift), 199, 201);
            CHECK_EQ(histogram.guard, GUARD);
        }
    }
    CHECK(address > 0);
}

TEST(profile_flags_keep_or_drop_their_share_of_samples)
{
    const int exact[] = {PAPI_PROFIL_WEIGHTED, PAPI_PROFIL_FORCE_SW};
    for (int i = 0; i < LENGTH(exact); i++) {
        struct histogram histogram = {0};
        profile_first(&histogram, 65536, 2, 10, exact[i], 2000);
        CHECK_RANGE(total(&histogram, 2), 199, 201);
    }
    struct histogram thinned = {0};
    profile_first(&thinned, 65536, 2, 1, PAPI_PROFIL_RANDOM, 8000);
    CHECK_RANGE(total(&thinned, 2), 5800, 6200);

    /* A bucket that is three quarters full takes about one sample in four. */
    struct histogram compressed = {0};
    size_t busy = fullest(&thinned, 2);
    memcpy(compressed.bytes + 2 * busy, &(uint16_t){49152}, 2);
    profile_first(&compressed, 65536, 2, 1, PAPI_PROFIL_COMPRESS, 4000);
    CHECK_RANGE(bucket(&compressed, 2, busy) - 49152, 850, 1100);

    struct histogram full = {0};
    memcpy(full.bytes + 2 * busy, &(uint16_t){65500}, 2);
    profile_first(&full, 65536, 2, 1, 0, 1000);
    CHECK_EQ(bucket(&full, 2, busy), 65535);
    CHECK_EQ(bucket(&full, 2, busy + 1), 0);
}

static int profile_both_places(const char *event, int threshold, struct histogram histograms[3])
{
    skip_under_memcheck("Valgrind delivers signals late, and causes events of its own");
    int set = set_with(event);
    PAPI_sprofil_t regions[] = {
        {histograms[2].bytes, 1, NULL, 2},
        {histograms[0].bytes, bytes_for(SECTION_START(first), SECTION_END(first), 65536, 4), (vptr_t)SECTION_START(first), 65536},
        {histograms[1].bytes, bytes_for(SECTION_START(second), SECTION_END(second), 65536, 4), (vptr_t)SECTION_START(second), 65536},
    };
    OK(PAPI_sprofil(regions, 3, set, code_of(event), threshold, PAPI_PROFIL_BUCKET_32));
    OK(PAPI_start(set));
    return set;
}

TEST(sprofil_shares_samples_among_regions_and_the_catch_all)
{
    static struct histogram histograms[3];
    int set = profile_both_places(FAULTS, 10, histograms);
    fault_in_first(1000);
    fault_in_second(3000);
    fault_pages(500);
    OK(PAPI_stop(set, NULL));
    CHECK_RANGE(total(&histograms[0], 4), 99, 101);
    CHECK_RANGE(total(&histograms[1], 4), 299, 301);
    CHECK_RANGE(bucket(&histograms[2], 4, 0), 49, 54);
}

TEST(profile_of_cycles_follows_the_time_in_each_function)
{
    static struct histogram histograms[3];
    need_pmu();
    int set = profile_both_places("PAPI_TOT_CYC", 500000, histograms);
    loop_in_first(in_guest() ? 200000 : 4000000);
    loop_in_second(in_guest() ? 600000 : 12000000);
    OK(PAPI_stop(set, NULL));
    CHECK(total(&histograms[0], 4) > 40);
    double ratio = (double)total(&histograms[1], 4) / (double)total(&histograms[0], 4);
    /* On silicon, a loop's speed depends on its alignment and on the core's other thread. */
    CHECK_RANGE(ratio, in_guest() ? 2.9 : 1.2, in_guest() ? 3.1 : 7);
    CHECK_RANGE(total(&histograms[2], 4), 0, in_guest() ? 1 : 10);
}

TEST(profile_refuses_flags_that_it_cannot_honour)
{
    static struct histogram histogram;
    int set = set_with(FAULTS), code = code_of(FAULTS);
    FAILS(PAPI_profil(&histogram, 8, NULL, 2, set, code, 1, PAPI_PROFIL_BUCKET_16 | PAPI_PROFIL_BUCKET_32), PAPI_EINVAL);
    FAILS(PAPI_profil(&histogram, 8, NULL, 2, set, code, 1, 1 << 20), PAPI_EINVAL);
    FAILS(PAPI_profil(&histogram, 8, NULL, 2, set, code, 1, PAPI_PROFIL_DATA_EAR), PAPI_ENOSUPP);
    CHECK_EQ(state_of(set), PAPI_STOPPED);
}
