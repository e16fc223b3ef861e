/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "counts.h"

#include "pub_tool_deduppoolalloc.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_xarray.h"

#include "places.h"

#define SITES_PER_CHUNK 256

ULong totals[COUNTER_COUNT];
ULong enabled;

static DedupPoolAlloc *sites;
/* Pointers to arrays of passes. Generated code holds their addresses, so they must not move. */
static XArray *chunks;
/* The counts of thread n are element n - 1. Valgrind reuses its own ThreadIds; these numbers last. */
static XArray *shares;
static UWord *number_of_tid;
static UWord running;
/* `totals` when the running thread's share was last brought up to date. */
static ULong credited[COUNTER_COUNT];

void counts_init(void)
{
    sites = VG_(newDedupPA)(4096 * sizeof(Site), sizeof(UInt), VG_(malloc), "papi.sites", VG_(free));
    chunks = VG_(newXA)(VG_(malloc), "papi.chunks", VG_(free), sizeof(ULong *));
    shares = VG_(newXA)(VG_(malloc), "papi.shares", VG_(free), sizeof totals);
    number_of_tid = VG_(calloc)("papi.numbers", VG_N_THREADS, sizeof *number_of_tid);
}

UInt counts_intern(const Site *site)
{
    UInt number = VG_(allocFixedEltDedupPA)(sites, sizeof *site, site);
    if (number / SITES_PER_CHUNK == VG_(sizeXA)(chunks)) {
        ULong *chunk = VG_(calloc)("papi.passes", SITES_PER_CHUNK, sizeof *chunk);
        VG_(addToXA)(chunks, &chunk);
    }
    return number;
}

ULong *counts_passes(UInt site)
{
    return *(ULong **)VG_(indexXA)(chunks, site / SITES_PER_CHUNK) + site % SITES_PER_CHUNK;
}

void counts_block_left(ThreadId tid)
{
    const UInt none = 0;
    UInt site;
    VG_(get_shadow_regs_area)(tid, (UChar *)&site, 1, 0, sizeof site);
    if (site) {
        ++*counts_passes(site);
        VG_(set_shadow_regs_area)(tid, 1, 0, sizeof none, (const UChar *)&none);
    }
}

static void settle_site(UInt number, ULong passes)
{
    const Site *site = VG_(indexEltNumber)(sites, number);
    ULong *place = places_counts(site->place);
    for (Int c = 0; c < EXACT_COUNT; c++) {
        ULong amount = passes * site->tally.of[c];
        place[c] += amount;
        if (!(site->added_directly & BIT(c)))
            totals[c] += amount;
    }
}

void counts_settle(void)
{
    for (Word chunk = 0; chunk < VG_(sizeXA)(chunks); chunk++) {
        ULong *passes = counts_passes(chunk * SITES_PER_CHUNK);
        for (UInt i = 0; i < SITES_PER_CHUNK; i++)
            if (UNLIKELY(passes[i])) {
                settle_site(chunk * SITES_PER_CHUNK + i, passes[i]);
                passes[i] = 0;
            }
    }
}

static void credit_running_thread(void)
{
    counts_settle();
    if (running) {
        ULong *share = VG_(indexXA)(shares, running - 1);
        for (Int c = 0; c < COUNTER_COUNT; c++)
            share[c] += totals[c] - credited[c];
    }
    VG_(memcpy)(credited, totals, sizeof totals);
}

void counts_switch_to(ThreadId tid)
{
    if (running != number_of_tid[tid])
        credit_running_thread();
    running = number_of_tid[tid];
}

void counts_thread_ended(ThreadId tid)
{
    number_of_tid[tid] = 0;
}

UWord counts_follow(ThreadId tid)
{
    static const ULong zeros[COUNTER_COUNT];
    if (!number_of_tid[tid]) {
        number_of_tid[tid] = VG_(addToXA)(shares, zeros) + 1;
        counts_switch_to(tid);
    }
    return number_of_tid[tid];
}

UWord counts_running(void)
{
    return running;
}

const ULong *counts_of(UWord thread)
{
    if (thread > (UWord)VG_(sizeXA)(shares))
        return NULL;
    credit_running_thread();
    return thread == WHOLE_PROCESS ? totals : VG_(indexXA)(shares, thread - 1);
}
