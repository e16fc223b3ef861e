/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The counters, and each thread's share of them. */
#ifndef PAPIX_COUNTS_H
#define PAPIX_COUNTS_H

#include "pub_tool_basics.h"

#include "pub_tool_guest.h"

#include "protocol.h"

#define BIT(counter) (1ULL << (counter))
#define BITS(first, last) (BIT((last) + 1) - BIT(first))

/* What a few instructions add to the exact counters. A negative term takes back what was added in advance. */
typedef struct {
    Short of[EXACT_COUNT];
} Tally;

/* Generated code counts how often each site is passed: one addition, however many counters there are.
   All code with the same tally shares a site, unless counts are kept by place. */
typedef struct {
    Tally tally;
    UInt place;
    /* The counters that generated code adds to `totals` by itself. */
    UInt added_directly;
} Site;

/* A word of a thread's shadow registers. It holds the site of the instructions that the running block
   has finished but not yet counted, or 0. */
#define UNSETTLED_OFFSET ((Int)sizeof(VexGuestArchState))

/* Valgrind runs one thread at a time, so there is one array for the process. `counts_settle` completes it. */
extern ULong totals[COUNTER_COUNT];
/* The counters that generated code keeps. */
extern ULong enabled;

void counts_init(void);
/* The site's number, from 1. */
UInt counts_intern(const Site *site);
ULong *counts_passes(UInt site);
/* Counts the work of a block that a fault cut short. */
void counts_block_left(ThreadId tid);
/* Moves the passes of all sites into `totals` and the places. */
void counts_settle(void);

void counts_switch_to(ThreadId tid);
void counts_thread_ended(ThreadId tid);
/* The thread's number in the protocol. Its counts are kept from the first call. */
UWord counts_follow(ThreadId tid);
/* The number of the running thread, or 0 if nobody follows it. */
UWord counts_running(void);
/* NULL for an unknown thread. Valid until generated code runs again. */
const ULong *counts_of(UWord thread);

#endif
