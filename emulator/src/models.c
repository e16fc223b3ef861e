/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "models.h"

#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"

#include "places.h"

#define INLINE static inline __attribute__((always_inline))
#define DIRTY 1
#define PAGE_BITS 12
#define DIRECTION_ENTRIES 16384
#define HISTORY_BITS 8
#define TARGET_ENTRIES 512
#define MOST_CACHE_BYTES (4LL << 30)

typedef struct {
    UWord entries, ways;
} Shape;

/* Set-associative, with each set in order of last use. An entry is twice its tag, plus DIRTY. */
typedef struct {
    UWord sets, ways;
    UWord *tags;
} Cache;

/* What one thread has to itself. */
typedef struct {
    Cache l1i, l1d, l2, instruction_tlb, data_tlb;
    UWord history;
    /* Two-bit saturating counters: 2 and 3 predict taken. */
    UChar directions[DIRECTION_ENTRIES];
    Addr targets[TARGET_ENTRIES];
} Core;

static Shape l1i_shape = {(32 << 10) >> LINE_BITS, 8};
static Shape l1d_shape = {(32 << 10) >> LINE_BITS, 8};
static Shape l2_shape = {(1 << 20) >> LINE_BITS, 16};
static Shape l3_shape = {(32 << 20) >> LINE_BITS, 16};
static const Shape instruction_tlb_shape = {128, 8};
static const Shape data_tlb_shape = {1024, 8};

static Cache l3;
static Core **core_of_tid;
static Core *core;

static void parse_shape(const HChar *argument, const HChar *text, Shape *shape)
{
    HChar *end;
    Long bytes = VG_(strtoll10)(text, &end);
    Long ways = *end == ',' ? VG_(strtoll10)(end + 1, &end) : 0;
    if (*end || bytes < 1 || bytes > MOST_CACHE_BYTES || ways < 1 || ways > bytes >> LINE_BITS)
        VG_(fmsg_bad_option)(argument, "Give BYTES,WAYS: at most 4 GiB, and at least 64 bytes for each way.\n");
    *shape = (Shape){bytes >> LINE_BITS, ways};
}

Bool models_option(const HChar *argument)
{
    const HChar *text;
    if (VG_STR_CLO(argument, "--l1i", text))
        parse_shape(argument, text, &l1i_shape);
    else if (VG_STR_CLO(argument, "--l1d", text))
        parse_shape(argument, text, &l1d_shape);
    else if (VG_STR_CLO(argument, "--l2", text))
        parse_shape(argument, text, &l2_shape);
    else if (VG_STR_CLO(argument, "--l3", text))
        parse_shape(argument, text, &l3_shape);
    else
        return False;
    return True;
}

void models_usage(void)
{
    VG_(printf)("    --l1i=BYTES,WAYS --l1d=BYTES,WAYS --l2=BYTES,WAYS --l3=BYTES,WAYS\n"
                "                              the modelled caches\n");
}

static Cache new_cache(Shape shape)
{
    return (Cache){shape.entries / shape.ways, shape.ways, VG_(calloc)("papi.tags", shape.entries, sizeof(UWord))};
}

static Core *new_core(void)
{
    Core *made = VG_(calloc)("papi.core", 1, sizeof *made);
    made->l1i = new_cache(l1i_shape);
    made->l1d = new_cache(l1d_shape);
    made->l2 = new_cache(l2_shape);
    made->instruction_tlb = new_cache(instruction_tlb_shape);
    made->data_tlb = new_cache(data_tlb_shape);
    return made;
}

void models_switch_to(ThreadId tid)
{
    if (!(enabled & MODELLED_COUNTERS))
        return;
    if ((enabled & CACHE_COUNTERS) && !l3.tags)
        l3 = new_cache(l3_shape);
    if (!core_of_tid)
        core_of_tid = VG_(calloc)("papi.cores", VG_N_THREADS, sizeof *core_of_tid);
    if (!core_of_tid[tid])
        core_of_tid[tid] = new_core();
    core = core_of_tid[tid];
}

void models_thread_ended(ThreadId tid)
{
    Core *ended = core_of_tid ? core_of_tid[tid] : NULL;
    if (!ended)
        return;
    VG_(free)(ended->l1i.tags);
    VG_(free)(ended->l1d.tags);
    VG_(free)(ended->l2.tags);
    VG_(free)(ended->instruction_tlb.tags);
    VG_(free)(ended->data_tlb.tags);
    VG_(free)(ended);
    core_of_tid[tid] = NULL;
}

