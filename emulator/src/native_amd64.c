/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "native.h"

#include <cpuid.h>

#include "pub_tool_aspacemgr.h"
#include "pub_tool_deduppoolalloc.h"
#include "pub_tool_libcassert.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"

#include "counts.h"

#define NO_REGISTER (-1)
#define LOOKAHEAD 8
#define LONGEST_INSTRUCTION 15
#define SMALLEST_PAGE 4096
/* VEX puts at most 100 instructions in a block, and unrolls only short ones. */
#define RUN_BYTES (256 * 128)
#define GENERAL(number) (offsetof(VexGuestArchState, guest_RAX) + 8 * (number))
#define VECTOR(number) (offsetof(VexGuestArchState, guest_YMM0) + 32 * (number))

enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };
enum { PACKED_SINGLE, PACKED_DOUBLE, SCALAR_SINGLE, SCALAR_DOUBLE };
enum { RAX, RCX, RDX, NO_INDEX = 4, RDI = 7 };

/* An instruction with a VEX prefix that names only vector registers and memory, and leaves the flags alone. */
typedef struct {
    UChar map, form, byte;
    Bool w, is_wide;
    Int reg, vvvv;
    /* NO_REGISTER for memory. */
    Int rm;
    Int base, index, scale;
    /* Without a base, the whole address. */
    Long displacement;
    Bool has_immediate;
    UChar immediate;
    UInt length, operand_bytes;
    /* Its destination is `rm`, and not `reg`. */
    Bool stores;
    Bool is_fused;
} Vector;

static Bool is_usable;
/* Where the instruction ends that was replaced last. */
static Addr run_end;
static DedupPoolAlloc *runs;

static UChar run[RUN_BYTES];
static UInt run_length;
/* For each of the host's registers, the bytes of the guest's that it holds so far. */
static UChar loaded[16];

/* Code has pages of its own, because a store near running code flushes the pipeline. */
static void *allocate_for_runs(const HChar *purpose, SizeT size)
{
    return size == 4 * RUN_BYTES ? VG_(am_shadow_alloc)(size) : VG_(malloc)(purpose, size);
}

void native_init(void)
{
    VexArchInfo host;
    UInt eax, ebx, ecx, edx;
    VG_(machine_get_VexArchInfo)(NULL, &host);
    const NSegment *own_memory = VG_(am_find_nsegment)((Addr)VG_(am_shadow_alloc)(SMALLEST_PAGE));
    is_usable = (host.hwcaps & VEX_HWCAPS_AMD64_AVX2) && __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_FMA) &&
                own_memory && own_memory->hasX;
    runs = VG_(newDedupPA)(4 * RUN_BYTES, 8, allocate_for_runs, "papi.runs", VG_(free));
}

/* Conversions are left to VEX, which gives them the guest's rounding mode. */
static Bool classify(Vector *insn)
{
    UInt whole = insn->is_wide ? 32 : 16, by_form = insn->form < SCALAR_SINGLE ? whole : insn->form == SCALAR_SINGLE ? 4 : 8;
    UInt *bytes = &insn->operand_bytes;
    UChar low = insn->byte & 0xF;
    insn->has_immediate = insn->map == MAP_0F3A;
    switch (insn->map << 8 | insn->byte) {
    case 0x111: /* vmovups and its like */
    case 0x129: insn->stores = True; /* fall through */
    case 0x110:
    case 0x128:
    case 0x114 ... 0x115: /* vunpck */
    case 0x151 ... 0x159: /* square roots, reciprocals, logic, add, multiply */
    case 0x15C ... 0x15F: /* subtract, minimum, divide, maximum */ *bytes = by_form; return True;
    case 0x1C2: /* vcmp */
    case 0x1C6: /* vshuf */ insn->has_immediate = True, *bytes = by_form; return True;
    case 0x113: /* vmovlps, vmovhps */
    case 0x117: insn->stores = True, *bytes = 8; return True;
    case 0x112: /* the same, vmovddup and vmovsldup */
    case 0x116: *bytes = insn->form == SCALAR_SINGLE || insn->is_wide ? whole : 8; return True;
    case 0x218: /* vbroadcast */ *bytes = 4; return True;
    case 0x219: *bytes = 8; return True;
    case 0x319: /* vextractf128 */ insn->stores = True; /* fall through */
    case 0x21A:
    case 0x318: /* vinsertf128 */ *bytes = 16; return True;
    case 0x17C ... 0x17D: /* vhadd, vhsub */
    case 0x1D0:           /* vaddsub */
    case 0x20C ... 0x20D: /* vpermil */
    case 0x216:           /* vpermps */
    case 0x301:           /* vpermpd */
    case 0x304 ... 0x306: /* vpermil, vperm2f128 */
    case 0x30C ... 0x30D: /* vblend */ *bytes = whole; return True;
    case 0x296 ... 0x29F:
    case 0x2A6 ... 0x2AF:
    case 0x2B6 ... 0x2BF: insn->is_fused = True, *bytes = low >= 9 && low % 2 ? 4U << insn->w : whole; return True;
    default: return False;
    }
}

