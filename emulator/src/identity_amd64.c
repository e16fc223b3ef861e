/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "identity.h"

#include <cpuid.h>

#include "pub_tool_guest.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_threadstate.h"

static Bool *is_revealed_to;

void identity_reveal(ThreadId tid, Bool reveals)
{
    if (!is_revealed_to)
        is_revealed_to = VG_(calloc)("papi.revealed", VG_N_THREADS, sizeof *is_revealed_to);
    is_revealed_to[tid] = reveals;
}

static UWord answer(VexGuestArchState *state)
{
    UInt eax, ebx, ecx, edx;
    if (!is_revealed_to || !is_revealed_to[VG_(get_running_tid)()])
        return 0;
    __cpuid_count((UInt)state->guest_RAX, (UInt)state->guest_RCX, eax, ebx, ecx, edx);
    state->guest_RAX = eax, state->guest_RBX = ebx, state->guest_RCX = ecx, state->guest_RDX = edx;
    return 1;
}

IRExpr *identity_intercept(IRSB *out, const UChar *code)
{
    if (code[0] != 0x0F || code[1] != 0xA2)
        return NULL;
    IRDirty *call = IR_CALL(out, answer, mkIRExprVec_1(IRExpr_GSPTR()));
    ir_touches_registers(call, Ifx_Modify);
    return ir_binary(out, Iop_CmpEQ64, ir_result(out, call), ir_word(0));
}
