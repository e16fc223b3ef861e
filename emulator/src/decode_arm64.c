/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The encodings are those of the Arm Architecture Reference Manual, chapter C4. */
#include "decode.h"

#define NOT_ARITHMETIC INSTRUCTIONS

static UInt field(UInt word, UInt low, UInt bits)
{
    return word >> low & ((1 << bits) - 1);
}

static Bool matches(UInt word, UInt mask, UInt value)
{
    return (word & mask) == value;
}

/* `bytes` is the size of one element. A vector has 8 or 16 bytes of them. */
static void count(Tally *tally, enum counter kind, UInt word, UInt bytes, Bool is_vector)
{
    if (kind == NOT_ARITHMETIC)
        return;
    UInt lanes = is_vector ? (8 << field(word, 30, 1)) / bytes : 1;
    tally->of[kind] = 1;
    if (bytes > 2)
        tally->of[bytes == 8 ? VECTOR_DOUBLE : VECTOR_SINGLE] = is_vector;
    tally->of[bytes == 8 ? OPERATIONS_DOUBLE : bytes == 4 ? OPERATIONS_SINGLE : OPERATIONS_OTHER] = lanes << (kind == FP_FUSED);
}

static void count_scalar(Tally *tally, UInt word)
{
    static const enum counter two_sources[16] = {FP_MULTIPLY, FP_DIVIDE, FP_ADD, FP_ADD, [8] = FP_MULTIPLY};
    static const UInt bytes[4] = {4, 8, 4, 2};
    enum counter kind = NOT_ARITHMETIC;
    if (matches(word, 0xFF000000, 0x1F000000))
        kind = FP_FUSED;
    else if (matches(word, 0xFF200C00, 0x1E200800))
        kind = two_sources[field(word, 12, 4)];
    else if (matches(word, 0xFF3FFC00, 0x1E21C000))
        kind = FP_SQUARE_ROOT;
    count(tally, kind, word, bytes[field(word, 22, 2)], False);
}

/* By the bits U and a, and the low three of the opcode. */
static enum counter three_same_kind(UInt word)
{
    switch (field(word, 29, 1) << 8 | field(word, 23, 1) << 4 | field(word, 11, 3)) {
    case 0x001: /* fmla, fmls */
    case 0x011:
    case 0x007: /* frecps, frsqrts */
    case 0x017: return FP_FUSED;
    case 0x002: /* fadd, fsub, faddp, fabd */
    case 0x012:
    case 0x102:
    case 0x112: return FP_ADD;
    case 0x003: /* fmulx, fmul */
    case 0x103: return FP_MULTIPLY;
    case 0x107: return FP_DIVIDE;
    default: return NOT_ARITHMETIC;
    }
}

static enum counter one_source_kind(UInt word)
{
    UInt opcode = field(word, 12, 5);
    return opcode == 0x1D ? FP_RECIPROCAL : opcode == 0x1F && field(word, 29, 1) ? FP_SQUARE_ROOT : NOT_ARITHMETIC;
}

static enum counter by_element_kind(UInt word)
{
    UInt opcode = field(word, 12, 4);
    return opcode == 9 ? FP_MULTIPLY : (opcode == 1 || opcode == 5) && !field(word, 29, 1) ? FP_FUSED : NOT_ARITHMETIC;
}

/* Advanced SIMD. Bit 28 marks the scalar form of a group. */
static void count_simd(Tally *tally, UInt word)
{
    Bool is_vector = !field(word, 28, 1);
    UInt bytes = 4 << field(word, 22, 1);
    if (matches(word, 0x8F20C400, 0x0E20C400))
        count(tally, three_same_kind(word), word, bytes, is_vector);
    else if (matches(word, 0x8F60C400, 0x0E400400))
        count(tally, three_same_kind(word), word, 2, is_vector);
    else if (matches(word, 0x8FBE0C00, 0x0EA00800))
        count(tally, one_source_kind(word), word, bytes, is_vector);
    else if (matches(word, 0x8FFE0C00, 0x0EF80800))
        count(tally, one_source_kind(word), word, 2, is_vector);
    else if (matches(word, 0x8F800400, 0x0F800000))
        count(tally, by_element_kind(word), word, bytes, is_vector);
    else if (matches(word, 0x8FC00400, 0x0F000000))
        count(tally, by_element_kind(word), word, 2, is_vector);
    else if (matches(word, 0xDFBFFC00, 0x5E30D800)) /* faddp of one register's two elements */
        count(tally, FP_ADD, word, field(word, 29, 1) ? bytes : 2, False);
}

