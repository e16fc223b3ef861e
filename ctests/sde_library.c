/* This project's libsde: each kind of counter, and each refusal. */
#include "sde.h"

static long long twice(void *number) { return 2 * *(int *)number; }

TEST(libsde_reads_each_type_and_a_callback)
{
    int calls = 10;
    float ratio = 0.5;
    double seconds = 100;
    load_own();
    SDE(register_counter, library, "calls", PAPI_SDE_DELTA, PAPI_SDE_int, &calls);
    SDE(register_counter, library, "ratio", PAPI_SDE_INSTANT, PAPI_SDE_float, &ratio);
    SDE(register_counter, library, "seconds", PAPI_SDE_DELTA, PAPI_SDE_double, &seconds);
    SDE(register_counter_cb, library, "twice", PAPI_SDE_DELTA, PAPI_SDE_long_long, twice, &calls);
    int set = set_with("Solver::calls", "Solver::ratio", "Solver::seconds", "Solver::twice");
    long long values[4];
    OK(PAPI_start(set));
    calls = 3, ratio = -1.25, seconds += 0.75;
    OK(PAPI_stop(set, values));
    CHECK(values[0] == -7 && as_double(values[1]) == -1.25 && as_double(values[2]) == 0.75 && values[3] == -14);
}

TEST(libsde_groups_nest_and_keep_a_removed_member)
{
    long long left = 100, right = 200, values[3];
    load_own();
    SDE(register_counter, library, "left", PAPI_SDE_DELTA, PAPI_SDE_long_long, &left);
    SDE(register_counter, library, "right", PAPI_SDE_DELTA, PAPI_SDE_long_long, &right);
    for (int side = 0; side < 2; side++) {
        SDE(add_counter_to_group, library, side ? "right" : "left", "most", PAPI_SDE_MAX);
        SDE(add_counter_to_group, library, side ? "right" : "left", "least", PAPI_SDE_MIN);
    }
    SDE(add_counter_to_group, library, "most", "sum", PAPI_SDE_SUM);
    SDE(add_counter_to_group, library, "least", "sum", PAPI_SDE_SUM);
    CHECK_EQ(SDE_CALL(add_counter_to_group, library, "sum", "most", PAPI_SDE_MAX), SDE_EINVAL);
    CHECK_EQ(SDE_CALL(add_counter_to_group, library, "left", "sum", PAPI_SDE_MIN), SDE_EINVAL);
    int set = set_with("Solver::most", "Solver::least", "Solver::sum");
    OK(PAPI_start(set));
    left += 7, right += 2;
    SDE(unregister_counter, library, "left");
    left = -1, right++;
    OK(PAPI_stop(set, values));
    CHECK(values[0] == 7 && values[1] == 3 && values[2] == 10);
}

static int take_int(const char *name)
{
    int *copy = (int *)value_of(name), value = *copy;
    free(copy);
    return value;
}

TEST(libsde_recorders_give_quantiles_and_keep_their_order)
{
    void *recorder;
    load_own();
    SDE(create_recorder, library, "size", sizeof(int), dlsym(libsde, "papi_sde_compare_int"), &recorder);
    CHECK_EQ(value_of("Solver::size:MED"), 0);
    for (int step = 1; step <= 101; step++)
        SDE(record, recorder, sizeof step, &(int){step * 37 % 101});
    CHECK_EQ(SDE_CALL(record, recorder, 1, "x"), SDE_EINVAL);
    const char *quantiles[] = {"Solver::size:MIN", "Solver::size:Q1", "Solver::size:MED", "Solver::size:Q3", "Solver::size:MAX"};
    for (int index = 0; index < LENGTH(quantiles); index++)
        CHECK_EQ(take_int(quantiles[index]), 25 * index);
    CHECK(value_of("Solver::size:CNT") == 101 && take_int("Solver::size") == 37);
    SDE(reset_recorder, recorder);
    SDE(record, recorder, sizeof(int), &(int){-4});
    CHECK(value_of("Solver::size:CNT") == 1 && take_int("Solver::size:MAX") == -4);
}

TEST(libsde_counting_sets_go_by_key_and_type)
{
    struct block { int size, first_line; };
    void *blocks;
    load_own();
    SDE(create_counting_set, library, "blocks", &blocks);
    int set = set_with("Solver::blocks"), counts[2] = {0};
    OK(PAPI_start(set));
    for (int line = 1; line <= 3; line++)
        SDE(counting_set_insert, blocks, sizeof(struct block), sizeof(int), &(struct block){8, line}, 0);
    SDE(counting_set_insert, blocks, sizeof(struct block), sizeof(int), &(struct block){8, 1}, 1);
    SDE(counting_set_insert, blocks, sizeof(struct block), sizeof(int), &(struct block){16, 1}, 0);
    SDE(counting_set_remove, blocks, sizeof(int), &(int){16}, 0);
    SDE(counting_set_remove, blocks, sizeof(int), &(int){8}, 0);
    long long list;
    OK(PAPI_stop(set, &list));
    for (cset_list_object_t *node = (void *)list, *next; node; node = next) {
        CHECK(node->type_id < 2 && node->type_size == sizeof(struct block));
        CHECK(memcmp(node->ptr, &(struct block){8, 1}, node->type_size) == 0);
        counts[node->type_id] += node->count;
        next = node->next;
        free(node->ptr), free(node);
    }
    CHECK(counts[0] == 2 && counts[1] == 1);
}

static void *hits;

static void hit_often(int thread)
{
    char name[16];
    sprintf(name, "own%d", thread);
    SDE(create_counter, library, name, PAPI_SDE_DELTA, NULL);
    for (int round = 0; round < 2000; round++)
        SDE(inc_counter, hits, 1);
}

TEST(libsde_loses_no_increment_between_threads)
{
    long long total;
    load_own();
    SDE(create_counter, library, "hits", PAPI_SDE_DELTA, &hits);
    int set = set_with("Solver::hits");
    OK(PAPI_start(set));
    run_threads(4, hit_often);
    OK(PAPI_stop(set, &total));
    CHECK_EQ(total, 8000);
    CHECK_CONTAINS(listing_of("sde"), "sde:::Solver::own3 ");
}

TEST(libsde_refuses_misuse_and_says_why)
{
    long long number;
    setenv("PAPI_VERBOSE", "1", 1);
    redirect(STDERR_FILENO, "messages");
    load_own();
    CHECK_EQ(SDE_CALL(register_counter, library, NULL, PAPI_SDE_DELTA, PAPI_SDE_long_long, &number), SDE_EINVAL);
    CHECK_EQ(SDE_CALL(register_counter, library, "n", PAPI_SDE_DELTA, 9, &number), SDE_EINVAL);
    CHECK_EQ(SDE_CALL(describe_counter, library, "absent", ""), SDE_EINVAL);
    SDE(inc_counter, NULL, 1);
    SDE(create_counter, library, "hits", PAPI_SDE_DELTA, &hits);
    CHECK_EQ(SDE_CALL(record, hits, sizeof number, &number), SDE_EINVAL);
    SDE(shutdown, library);
    CHECK_EQ(SDE_CALL(inc_counter, hits, 1), SDE_EINVAL);
    CHECK_STR(listing_of("sde"), "");
    CHECK_CONTAINS(read_file("messages"), "papi_sde_describe_counter: the library has no counter of that name");
}
