/* flops HOW AMOUNT...: a thread for each AMOUNT, which does that many floating-point additions in the region "work".
 * HOW is `together` or `in-turn`. With `nested`, there is one thread, and each AMOUNT is that of a call of "inner". */
#include <papi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_barrier_t all_alive;

static __attribute__((noinline)) void add(long rounds)
{
    volatile double sum = 0;
    while (rounds-- > 0)
        sum += 1;
}

static void region(const char *name, long rounds)
{
    PAPI_hl_region_begin(name);
    add(rounds);
    PAPI_hl_region_end(name);
}

static void *work(void *amount)
{
    region("work", atol(amount));
    pthread_barrier_wait(&all_alive);
    return NULL;
}

int main(int count, char **words)
{
    pthread_t threads[count];
    if (strcmp(words[1], "nested") == 0) {
        PAPI_hl_region_begin("outer");
        for (int i = 2; i < count; i++)
            region("inner", atol(words[i]));
        return PAPI_hl_region_end("outer");
    }
    int together = strcmp(words[1], "together") == 0;
    pthread_barrier_init(&all_alive, NULL, together ? count - 2 : 1);
    for (int i = 2; i < count; i++) {
        pthread_create(&threads[i], NULL, work, words[i]);
        if (!together)
            pthread_join(threads[i], NULL);
    }
    for (int i = 2; together && i < count; i++)
        pthread_join(threads[i], NULL);
    return 0;
}