INLINE void count(enum counter counter, ULong amount)
{
    totals[counter] += amount;
    running_place[counter] += amount;
}

INLINE UWord *set_of(const Cache *cache, UWord tag)
{
    UWord sets = cache->sets;
    return cache->tags + cache->ways * (UNLIKELY(sets & (sets - 1)) ? tag % sets : tag & (sets - 1));
}

/* Makes `tag` the most recent of its set, and says whether it was there. */
INLINE Bool hits(const Cache *cache, UWord tag)
{
    UWord *set = set_of(cache, tag), ways = cache->ways, displaced = set[0];
    if (LIKELY(displaced >> 1 == tag))
        return True;
    for (UWord way = 1; way < ways; way++) {
        UWord older = set[way];
        set[way] = displaced;
        if (older >> 1 == tag) {
            set[0] = older;
            return True;
        }
        displaced = older;
    }
    set[0] = tag << 1;
    return False;
}

/* 1 for L2, 2 for L3, 3 for memory. */
static __attribute__((noinline)) UWord level_beyond_l1(UWord line)
{
    return hits(&core->l2, line) ? 1 : hits(&l3, line) ? 2 : 3;
}

/* Says whether that adds a write-back. A line that the cache has lost passes through it. */
static Bool make_dirty(const Cache *cache, UWord line)
{
    UWord *set = set_of(cache, line);
    for (UWord way = 0; way < cache->ways; way++)
        if (set[way] >> 1 == line) {
            Bool was_clean = !(set[way] & DIRTY);
            set[way] |= DIRTY;
            return was_clean;
        }
    return True;
}

/* Counted now and not at the eviction, so that they fall to the code that wrote the line. */
static __attribute__((noinline)) void count_write_backs(UWord line)
{
    count(WRITE_BACKS_L1, make_dirty(&core->l1d, line));
    count(WRITE_BACKS_L2, make_dirty(&core->l2, line));
    count(WRITE_BACKS_L3, make_dirty(&l3, line));
}

INLINE void touch(UWord line, const Cache *l1, enum counter served_by_l1, const Cache *tlb, enum counter tlb_misses)
{
    if ((enabled & TLB_COUNTERS) && !hits(tlb, line >> (PAGE_BITS - LINE_BITS)))
        count(tlb_misses, 1);
    if (!(enabled & CACHE_COUNTERS))
        return;
    if (hits(l1, line))
        count(served_by_l1, 1);
    else
        count(served_by_l1 + level_beyond_l1(line), 1);
    if (served_by_l1 == WRITES_L1 && !(*set_of(l1, line) & DIRTY))
        count_write_backs(line);
}

INLINE void touch_data(Addr address, UWord size, enum counter served_by_l1)
{
    UWord line = address >> LINE_BITS, last = (address + size - 1) >> LINE_BITS;
    count(OPERAND_BYTES, size);
    do
        touch(line, &core->l1d, served_by_l1, &core->data_tlb, DATA_TLB_MISSES);
    while (UNLIKELY(line++ < last));
}

void models_fetch(UWord line)
{
    touch(line, &core->l1i, FETCHES_L1, &core->instruction_tlb, INSTRUCTION_TLB_MISSES);
}

void models_read(Addr address, UWord size)
{
    touch_data(address, size, READS_L1);
}

void models_write(Addr address, UWord size)
{
    touch_data(address, size, WRITES_L1);
}

void models_conditional(Addr branch, UWord taken)
{
    UWord history = core->history % (1 << HISTORY_BITS);
    UChar *state = &core->directions[(branch ^ history * (DIRECTION_ENTRIES >> HISTORY_BITS)) % DIRECTION_ENTRIES];
    static const UChar next_state[2][4] = {{0, 0, 1, 2}, {1, 2, 3, 3}};
    count(CONDITIONAL_PREDICTED + (*state / 2 != taken), 1);
    *state = next_state[taken][*state];
    core->history = history << 1 | taken;
}

void models_indirect(Addr branch, Addr target)
{
    Addr *last = &core->targets[branch % TARGET_ENTRIES];
    count(INDIRECT_MISPREDICTED, *last != target);
    *last = target;
}