static Bool parse(Addr address, Vector *insn)
{
    const UChar *code = (const UChar *)address;
    if (*code != 0xC4 && *code != 0xC5)
        return False;
    Bool three_bytes = *code++ == 0xC4;
    /* The prefix holds the high bits of the registers' numbers, inverted. */
    UInt high = ~*code & (three_bytes ? 0xE0 : 0x80);
    *insn = (Vector){.map = three_bytes ? *code++ & 0x1F : MAP_0F, .base = NO_REGISTER, .index = NO_REGISTER};
    insn->w = three_bytes && *code >> 7;
    insn->vvvv = ~*code >> 3 & 15;
    insn->is_wide = *code >> 2 & 1;
    insn->form = *code++ & 3;
    insn->byte = *code++;
    if (!classify(insn))
        return False;

    UInt mod = *code >> 6, rm = *code & 7, high_base = high >> 2 & 8;
    insn->reg = (*code++ >> 3 & 7) | (high >> 4 & 8);
    insn->rm = mod == 3 ? (Int)(rm | high_base) : NO_REGISTER;
    Bool is_relative = mod == 0 && rm == 5;
    if (mod != 3) {
        if (rm == 4) {
            UInt index = (*code >> 3 & 7) | (high >> 3 & 8);
            insn->index = index == NO_INDEX ? NO_REGISTER : (Int)index;
            insn->scale = *code >> 6;
            rm = *code++ & 7;
        }
        if (mod != 0 || rm != 5)
            insn->base = rm | high_base;
        if (mod == 1)
            insn->displacement = (signed char)*code++;
        else if (mod == 2 || insn->base == NO_REGISTER)
            insn->displacement = *(const Int *)code, code += 4;
    }
    if (insn->has_immediate)
        insn->immediate = *code++;
    insn->length = (Addr)code - address;
    if (is_relative)
        insn->displacement += (Addr)code;
    return True;
}

/* A call costs more than VEX's own code for a narrow instruction, unless a run is called anyway. */
static Bool is_worthwhile(Addr address)
{
    Vector insn;
    Addr last_safe = (address | (SMALLEST_PAGE - 1)) - LONGEST_INSTRUCTION;
    for (Int ahead = 0; ahead < LOOKAHEAD && (!ahead || address <= last_safe) && parse(address, &insn); ahead++) {
        if (insn.is_wide || insn.is_fused)
            return True;
        address += insn.length;
    }
    return False;
}

static void placeholder(void)
{
    tl_assert(False);
}

static void append_call(IRSB *out, void *function)
{
    IRDirty *call = ir_call(out, "native", function, mkIRExprVec_1(IRExpr_GSPTR()));
    ir_touches_registers(call, Ifx_Modify);
    /* Any address will do to keep VEX from moving a load past the call. */
    call->mFx = Ifx_Modify;
    call->mAddr = ir_word(0);
    call->mSize = 1;
}

Bool native_replace(IRSB *out, Int first, Addr address, UInt length)
{
    Vector insn;
    if (!is_usable || !parse(address, &insn) || insn.length != length || (address != run_end && !is_worthwhile(address)))
        return False;
    out->stmts_used = first;
    append_call(out, placeholder);
    run_end = address + length;
    addStmtToIRSB(out, IRStmt_Put(offsetof(VexGuestArchState, guest_RIP), ir_word(run_end)));
    return True;
}

Bool native_is_placeholder(const IRStmt *statement)
{
    return statement->tag == Ist_Dirty && statement->Ist.Dirty.details->cee->addr == (void *)placeholder;
}

