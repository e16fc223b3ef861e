/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shorthand for writing flat VEX IR. */
#ifndef PAPIX_IR_H
#define PAPIX_IR_H

#include "pub_tool_basics.h"
#include "pub_tool_guest.h"
#include "pub_tool_machine.h"
#include "pub_tool_tooliface.h"

/* A read or write of memory. Its address is NULL if there is none, and its guard if it always happens. */
typedef struct {
    IRExpr *address, *guard;
    Int size;
    Bool reads, writes;
} Access;

static inline IRExpr *ir_word(ULong value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *ir_value(IRSB *out, IRExpr *expression)
{
    IRTemp temp = newIRTemp(out->tyenv, typeOfIRExpr(out->tyenv, expression));
    addStmtToIRSB(out, IRStmt_WrTmp(temp, expression));
    return IRExpr_RdTmp(temp);
}

static inline IRExpr *ir_binary(IRSB *out, IROp op, IRExpr *left, IRExpr *right)
{
    return ir_value(out, IRExpr_Binop(op, left, right));
}

static inline IRExpr *ir_load(IRSB *out, IRType type, const void *place)
{
    return ir_value(out, IRExpr_Load(Iend_LE, type, ir_word((Addr)place)));
}

static inline void ir_store(IRSB *out, void *place, IRExpr *value)
{
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, ir_word((Addr)place), value));
}

/* Appends a call. The caller may then give it a guard, a result or effects. */
#define IR_CALL(out, function, arguments) ir_call(out, #function, function, arguments)
static inline IRDirty *ir_call(IRSB *out, const HChar *name, void *function, IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, name, VG_(fnptr_to_fnentry)(function), arguments);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    return call;
}

/* Declares that a call which takes the guest's state may use any register. */
static inline void ir_touches_registers(IRDirty *call, IREffect effect)
{
    call->nFxState = 1;
    call->fxState[0] = (__typeof__(call->fxState[0])){.fx = effect, .size = sizeof(VexGuestArchState)};
}

static inline IRExpr *ir_result(IRSB *out, IRDirty *call)
{
    call->tmp = newIRTemp(out->tyenv, Ity_I64);
    return IRExpr_RdTmp(call->tmp);
}

#endif
