/* What the stand-ins for NVIDIA's libraries share. They are built with NVIDIA's headers, so a structure that
 * the library lays out wrongly shows here. They read these variables at each call:
 *
 *   STAND_IN_GPUS    the chip of each GPU, such as "GH100,GA100". The default is one GH100
 *   STAND_IN_FAIL    "FUNCTION=STATUS": that function fails
 *   STAND_IN_IMAGE   a recorded counter-data image, which each range then gives */
#ifndef STAND_IN_H
#define STAND_IN_H

#include <cuda.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The GPU has this many multiprocessors, and these counters in each. */
enum { UNITS = 4 };
enum { BLOCKS, NANOSECONDS, BYTES_READ, BYTES_WRITTEN, HADD, HMUL, HFMA, FADD, FMUL, FFMA, DADD, DMUL, DFMA, COUNTERS };
typedef double counts[COUNTERS][UNITS];

struct CUctx_st {
    int device;
    unsigned long long id; /* 0 once it has been destroyed. */
    counts done;
};

/* A mistake that a real library answers with a crash or a wrong count. */
#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "%s requires %s\n", __func__, #condition), abort()))

#define MAY_FAIL()                                                                                 \
    if (planned_failure(__func__))                                                                 \
    return planned_failure(__func__)

static inline int planned_failure(const char *function)
{
    const char *plan = getenv("STAND_IN_FAIL");
    size_t length = strlen(function);
    return plan && !strncmp(plan, function, length) && plan[length] == '=' ? atoi(plan + length + 1) : 0;
}

/* Each chip's name has five letters. */
static inline const char *chips(void) { return getenv("STAND_IN_GPUS") ?: "GH100"; }
static inline int gpu_count(void) { return (strlen(chips()) + 1) / 6; }

#endif
