/* SPDX-License-Identifier: GPL-2.0-or-later */
/* VEX splits an AVX instruction into halves, and a fused multiply-add into a call for each lane.
   Runs of these instructions are handed to the host's CPU instead, on the registers of the guest. */
#ifndef PAPIX_NATIVE_H
#define PAPIX_NATIVE_H

#include "ir.h"

#ifdef VGA_amd64
void native_init(void);
/* In the front end: if the host is to run the instruction, puts a placeholder in the statements from `first` on. */
Bool native_replace(IRSB *out, Int first, Addr address, UInt length);
Bool native_is_placeholder(const IRStmt *statement);
/* The memory operand of such an instruction. With `out`, appends the statements that compute its address. */
Access native_access(IRSB *out, Addr address);
/* Adds the instruction to the run. Before it touches memory, the run stores `unsettled`. */
void native_add(Addr address, UInt unsettled);
/* Appends a call of the run, if it has any instruction. */
void native_flush(IRSB *out);
#else
#define native_init() ((void)0)
#define native_replace(out, first, address, length) False
#define native_is_placeholder(statement) False
#define native_access(out, address) ((Access){0})
#define native_add(address, unsettled) ((void)0)
#define native_flush(out) ((void)0)
#endif

#endif