static void count_memory(Tally *tally, UInt word)
{
    Bool is_simd = field(word, 26, 1), loads = field(word, 22, 1), stores = !loads;
    UInt size = field(word, 30, 2), opc = field(word, 22, 2);
    if (matches(word, 0x3F200000, 0x08200000) && (field(word, 23, 1) || size < 2)) {
        loads = stores = True; /* cas, casp */
    } else if (matches(word, 0x3B000000, 0x18000000)) {
        loads = size != 3, stores = False; /* a literal, or its prefetch */
    } else if (matches(word, 0x3F200C00, 0x38200000)) {
        loads = True, stores = field(word, 12, 4) != 0xC; /* the atomics, and ldapr */
    } else if (field(word, 28, 2) == 3 && !is_simd) {
        loads = opc != 0 && !(size == 3 && opc == 2), stores = opc == 0; /* one register, or a prefetch */
    }
    tally->of[LOADS] = loads;
    tally->of[STORES] = stores;
}

static void decode_branch(Decoded *insn, UInt word)
{
    Bool on_bit = matches(word, 0x7E000000, 0x36000000);
    if (on_bit || matches(word, 0x7E000000, 0x34000000) || matches(word, 0xFF000000, 0x54000000)) {
        insn->flow = FLOW_ON_REGISTERS;
        insn->condition = word;
        insn->goes_nowhere = field(word, 5, on_bit ? 14 : 19) == 1;
        return;
    }
    if (matches(word, 0x7C000000, 0x14000000))
        insn->flow = FLOW_DIRECT;
    else if (matches(word, 0xFE000000, 0xD6000000))
        insn->flow = field(word, 21, 2) == 2 ? FLOW_RETURN : FLOW_INDIRECT;
    insn->tally.of[BRANCHES_UNCONDITIONAL] = insn->flow != FLOW_ON;
    insn->tally.of[STORES] = matches(word, 0xFFFFFFE0, 0xD50B7420); /* dc zva */
}

Decoded decode(const UChar *code, UInt length)
{
    (void)length;
    Decoded insn = {.tally.of[INSTRUCTIONS] = 1, .memory = MEMORY_AS_DECODED};
    UInt word = *(const UInt *)code;
    if (matches(word, 0x0A000000, 0x08000000))
        count_memory(&insn.tally, word);
    else if (matches(word, 0x1C000000, 0x14000000))
        decode_branch(&insn, word);
    else if (matches(word, 0x5E000000, 0x1E000000))
        count_scalar(&insn.tally, word);
    else if (matches(word, 0x0E000000, 0x0E000000))
        count_simd(&insn.tally, word);
    return insn;
}

UWord branch_is_taken(const VexGuestArchState *state, UWord word)
{
    if (matches(word, 0xFF000000, 0x54000000)) {
        ULong flags = LibVEX_GuestARM64_get_nzcv(state);
        Bool negative = flags >> 31 & 1, zero = flags >> 30 & 1, carry = flags >> 29 & 1, overflow = flags >> 28 & 1;
        const Bool positive[7] = {zero, carry, negative, overflow, carry && !zero, negative == overflow, negative == overflow && !zero};
        return field(word, 1, 3) == 7 || positive[field(word, 1, 3)] != field(word, 0, 1);
    }
    ULong value = field(word, 0, 5) == 31 ? 0 : (&state->guest_X0)[field(word, 0, 5)];
    if (field(word, 25, 1))
        value &= 1ULL << (field(word, 31, 1) << 5 | field(word, 19, 5));
    else if (!field(word, 31, 1))
        value = (UInt)value;
    return (value != 0) == field(word, 24, 1);
}

const HChar *illegal_instruction_advice(const UChar *code)
{
    UInt word = *(const UInt *)code;
    if (word < 0x10000) /* udf */
        return NULL;
    if (matches(word, 0x1E000000, 0x04000000))
        return "is SVE, which the emulator cannot run. Compile the program and its libraries with -march=armv8-a "
               "in place of -mcpu=native.";
    return "is unknown to the emulator. Compile the program and its libraries with -march=armv8-a.";
}
