/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Valgrind's CPUID describes a made-up CPU. Programs need that, to choose code that it can run.
   The library asks for the real answers while it finds out which machine this is. */
#ifndef PAPIX_IDENTITY_H
#define PAPIX_IDENTITY_H

#include "ir.h"

#ifdef VGA_amd64
void identity_reveal(ThreadId tid, Bool reveals);
/* Before a CPUID, appends the real one. Gives the condition for Valgrind's own, or NULL for another instruction. */
IRExpr *identity_intercept(IRSB *out, const UChar *code);
#else
#define identity_reveal(tid, reveals) ((void)0)
#define identity_intercept(out, code) NULL
#endif

#endif
