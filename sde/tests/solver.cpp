// A library in C++ with each kind of counter, and with -DPROGRAM a program that checks their values.
#include <sde_lib.h>
#include <sde_lib.hpp>

#include <memory>

static long long steps;
static long long negated(long long *number) { return -*number; }

extern "C" papi_handle_t papi_sde_hook_list_events(papi_sde_fptr_struct_t *functions)
{
    papi_handle_t library = functions->init("Solver");
    functions->register_counter(library, "steps", PAPI_SDE_DELTA, PAPI_SDE_long_long, &steps);
    functions->describe_counter(library, "steps", "Steps taken");
    return library;
}

#ifdef PROGRAM
#include <papi.h>

#include <cassert>
#include <cstdio>
#include <initializer_list>

static int overflows;
static void count_overflow(int, void *, long long, void *) { overflows++; }

int main()
{
    using papi_sde::PapiSde;
    PapiSde sde("Solver");
    assert(sde.register_counter("steps", PAPI_SDE_DELTA, steps) == SDE_OK);
    assert(sde.register_counter_cb("negated", PAPI_SDE_INSTANT, negated, steps) == SDE_OK);
    std::unique_ptr<PapiSde::CreatedCounter> hits(sde.create_counter("hits", PAPI_SDE_DELTA));
    std::unique_ptr<PapiSde::Recorder> trace(sde.create_recorder("trace", sizeof steps, nullptr));

    int set = PAPI_NULL, event;
    assert(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT && PAPI_create_eventset(&set) == PAPI_OK);
    for (auto name : {"sde:::Solver::steps", "sde:::Solver::negated", "sde:::Solver::trace:CNT", "sde:::Solver::hits"})
        assert(PAPI_event_name_to_code(name, &event) == PAPI_OK && PAPI_add_event(set, event) == PAPI_OK);
    assert(PAPI_overflow(set, event, 10, PAPI_OVERFLOW_HARDWARE, count_overflow) == PAPI_OK);
    assert(PAPI_start(set) == PAPI_OK);
    while (steps < 15) {
        trace->record(++steps);
        *hits += 2;
    }
    long long values[4];
    assert(PAPI_stop(set, values) == PAPI_OK);
    printf("%lld %lld %lld %lld, %d overflows\n", values[0], values[1], values[2], values[3], overflows);
}
#endif
