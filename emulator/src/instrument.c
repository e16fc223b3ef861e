/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "instrument.h"

#include "pub_tool_guest.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_threadstate.h"

#include "alarms.h"
#include "decode.h"
#include "models.h"
#include "native.h"
#include "places.h"

typedef struct {
    IRSB *out;
    UInt place;
    /* Finished instructions that no statement has counted yet. */
    Tally finished;
    /* What the word at UNSETTLED_OFFSET holds at this point of the block. */
    UInt unsettled;
    /* The last assignment to the program counter, while it waits for the end of a native run. */
    IRStmt *deferred_advance;
    UWord last_line_fetched;
} Block;

typedef struct {
    Addr address, following;
    Decoded decoded;
    /* Bytes in its unconditional accesses that the models have yet to see. */
    Int unread, unwritten;
    Bool may_fault, may_jump, counted, is_native;
    /* Its translation does nothing but advance the program counter. */
    Bool is_empty;
} Instruction;

static Bool is_always(const IRExpr *guard)
{
    return guard->tag == Iex_Const && guard->Iex.Const.con->Ico.U1;
}

static Access access_of(const IRTypeEnv *types, const IRStmt *statement)
{
    switch (statement->tag) {
    case Ist_WrTmp: {
        const IRExpr *value = statement->Ist.WrTmp.data;
        if (value->tag != Iex_Load)
            break;
        return (Access){value->Iex.Load.addr, NULL, sizeofIRType(value->Iex.Load.ty), True, False};
    }
    case Ist_Store: {
        Int size = sizeofIRType(typeOfIRExpr(types, statement->Ist.Store.data));
        return (Access){statement->Ist.Store.addr, NULL, size, False, True};
    }
    case Ist_LoadG: {
        const IRLoadG *load = statement->Ist.LoadG.details;
        IRType widened, loaded;
        typeOfIRLoadGOp(load->cvt, &widened, &loaded);
        return (Access){load->addr, load->guard, sizeofIRType(loaded), True, False};
    }
    case Ist_StoreG: {
        const IRStoreG *store = statement->Ist.StoreG.details;
        return (Access){store->addr, store->guard, sizeofIRType(typeOfIRExpr(types, store->data)), False, True};
    }
    case Ist_CAS: {
        const IRCAS *swap = statement->Ist.CAS.details;
        Int size = sizeofIRType(typeOfIRExpr(types, swap->dataLo)) * (swap->dataHi ? 2 : 1);
        return (Access){swap->addr, NULL, size, True, True};
    }
    case Ist_Dirty: {
        const IRDirty *call = statement->Ist.Dirty.details;
        if (call->mFx == Ifx_None)
            break;
        IRExpr *guard = is_always(call->guard) ? NULL : call->guard;
        return (Access){call->mAddr, guard, call->mSize, call->mFx != Ifx_Write, call->mFx != Ifx_Read};
    }
    default: break;
    }
    return (Access){0};
}

static Bool is_advance(const IRSB *out, const IRStmt *statement)
{
    return statement->tag == Ist_Put && statement->Ist.Put.offset == out->offsIP;
}

/* `statements` starts with the instruction's mark. */
static Instruction survey(const IRSB *out, IRStmt **statements, Int count)
{
    Addr address = statements[0]->Ist.IMark.addr;
    UInt length = statements[0]->Ist.IMark.len;
    Instruction insn = {.address = address, .following = address + length, .is_empty = True};
    insn.decoded = decode((const UChar *)address, length);
    insn.may_fault = insn.decoded.is_integer_division;
    Memory memory = insn.decoded.memory;
    Short *tally = insn.decoded.tally.of;

    for (Int i = 1; i < count; i++) {
        insn.is_empty &= statements[i]->tag == Ist_NoOp || is_advance(out, statements[i]);
        if (statements[i]->tag == Ist_Exit)
            *(statements[i]->Ist.Exit.jk == Ijk_Boring ? &insn.may_jump : &insn.may_fault) = True;
        Bool is_native = native_is_placeholder(statements[i]);
        Access access = is_native ? native_access(NULL, address) : access_of(out->tyenv, statements[i]);
        insn.is_native |= is_native;
        insn.may_fault |= access.address != NULL;
        if (!access.address || memory == MEMORY_NONE)
            continue;
        if (memory != MEMORY_AS_DECODED) {
            tally[LOADS] |= access.reads;
            tally[STORES] |= access.writes;
        }
        if (access.guard)
            continue;
        /* A locked instruction is translated as a load and then a swap of the same bytes. */
        if (access.reads)
            insn.unread = access.writes ? access.size : insn.unread + access.size;
        if (access.writes)
            insn.unwritten += access.size;
    }
    if (memory == MEMORY_READ || (memory == MEMORY_OPERAND && !tally[STORES]))
        tally[LOADS] = 1;
    return insn;
}

