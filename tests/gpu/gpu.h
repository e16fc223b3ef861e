/* What the tests of NVIDIA's GPUs share. */
#ifndef GPU_H
#define GPU_H

#include "components.h"
#include "work.h"

#define CTAS "cuda:::sm__ctas_launched"
#define DRAM_READ "cuda:::dram__bytes_read"
#define FFMA "cuda:::sm__sass_thread_inst_executed_op_ffma_pred_on:stat=sum"

/* The call fails with this code, and its reason contains this text. */
#define REFUSES(call, code, text) (FAILS(call, code), CHECK_CONTAINS(PAPIX_last_error(), text))

static inline bool on_stand_ins(void) { return getenv("PAPIX_TEST_STAND_INS"); }

/* As stand-ins/stand_in.h describes. */
static inline void plan_failure(const char *plan) { setenv("STAND_IN_FAIL", plan, 1); }
static inline void pretend_gpus(const char *chips) { setenv("STAND_IN_GPUS", chips, 1); }

static inline long long value_read(int set)
{
    long long values[8];
    OK(PAPI_read(set, values));
    return values[0];
}

static inline long long value_at_stop(int set)
{
    long long values[8];
    OK(PAPI_stop(set, values));
    return values[0];
}

#endif
