/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What an instruction is, from its bytes. Valgrind's IR cannot say: it splits vectors into
   lanes, folds constant branches and drops loads whose value does not matter. */
#ifndef PAPIX_DECODE_H
#define PAPIX_DECODE_H

#include "counts.h"

typedef enum {
    FLOW_ON,
    FLOW_ON_REGISTERS, /* jcc; b.cond, cbz, tbz */
    FLOW_ON_COUNTER,   /* loop, jrcxz */
    FLOW_DIRECT,
    FLOW_INDIRECT,
    FLOW_RETURN
} Flow;

typedef enum {
    MEMORY_AS_TRANSLATED,
    MEMORY_AS_DECODED,
    MEMORY_NONE,    /* whatever the translation does */
    MEMORY_OPERAND, /* read, unless the translation writes it */
    MEMORY_READ     /* read, and perhaps written too */
} Memory;

typedef struct {
    /* Everything but the outcome of a conditional branch and what `memory` leaves to the translation. */
    Tally tally;
    Flow flow;
    /* For FLOW_ON_REGISTERS, what `branch_is_taken` needs. */
    UInt condition;
    /* A conditional branch whose target is the next instruction. */
    Bool goes_nowhere;
    Memory memory;
    /* Its accesses are at unrelated addresses: a gather or a string instruction. */
    Bool scattered;
    Bool is_string;
    Bool is_integer_division;
} Decoded;

static inline Bool is_conditional(Flow flow)
{
    return flow == FLOW_ON_REGISTERS || flow == FLOW_ON_COUNTER;
}

Decoded decode(const UChar *code, UInt length);
/* Gives 0 or 1. */
UWord branch_is_taken(const VexGuestArchState *state, UWord condition);
/* For bytes that Valgrind could not decode, the rest of a sentence about them. NULL for a deliberate trap. */
const HChar *illegal_instruction_advice(const UChar *code);

#endif
