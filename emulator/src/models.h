/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Caches, TLBs and branch prediction. docs/no-pmu.md describes them. */
#ifndef PAPIX_MODELS_H
#define PAPIX_MODELS_H

#include "counts.h"

#define LINE_BITS 6
#define CACHE_COUNTERS BITS(FETCHES_L1, OPERAND_BYTES)
#define TLB_COUNTERS BITS(INSTRUCTION_TLB_MISSES, DATA_TLB_MISSES)
#define PREDICTOR_COUNTERS BITS(CONDITIONAL_PREDICTED, INDIRECT_MISPREDICTED)
#define MODELLED_COUNTERS (CACHE_COUNTERS | TLB_COUNTERS | PREDICTOR_COUNTERS)

Bool models_option(const HChar *argument);
void models_usage(void);
/* Gives the thread its own core, if any model is enabled. */
void models_switch_to(ThreadId tid);
void models_thread_ended(ThreadId tid);

/* Called by generated code. */
void models_fetch(UWord line);
void models_read(Addr address, UWord size);
void models_write(Addr address, UWord size);
void models_conditional(Addr branch, UWord taken);
void models_indirect(Addr branch, Addr target);

#endif