static void add_to(IRSB *out, ULong *sum, IRExpr *amount)
{
    ir_store(out, sum, ir_binary(out, Iop_Add64, ir_load(out, Ity_I64, sum), amount));
}

/* 0 if the tally has nothing that is enabled. */
static UInt site_of(const Block *block, const Tally *tally, UInt added_directly)
{
    Site site = {.place = block->place, .added_directly = added_directly};
    Bool has_any = False;
    for (Int c = 0; c < EXACT_COUNT; c++)
        if (enabled & BIT(c))
            has_any |= (site.tally.of[c] = tally->of[c]) != 0;
    return has_any ? counts_intern(&site) : 0;
}

/* `times` is 0 or 1. */
static void count_tally(Block *block, const Tally *tally, IRExpr *times)
{
    IRSB *out = block->out;
    /* Alarms are checked against the totals, so what they watch cannot wait to be settled. */
    UInt direct = watched & enabled & BITS(0, EXACT_COUNT - 1), site = site_of(block, tally, direct);
    if (site)
        add_to(out, counts_passes(site), times);
    for (Int c = 0; c < EXACT_COUNT; c++)
        if ((direct & BIT(c)) && tally->of[c])
            add_to(out, &totals[c], ir_binary(out, Iop_Mul64, times, ir_word(tally->of[c])));
}

static void set_unsettled(Block *block, UInt site)
{
    if (block->unsettled != site)
        addStmtToIRSB(block->out, IRStmt_Put(UNSETTLED_OFFSET, IRExpr_Const(IRConst_U32(site))));
    block->unsettled = site;
}

static void end_native_run(Block *block)
{
    native_flush(block->out);
    if (block->deferred_advance)
        addStmtToIRSB(block->out, block->deferred_advance);
    block->deferred_advance = NULL;
}

static void count_finished(Block *block)
{
    end_native_run(block);
    count_tally(block, &block->finished, ir_word(1));
    block->finished = (Tally){0};
    set_unsettled(block, 0);
}

static void add_finished(Block *block, const Tally *tally, Int sign)
{
    for (Int c = 0; c < EXACT_COUNT; c++)
        block->finished.of[c] += sign * tally->of[c];
}

/* What a conditional branch adds by being taken, to the counts of one that is not. */
static const Tally taking = {.of = {[BRANCHES_TAKEN] = 1, [BRANCHES_NOT_TAKEN] = -1}};

/* On arm64, VEX cannot pass the registers' address to a call. */
static UWord condition_holds(UWord condition)
{
    VexGuestArchState state;
    VG_(get_shadow_regs_area)(VG_(get_running_tid)(), (UChar *)&state, 0, 0, sizeof state);
    return branch_is_taken(&state, condition);
}

/* Counts the branch as not taken. `taken` is 0 or 1, as far as its destination tells.
   Returns False if the outcome is counted too, because it could not be told from the destination. */
static Bool finish_conditional(Block *block, Instruction *insn, IRExpr *taken)
{
    IRSB *out = block->out;
    Bool is_ambiguous = insn->decoded.goes_nowhere && insn->decoded.flow == FLOW_ON_REGISTERS;
    if (is_ambiguous) {
        IRDirty *call = IR_CALL(out, condition_holds, mkIRExprVec_1(ir_word(insn->decoded.condition)));
        ir_touches_registers(call, Ifx_Read);
        taken = ir_result(out, call);
        count_tally(block, &taking, taken);
    }
    insn->counted = True;
    add_finished(block, &insn->decoded.tally, 1);
    block->finished.of[BRANCHES_NOT_TAKEN]++;
    if (enabled & PREDICTOR_COUNTERS)
        IR_CALL(out, models_conditional, mkIRExprVec_2(ir_word(insn->address), taken));
    return !is_ambiguous;
}

