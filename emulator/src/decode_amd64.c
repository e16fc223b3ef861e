/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "decode.h"

#define LONGEST_INSTRUCTION 15
#define EVEX 0x62

typedef enum { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A } Map;
/* In the order of the VEX prefix's pp field. */
typedef enum { PACKED_SINGLE, PACKED_DOUBLE, SCALAR_SINGLE, SCALAR_DOUBLE } Form;

typedef struct {
    Map map;
    UChar byte;
    Form form;
    Bool vex, vex_w, vex_256;
    /* The ModRM byte, where there is one. */
    const UChar *operands;
} Opcode;

static Bool within(UChar byte, UChar first, UChar last)
{
    return first <= byte && byte <= last;
}

static Bool is_prefix(UChar byte)
{
    return within(byte, 0x40, 0x4F) || within(byte, 0x64, 0x67) || (byte & 0xE7) == 0x26 || byte == 0xF0 ||
           byte == 0xF2 || byte == 0xF3;
}

static Opcode read_opcode(const UChar *code)
{
    Opcode op = {.map = MAP_PLAIN, .form = PACKED_SINGLE};
    for (const UChar *start = code; is_prefix(*code) && code - start < LONGEST_INSTRUCTION; code++) {
        if (*code == 0xF2 || *code == 0xF3)
            op.form = *code == 0xF3 ? SCALAR_SINGLE : SCALAR_DOUBLE;
        else if (*code == 0x66 && op.form == PACKED_SINGLE)
            op.form = PACKED_DOUBLE;
    }
    if (*code == 0xC4 || *code == 0xC5) {
        Bool three_bytes = *code++ == 0xC4;
        op.map = three_bytes ? *code++ & 0x1F : MAP_0F;
        op.vex = True;
        op.vex_w = three_bytes && *code >> 7;
        op.vex_256 = *code >> 2 & 1;
        op.form = *code++ & 3;
    } else if (*code == 0x0F) {
        code++;
        op.map = *code == 0x38 ? MAP_0F38 : *code == 0x3A ? MAP_0F3A : MAP_0F;
        code += op.map != MAP_0F;
    }
    op.byte = *code;
    op.operands = code + 1;
    return op;
}

static Bool names_memory(const Opcode *op)
{
    return *op->operands < 0xC0;
}

static UInt extension(const Opcode *op)
{
    return *op->operands >> 3 & 7;
}

static void count_sse(Tally *tally, enum counter kind, Form form, Bool wide, UInt operations_per_lane)
{
    Bool is_double = form == PACKED_DOUBLE || form == SCALAR_DOUBLE;
    Bool is_packed = form == PACKED_SINGLE || form == PACKED_DOUBLE;
    UInt lanes = is_packed ? (wide ? 32 : 16) / (is_double ? 8 : 4) : 1;
    tally->of[kind] = 1;
    tally->of[is_double ? VECTOR_DOUBLE : VECTOR_SINGLE] = is_packed;
    tally->of[is_double ? OPERATIONS_DOUBLE : OPERATIONS_SINGLE] = lanes * operations_per_lane;
}

static void count_0f_arithmetic(Tally *tally, const Opcode *op)
{
    Form form = op->form;
    enum counter kind;
    switch (op->byte) {
    case 0x51: kind = FP_SQUARE_ROOT; break;
    case 0x52: /* rsqrt */
    case 0x53: kind = FP_RECIPROCAL; break;
    case 0x58:
    case 0x5C: kind = FP_ADD; break;
    case 0x59: kind = FP_MULTIPLY; break;
    case 0x5E: kind = FP_DIVIDE; break;
    case 0x7C: /* hadd, hsub and addsub, for which the prefix F2 means packed single */
    case 0x7D:
    case 0xD0:
        kind = FP_ADD;
        form = form == PACKED_DOUBLE ? PACKED_DOUBLE : PACKED_SINGLE;
        break;
    default: return;
    }
    count_sse(tally, kind, form, op->vex_256, 1);
}

static void count_fma3(Tally *tally, const Opcode *op)
{
    UChar low = op->byte & 0xF;
    if (!op->vex || !within(op->byte >> 4, 0x9, 0xB) || low < 6)
        return;
    Bool scalar = low >= 9 && low % 2;
    count_sse(tally, FP_FUSED, (scalar ? SCALAR_SINGLE : PACKED_SINGLE) + op->vex_w, op->vex_256, 2);
}

