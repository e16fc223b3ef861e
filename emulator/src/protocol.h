/* SPDX-License-Identifier: BSD-3-Clause */
/* The client requests between the library and the tool. src/sys/valgrind.rs is the other side. */
#ifndef PAPIX_PROTOCOL_H
#define PAPIX_PROTOCOL_H

#include "valgrind.h"

/* Raise it with any change to this file. */
#define PROTOCOL_VERSION 2

/* No two counters of a family overlap, so every event is a sum with positive weights. */
enum counter {
    INSTRUCTIONS,
    LOADS,
    STORES,
    BRANCHES_TAKEN,
    BRANCHES_NOT_TAKEN,
    BRANCHES_UNCONDITIONAL,
    FP_ADD,
    FP_MULTIPLY,
    FP_DIVIDE,
    FP_SQUARE_ROOT,
    FP_FUSED,
    FP_RECIPROCAL,
    FP_OTHER,
    VECTOR_SINGLE,
    VECTOR_DOUBLE,
    OPERATIONS_SINGLE,
    OPERATIONS_DOUBLE,
    /* x87, or half precision */
    OPERATIONS_OTHER,
    /* The rest come from models. Accesses are counted at the level that served them. */
    FETCHES_L1,
    FETCHES_L2,
    FETCHES_L3,
    FETCHES_MEMORY,
    READS_L1,
    READS_L2,
    READS_L3,
    READS_MEMORY,
    WRITES_L1,
    WRITES_L2,
    WRITES_L3,
    WRITES_MEMORY,
    /* Counted when a line of that cache becomes dirty, which commits it to one write-back. */
    WRITE_BACKS_L1,
    WRITE_BACKS_L2,
    WRITE_BACKS_L3,
    OPERAND_BYTES,
    INSTRUCTION_TLB_MISSES,
    DATA_TLB_MISSES,
    CONDITIONAL_PREDICTED,
    CONDITIONAL_MISPREDICTED,
    INDIRECT_MISPREDICTED,
    COUNTER_COUNT
};

#define EXACT_COUNT FETCHES_L1
#define WHOLE_PROCESS 0

/* Each request returns 0 when it fails, as it does without the tool. */
enum request {
    /* () -> PROTOCOL_VERSION */
    REQUEST_VERSION = VG_USERREQ_TOOL_BASE('P', 'X'),
    /* (mask of counters): count these from now on, in every thread. */
    REQUEST_ENABLE,
    /* () -> the number of the calling thread. It stays valid when the thread has ended. */
    REQUEST_THREAD,
    /* (thread or WHOLE_PROCESS, unsigned long long[COUNTER_COUNT]): only differences have meaning. */
    REQUEST_READ,
    /* (const struct alarm_request *): replaces an alarm with the same key. */
    REQUEST_ARM,
    /* (key) */
    REQUEST_DISARM,
    /* (on): whether CPUID gives the calling thread this machine's answers, and not Valgrind's. */
    REQUEST_REAL_CPUID
};

/* Sends `signal` to `thread` when its weighted sum reaches `first`, and after each `period` more.
   A signal that is still pending stands for the later ones too. A forked child has no alarms. */
struct alarm_request {
    unsigned long long key, thread, signal, first, period;
    unsigned long long weights[COUNTER_COUNT];
};

#endif