/* Counts as if the exit will be taken, and leaves it to the rest of the block to take `extra` back. */
static void count_before_exit(Block *block, const Tally *extra, Int sign)
{
    add_finished(block, extra, sign);
    count_finished(block);
    add_finished(block, extra, -sign);
}

static void before_exit(Block *block, Instruction *insn, const IRStmt *exit)
{
    IRSB *out = block->out;
    Addr destination = exit->Ist.Exit.dst->Ico.U64;
    if (is_conditional(insn->decoded.flow)) {
        /* VEX writes half of the conditions the other way round. */
        IRExpr *leaves = ir_value(out, IRExpr_Unop(Iop_1Uto64, exit->Ist.Exit.guard));
        Bool inverted = destination == insn->following && !insn->decoded.goes_nowhere;
        if (!finish_conditional(block, insn, inverted ? ir_binary(out, Iop_Xor64, leaves, ir_word(1)) : leaves)) {
            count_finished(block);
            return;
        }
        add_finished(block, &taking, inverted);
        count_before_exit(block, &taking, inverted ? -1 : 1);
    } else if (destination != insn->address) {
        /* The instruction ends early, as a repeated one does when its count runs out. */
        count_before_exit(block, &insn->decoded.tally, 1);
    } else if (exit->Ist.Exit.jk == Ijk_Boring) {
        /* The instruction will be tried again. Other exits to it are faults, which the unsettled site covers. */
        count_finished(block);
    }
}

/* `next` is where control goes when no exit was taken. */
static void after_instruction(Block *block, Instruction *insn, IRExpr *next)
{
    Addr known_next = next->tag == Iex_Const ? next->Iex.Const.con->Ico.U64 : 0;
    if (insn->decoded.flow != FLOW_ON || known_next != insn->following)
        block->last_line_fetched = 0;
    if (insn->counted || (insn->decoded.is_string && known_next == insn->address))
        return;
    Bool jumps = known_next != insn->following;
    if (!is_conditional(insn->decoded.flow))
        add_finished(block, &insn->decoded.tally, 1);
    else if (finish_conditional(block, insn, ir_word(jumps)))
        add_finished(block, &taking, jumps);
    if (insn->decoded.flow == FLOW_INDIRECT && (enabled & PREDICTOR_COUNTERS))
        IR_CALL(block->out, models_indirect, mkIRExprVec_2(ir_word(insn->address), next));
}

static void model_fetch(Block *block, const Instruction *insn)
{
    for (UWord line = insn->address >> LINE_BITS; line <= (insn->following - 1) >> LINE_BITS; line++) {
        if (line != block->last_line_fetched)
            IR_CALL(block->out, models_fetch, mkIRExprVec_1(ir_word(line)));
        block->last_line_fetched = line;
    }
}

/* The lanes of one operand make one access, at the address of the first. */
static void model_direction(Block *block, const Instruction *insn, const Access *access, Bool writes, Int *unseen)
{
    Int size = access->size;
    if (!access->guard && !insn->decoded.scattered) {
        size = *unseen;
        *unseen = 0;
    }
    if (!size)
        return;
    IRExpr **arguments = mkIRExprVec_2(access->address, ir_word(size));
    IRDirty *call = writes ? IR_CALL(block->out, models_write, arguments) : IR_CALL(block->out, models_read, arguments);
    if (access->guard)
        call->guard = access->guard;
}

static void model_access(Block *block, Instruction *insn, Access access)
{
    if (access.reads)
        model_direction(block, insn, &access, False, &insn->unread);
    if (access.writes)
        model_direction(block, insn, &access, True, &insn->unwritten);
}

/* Made before the instruction that may leave the block, so that the signal's address is still in
   the code that caused it. */