static void count_0f3a_arithmetic(Tally *tally, const Opcode *op)
{
    UChar byte = op->byte;
    if (byte == 0x40 || byte == 0x41) {
        /* A dot product has one addition fewer than multiplications in each 128 bits. */
        count_sse(tally, FP_OTHER, byte & 1, op->vex_256, 2);
        tally->of[OPERATIONS_SINGLE + (byte & 1)] -= 1 + op->vex_256;
    } else if (op->vex && within(byte, 0x5C, 0x5F)) {
        count_sse(tally, FP_FUSED, byte & 1, op->vex_256, 2);
    } else if (op->vex && (within(byte, 0x68, 0x6F) || within(byte, 0x78, 0x7F))) {
        count_sse(tally, FP_FUSED, byte & 3, op->vex_256, 2);
    }
}

/* Returns INSTRUCTIONS for what is not arithmetic. */
static enum counter x87_kind(const Opcode *op)
{
    static const enum counter by_extension[8] = {FP_ADD, FP_MULTIPLY, INSTRUCTIONS, INSTRUCTIONS,
                                                 FP_ADD, FP_ADD,      FP_DIVIDE,    FP_DIVIDE};
    if (op->byte % 2 == 0) /* DA with a register operand is fcmov or fucompp. */
        return op->byte == 0xDA && !names_memory(op) ? INSTRUCTIONS : by_extension[extension(op)];
    if (op->byte != 0xD9)
        return INSTRUCTIONS;
    switch (*op->operands) {
    case 0xFA: return FP_SQUARE_ROOT;
    case 0xF0 ... 0xF3: /* f2xm1, fyl2x, fptan, fpatan */
    case 0xF5:          /* fprem1 */
    case 0xF8 ... 0xF9: /* fprem, fyl2xp1 */
    case 0xFB:          /* fsincos */
    case 0xFD ... 0xFF: /* fscale, fsin, fcos */ return FP_OTHER;
    default: return INSTRUCTIONS;
    }
}

static void decode_string(Decoded *insn, Bool loads, Bool stores)
{
    insn->is_string = insn->scattered = True;
    insn->tally.of[LOADS] = loads;
    insn->tally.of[STORES] = stores;
}

static void decode_plain(Decoded *insn, const Opcode *op)
{
    switch (op->byte) {
    case 0x00 ... 0x3F: /* add, or, adc, sbb, and, sub, xor, cmp */
        if ((op->byte & 7) < 4 && names_memory(op))
            insn->memory = MEMORY_READ;
        break;
    case 0x58 ... 0x5F: /* pop, popf, mov from an address, leave, xlat: loads that VEX drops if nothing uses them */
    case 0x8F:
    case 0x9D:
    case 0xA0 ... 0xA1:
    case 0xC9:
    case 0xD7: insn->memory = MEMORY_READ; break;
    case 0x63: /* mov, movsxd */
    case 0x8A ... 0x8B:
    case 0xC0 ... 0xC1: /* shifts */
    case 0xD0 ... 0xD3:
    case 0x69: /* imul */
    case 0x6B:
    case 0x80 ... 0x87: /* arithmetic with an immediate, test, xchg */
    case 0xF6 ... 0xF7: /* test, not, neg, mul, div */
        if (names_memory(op))
            insn->memory = MEMORY_READ;
        insn->is_integer_division = op->byte >= 0xF6 && extension(op) >= 6;
        break;
    case 0xA4 ... 0xA5: decode_string(insn, True, True); break;
    case 0xAA ... 0xAB: decode_string(insn, False, True); break;
    case 0xA6 ... 0xA7:
    case 0xAC ... 0xAF: decode_string(insn, True, False); break;
    case 0x70 ... 0x7F: insn->flow = FLOW_ON_REGISTERS; break;
    case 0xE0 ... 0xE3: insn->flow = FLOW_ON_COUNTER; break;
    case 0xE8 ... 0xE9:
    case 0xEB: insn->flow = FLOW_DIRECT; break;
    case 0xC2 ... 0xC3: insn->flow = FLOW_RETURN; break;
    case 0xFF:
        if (within(extension(op), 2, 5))
            insn->flow = FLOW_INDIRECT;
        break;
    case 0xD8 ... 0xDF: {
        enum counter kind = x87_kind(op);
        if (kind != INSTRUCTIONS)
            insn->tally.of[kind] = insn->tally.of[OPERATIONS_OTHER] = 1;
        if (names_memory(op))
            insn->memory = MEMORY_OPERAND;
        break;
    }
    }
}