Access native_access(IRSB *out, Addr address)
{
    Vector insn;
    if (!parse(address, &insn) || insn.rm != NO_REGISTER)
        return (Access){0};
    IRExpr *sum = ir_word(insn.displacement);
    if (out && insn.base != NO_REGISTER)
        sum = ir_binary(out, Iop_Add64, sum, ir_value(out, IRExpr_Get(GENERAL(insn.base), Ity_I64)));
    if (out && insn.index != NO_REGISTER) {
        IRExpr *index = ir_value(out, IRExpr_Get(GENERAL(insn.index), Ity_I64));
        sum = ir_binary(out, Iop_Add64, sum, ir_binary(out, Iop_Shl64, index, IRExpr_Const(IRConst_U8(insn.scale))));
    }
    return (Access){sum, NULL, insn.operand_bytes, !insn.stores, insn.stores};
}

static void emit(ULong value, UInt bytes)
{
    tl_assert(run_length + bytes <= RUN_BYTES);
    VG_(memcpy)(run + run_length, &value, bytes);
    run_length += bytes;
}

/* The ModRM byte and displacement of a field of the guest's state, to which RDI points. */
static void emit_field(UInt reg, UInt offset)
{
    emit(0x80 | (reg & 7) << 3 | RDI, 1);
    emit(offset, 4);
}

static void emit_opcode(const Vector *insn)
{
    emit(0xC4, 1);
    emit((insn->reg < 8) << 7 | 1 << 6 | (insn->rm < 8) << 5 | insn->map, 1);
    emit(insn->w << 7 | (~insn->vvvv & 15) << 3 | insn->is_wide << 2 | insn->form, 1);
    emit(insn->byte, 1);
}

static void emit_vector_move(Int reg, Bool is_wide, Bool stores)
{
    emit_opcode(&(Vector){.map = MAP_0F, .byte = 0x10 + stores, .reg = reg, .is_wide = is_wide});
    emit_field(reg, VECTOR(reg));
}

static void emit_general_move(UInt reg, UInt offset, Bool stores)
{
    emit(stores ? 0x8948 : 0x8B48, 2);
    emit_field(reg, offset);
}

static void emit_constant(UInt reg, ULong value)
{
    emit(0xB848 + (reg << 8), 2);
    emit(value, 8);
}

static void load(Int reg, Bool is_wide)
{
    UChar bytes = is_wide ? 32 : 16;
    if (reg != NO_REGISTER && loaded[reg] < bytes) {
        emit_vector_move(reg, is_wide, False);
        loaded[reg] = bytes;
    }
}

/* Each result goes to the guest's state at once, so a fault finds the state as a CPU would have left it. */
void native_add(Addr address, UInt unsettled)
{
    Vector insn;
    Bool is_known = parse(address, &insn);
    tl_assert(is_known);
    load(insn.vvvv, insn.is_wide);
    if (insn.stores || insn.is_fused)
        load(insn.reg, insn.is_wide);
    if (!insn.stores)
        load(insn.rm, insn.is_wide);

    if (insn.rm != NO_REGISTER) {
        emit_opcode(&insn);
        emit(0xC0 | (insn.reg & 7) << 3 | (insn.rm & 7), 1);
    } else {
        emit_constant(RDX, address);
        emit_general_move(RDX, offsetof(VexGuestArchState, guest_RIP), True);
        emit(0xC7, 1), emit_field(0, UNSETTLED_OFFSET), emit(unsettled, 4);
        if (insn.base == NO_REGISTER)
            emit_constant(RAX, insn.displacement);
        else
            emit_general_move(RAX, GENERAL(insn.base), False);
        if (insn.index != NO_REGISTER)
            emit_general_move(RCX, GENERAL(insn.index), False);
        emit_opcode(&insn);
        emit(0x84 | (insn.reg & 7) << 3, 1);
        emit(insn.scale << 6 | (insn.index == NO_REGISTER ? NO_INDEX : RCX) << 3 | RAX, 1);
        emit(insn.base == NO_REGISTER ? 0 : insn.displacement, 4);
    }
    if (insn.has_immediate)
        emit(insn.immediate, 1);

    Int destination = insn.stores ? insn.rm : insn.reg;
    if (destination != NO_REGISTER) {
        emit_vector_move(destination, True, True);
        loaded[destination] = 32;
    }
}

void native_flush(IRSB *out)
{
    if (!run_length)
        return;
    emit(0xC377F8C5, 4); /* vzeroupper, for VEX's SSE code, and ret */
    append_call(out, (void *)VG_(allocEltDedupPA)(runs, run_length, run));
    run_length = 0;
    VG_(memset)(loaded, 0, sizeof loaded);
}