static void check_alarms(Block *block, Addr resume)
{
    IRSB *out = block->out;
    count_finished(block);
    IRExpr *signs = ir_word(0);
    for (Int c = 0; c < COUNTER_COUNT; c++) {
        if (!(watched & BIT(c)))
            continue;
        IRExpr *limit = ir_load(out, Ity_I64, &quiet_until[c]);
        signs = ir_binary(out, Iop_Or64, signs, ir_binary(out, Iop_Sub64, limit, ir_load(out, Ity_I64, &totals[c])));
    }
    IRExpr *passed = ir_binary(out, Iop_CmpLT64S, signs, ir_word(0));
    IRDirty *call = IR_CALL(out, alarms_ring, mkIRExprVec_0());
    call->guard = passed;
    IRExpr *was_called = ir_value(out, IRExpr_Unop(Iop_1Uto64, passed));
    IRExpr *is_set = ir_binary(out, Iop_And64, was_called, ir_load(out, Ity_I64, &alarms_rang));
    IRExpr *rang = ir_binary(out, Iop_CmpNE64, is_set, ir_word(0));
    addStmtToIRSB(out, IRStmt_Exit(rang, Ijk_Yield, IRConst_U64(resume), out->offsIP));
}

/* One store before an instruction that may fault is cheaper than counting there. */
static UInt site_for_fault(const Block *block, const Instruction *insn)
{
    return insn->may_fault ? site_of(block, &block->finished, 0) : block->unsettled;
}

static void instrument_instruction(Block *block, IRStmt **statements, Int count, IRExpr *next, Bool is_last)
{
    IRSB *out = block->out;
    Bool models_memory = (enabled & (CACHE_COUNTERS | TLB_COUNTERS)) != 0;
    Instruction insn = survey(out, statements, count);
    Bool joins_run = insn.is_native || (insn.is_empty && insn.decoded.flow == FLOW_ON);
    if (!joins_run)
        end_native_run(block);
    addStmtToIRSB(out, statements[0]);
    if (watched && (is_last || insn.may_jump))
        check_alarms(block, insn.address);
    if (models_memory)
        model_fetch(block, &insn);
    if (insn.is_native) {
        block->unsettled = site_for_fault(block, &insn);
        native_add(insn.address, block->unsettled);
        if (models_memory)
            model_access(block, &insn, native_access(out, insn.address));
    }

    for (Int i = 1; i < count; i++) {
        IRStmt *statement = statements[i];
        if (joins_run && is_advance(out, statement))
            block->deferred_advance = statement;
        if (joins_run)
            continue;
        Access access = access_of(out->tyenv, statement);
        Bool may_leave = statement->tag == Ist_Exit;
        if (access.address || insn.decoded.is_integer_division || (may_leave && statement->Ist.Exit.jk != Ijk_Boring))
            set_unsettled(block, site_for_fault(block, &insn));
        if (may_leave)
            before_exit(block, &insn, statement);
        addStmtToIRSB(out, statement);
        if (models_memory)
            model_access(block, &insn, access);
    }
    after_instruction(block, &insn, next);
}

static void explain_illegal_instruction(const UChar *code)
{
    const HChar *advice = illegal_instruction_advice(code);
    if (advice)
        VG_(printf)("papi: the instruction at %p %s\n", code, advice);
}

static Int next_mark(const IRSB *in, Int from)
{
    while (from < in->stmts_used && in->stmts[from]->tag != Ist_IMark)
        from++;
    return from;
}

IRSB *instrument_block(IRSB *in)
{
    Block block = {.out = deepCopyIRSBExceptStmts(in)};
    Int start = next_mark(in, 0);
    for (Int i = 0; i < start; i++)
        addStmtToIRSB(block.out, in->stmts[i]);
    if (by_place && start < in->stmts_used) {
        block.place = places_find(in->stmts[start]->Ist.IMark.addr);
        if (enabled & MODELLED_COUNTERS)
            ir_store(block.out, &running_place, ir_word((Addr)places_counts(block.place)));
    }

    for (Int end; start < in->stmts_used; start = end) {
        end = next_mark(in, start + 1);
        Bool is_last = end == in->stmts_used;
        IRExpr *next = is_last ? in->next : ir_word(in->stmts[end]->Ist.IMark.addr);
        if (is_last && in->jumpkind == Ijk_NoDecode) {
            end_native_run(&block);
            for (Int i = start; i < end; i++)
                addStmtToIRSB(block.out, in->stmts[i]);
        } else {
            instrument_instruction(&block, &in->stmts[start], end - start, next, is_last);
        }
    }
    count_finished(&block);
    if (in->jumpkind == Ijk_NoDecode)
        IR_CALL(block.out, explain_illegal_instruction, mkIRExprVec_1(in->next));
    return block.out;
}