static Memory memory_of_0f(const Opcode *op)
{
    switch (op->byte) {
    case 0x10 ... 0x17:
    case 0x28 ... 0x2F:
    case 0x40 ... 0x76:
    case 0x7C ... 0x7F:
    case 0xA3 ... 0xA5: /* Valgrind does bt, bts, btr and btc on a register by way of the stack. */
    case 0xAB ... 0xAD:
    case 0xAF ... 0xC6:
    case 0xD0 ... 0xF6:
    case 0xF8 ... 0xFE: return names_memory(op) ? MEMORY_OPERAND : MEMORY_NONE;
    default: return MEMORY_AS_TRANSLATED;
    }
}

Decoded decode(const UChar *code, UInt length)
{
    Decoded insn = {.tally.of[INSTRUCTIONS] = 1};
    Opcode op = read_opcode(code);
    if (op.map == MAP_PLAIN) {
        decode_plain(&insn, &op);
    } else if (op.map == MAP_0F) {
        if (within(op.byte, 0x80, 0x8F))
            insn.flow = FLOW_ON_REGISTERS;
        insn.memory = memory_of_0f(&op);
        count_0f_arithmetic(&insn.tally, &op);
    } else {
        insn.memory = names_memory(&op) ? MEMORY_OPERAND : MEMORY_NONE;
        insn.scattered = op.map == MAP_0F38 && within(op.byte, 0x90, 0x93);
        /* A masked store is a store even where Valgrind can see that its mask is empty. */
        if (op.map == MAP_0F38 && op.vex && (within(op.byte, 0x2E, 0x2F) || op.byte == 0x8E))
            insn.tally.of[STORES] = 1;
        (op.map == MAP_0F38 ? count_fma3 : count_0f3a_arithmetic)(&insn.tally, &op);
    }
    /* maskmovq and maskmovdqu, which Valgrind does by reading the old bytes. */
    if (op.map == MAP_0F && op.byte == 0xF7) {
        insn.memory = MEMORY_NONE;
        insn.tally.of[STORES] = 1;
    }

    if (insn.flow == FLOW_ON_REGISTERS || insn.flow == FLOW_ON_COUNTER) {
        insn.condition = op.byte & 0xF;
        insn.goes_nowhere = True;
        for (const UChar *displacement = op.operands; displacement < code + length; displacement++)
            insn.goes_nowhere &= *displacement == 0;
    } else if (insn.flow != FLOW_ON) {
        insn.tally.of[BRANCHES_UNCONDITIONAL] = 1;
    }
    return insn;
}

UWord branch_is_taken(const VexGuestArchState *state, UWord condition)
{
    ULong rflags = LibVEX_GuestAMD64_get_rflags(state);
    Bool carry = rflags & 1, parity = rflags >> 2 & 1, zero = rflags >> 6 & 1;
    Bool sign = rflags >> 7 & 1, overflow = rflags >> 11 & 1, less = sign != overflow;
    const Bool positive[8] = {overflow, carry, zero, carry || zero, sign, parity, less, less || zero};
    return positive[condition / 2] != condition % 2;
}

static Bool is_avx512(const UChar *code)
{
    Opcode op = read_opcode(code);
    if (!op.vex)
        return op.map == MAP_PLAIN && op.byte == EVEX;
    /* The instructions on mask registers have a VEX prefix. */
    if (op.map == MAP_0F)
        return within(op.byte, 0x41, 0x4B) || within(op.byte, 0x90, 0x99);
    return op.map == MAP_0F3A && within(op.byte, 0x30, 0x33);
}

const HChar *illegal_instruction_advice(const UChar *code)
{
    Opcode op = read_opcode(code);
    if (op.map == MAP_0F && (op.byte == 0x0B || op.byte == 0xB9)) /* ud2, ud1 */
        return NULL;
    if (is_avx512(code))
        return "is AVX-512, which the emulator cannot run. Compile the program and its libraries with -mno-avx512f, "
               "or with -march=x86-64-v3 in place of -march=native.";
    return "is unknown to the emulator. Compile the program and its libraries with -march=x86-64-v3 or lower.";
}
