/* What the tests of emulated counters share. `make test-emulator` runs them. */
#ifndef EMULATED_H
#define EMULATED_H

#include "harness.h"

static inline void need_emulator(void)
{
    if (!getenv("PAPIX_TEST_EMULATOR"))
        SKIP("runs only under the emulator");
    init_library();
}

/* Exactly this many double-precision multiplications, and no other floating-point arithmetic. */
__attribute__((always_inline)) static inline void multiply(long times)
{
    for (double value = 1; times > 0; times--) {
        volatile double one = 1;
        value *= one;
        one = value;
    }
}

#endif
