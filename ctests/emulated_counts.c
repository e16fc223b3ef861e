/* Known counts under the emulator, through the presets. */
#include "emulated.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { N = 600, PRODUCT_OPERATIONS = 2 * N * N * N };
/* On the heap, because the harness touches all static data before every test. */
static double (*a)[N], (*b)[N], (*c)[N];

#define PRODUCT(name, instruction_set, type, step)                                                 \
    __attribute__((target(instruction_set), noinline)) static void name(void)                      \
    {                                                                                              \
        for (int i = 0; i < N; i++)                                                                \
            for (int k = 0; k < N; k++) {                                                          \
                double factor = a[i][k];                                                           \
                type *from = (type *)b[k], *end = (type *)(b[k] + N);                              \
                for (type *to = (type *)c[i]; from < end; from++, to++)                            \
                    *to = step;                                                                    \
            }                                                                                      \
    }
PRODUCT(scalar_product, "sse2", double, *to + factor * *from)
PRODUCT(sse_product, "sse2", __m128d, *to + factor * *from)
PRODUCT(avx2_product, "avx2", __m256d, *to + factor * *from)
PRODUCT(fma_product, "avx2,fma", __m256d, _mm256_fmadd_pd(_mm256_set1_pd(factor), *from, *to))

static void check_product(void (*product)(void), int lanes, bool fused)
{
    need_emulator();
    if (lanes > 2 && !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")))
        SKIP("this CPU has no AVX2 and FMA");
    CHECK(a = aligned_alloc(32, 3 * sizeof(double[N][N])));
    b = a + N, c = b + N;
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = i, b[i][j] = j, c[i][j] = 0;

    int set = set_with("PAPI_FP_OPS", "PAPI_DP_OPS", "PAPI_SP_OPS", "PAPI_FP_INS", "PAPI_VEC_DP",
                       "PAPI_FMA_INS", "PAPI_FML_INS", "PAPI_FAD_INS");
    long long counts[8], steps = N * N * N / lanes, instructions = fused ? steps : 2 * steps;
    OK(PAPI_start(set));
    product();
    OK(PAPI_stop(set, counts));
    CHECK_EQ(counts[0], PRODUCT_OPERATIONS);
    CHECK_EQ(counts[1], PRODUCT_OPERATIONS);
    CHECK_EQ(counts[2], 0);
    CHECK_EQ(counts[3], instructions);
    CHECK_EQ(counts[4], lanes > 1 ? instructions : 0);
    CHECK_EQ(counts[5], fused ? steps : 0);
    CHECK_EQ(counts[6], fused ? 0 : steps);
    CHECK_EQ(counts[7], fused ? 0 : steps);
    CHECK_EQ(c[7][N - 1], N * 7 * (N - 1));
}

TEST(emulated_product_scalar) { check_product(scalar_product, 1, false); }
TEST(emulated_product_sse) { check_product(sse_product, 2, false); }
TEST(emulated_product_avx2) { check_product(avx2_product, 4, false); }
TEST(emulated_product_fma) { check_product(fma_product, 4, true); }
#endif

/* What `size` more of `work` adds to each event, which leaves the library's own part out. */
static void count_marginal(int set, void (*work)(long), long size, long long *counts)
{
    long long runs[3][8];
    for (int run = 0; run < 3; run++) {
        volatile long amount = run < 2 ? size : 2 * size;
        OK(PAPI_start(set));
        work(amount);
        OK(PAPI_stop(set, runs[run]));
    }
    for (int i = 0; i < PAPI_num_events(set); i++)
        counts[i] = runs[2][i] - runs[1][i];
}

/* Three loads and two stores a round. */
__attribute__((noinline)) static void move_words(long rounds)
{
    static volatile long words[3];
    while (rounds--) {
        words[0] = words[1] + words[2];
        words[1] = words[0];
    }
}

/* The port of p4_lst_ins: each event alone, and each pair. */
TEST(emulated_loads_and_stores_in_six_combinations)
{
    need_emulator();
    enum { ROUNDS = 100000 };
    const char *const names[] = {"PAPI_LD_INS", "PAPI_SR_INS", "PAPI_LST_INS"};
    const long long expected[] = {3 * ROUNDS, 2 * ROUNDS, 5 * ROUNDS};
    long long counts[3];
    for (int first = 0; first < 3; first++) {
        for (int second = first; second < 3; second++) {
            int set = set_with(names[first], second == first ? NULL : names[second]);
            count_marginal(set, move_words, ROUNDS, counts);
            CHECK_EQ(counts[0], expected[first]);
            CHECK_EQ(counts[second != first], expected[second]);
        }
    }
    int all = set_with(names[0], names[1], names[2]);
    OK(PAPI_start(all));
    move_words(ROUNDS);
    OK(PAPI_stop(all, counts));
    CHECK_EQ(counts[0] + counts[1], counts[2]);
    CHECK_RANGE(counts[2], expected[2], expected[2] + 2000);
}

__attribute__((noinline)) static void loop(long iterations)
{
    run_loop(iterations);
}

TEST(emulated_instructions_branches_and_cycles_of_a_loop)
{
    need_emulator();
    int set = set_with("PAPI_TOT_INS", "PAPI_BR_INS", "PAPI_BR_TKN", "PAPI_BR_NTK", "PAPI_BR_UCN",
                       "PAPI_TOT_CYC");
    long long counts[6], iterations = 1000000;
    count_marginal(set, loop, iterations, counts);
    const long long expected[] = {iterations * LOOP_INSTRUCTIONS, iterations, iterations, 0, 0};
    /* The library's own path between start and stop depends a little on the counts. */
    for (int event = 0; event < LENGTH(expected); event++)
        CHECK_RANGE(counts[event], expected[event] - 4, expected[event] + 4);
    CHECK_RANGE(counts[5], counts[0] - 5000, counts[0] + 5000);
}

enum { LINE = 64, PAGE = 4096 };

__attribute__((noinline)) static void read_new_lines(long lines)
{
    volatile char *memory = calloc(lines, LINE);
    for (long i = 0; i < lines; i++)
        (void)memory[i * LINE];
}

TEST(emulated_new_lines_miss_at_every_level)
{
    need_emulator();
    int set = set_with("PAPI_L1_DCM", "PAPI_L2_DCM", "PAPI_L3_LDM", "PAPI_TLB_DM", "PAPI_MEM_RCY");
    long long counts[5], lines = 1 << 18;
    count_marginal(set, read_new_lines, lines, counts);
    for (int level = 0; level < 3; level++)
        CHECK_RANGE(counts[level], lines - 300, lines + 300);
    CHECK_RANGE(counts[3], lines * LINE / PAGE - 50, lines * LINE / PAGE + 50);
    CHECK_RANGE(counts[4], 200 * (lines - 300), 200 * (lines + 300));
}
