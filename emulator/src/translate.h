/* SPDX-License-Identifier: GPL-2.0-or-later */
/* How VEX translates a block: how far it chases, how exact it keeps the registers, and when it checks for changed code. */
#ifndef PAPIX_TRANSLATE_H
#define PAPIX_TRANSLATE_H

#include "counts.h"

void translate_before_system_call(UInt number, const UWord *arguments);
void translate_after_system_call(UInt number, const UWord *arguments, SysRes result);
/* Not while generated code runs. */
void translate_anew(void);

#endif
