/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "translate.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"
#include "pub_tool_xarray.h"

#include "alarms.h"
#include "identity.h"
#include "decode.h"
#include "models.h"
#include "native.h"
#include "places.h"

#if __VALGRIND_MAJOR__ == 3 && __VALGRIND_MINOR__ < 16
#error "The emulator needs Valgrind 3.16 or later."
#endif

/* The core's own. The one for tools works only inside a client request. */
void VG_(discard_translations)(Addr start, ULong length, const HChar *who);

typedef struct {
    ULong device, inode;
    /* It has been mapped shared, so its bytes may change through another mapping. */
    Bool is_shared;
    Bool has_unchecked_code;
} File;

static XArray *files;
/* A handler may resume after a fault, and then every register must be right. */
static Bool handles_faults;
static Bool last_was_conditional;
static VexTranslateArgs from_core;

void translate_anew(void)
{
    VG_(discard_translations)(VKI_PAGE_SIZE, -2 * VKI_PAGE_SIZE, "papi");
}

static File *file_of(const NSegment *segment)
{
    if (!files)
        files = VG_(newXA)(VG_(malloc), "papi.code_files", VG_(free), sizeof(File));
    for (Word index = 0; index < VG_(sizeXA)(files); index++) {
        File *file = VG_(indexXA)(files, index);
        if (file->device == segment->dev && file->inode == segment->ino)
            return file;
    }
    File fresh = {.device = segment->dev, .inode = segment->ino};
    return VG_(indexXA)(files, VG_(addToXA)(files, &fresh));
}

static Bool installs_fault_handler(UWord signal, Addr action)
{
    if (signal != VKI_SIGSEGV && signal != VKI_SIGBUS && signal != VKI_SIGFPE)
        return False;
    return VG_(am_is_valid_for_client)(action, sizeof(UWord), VKI_PROT_READ) && *(UWord *)action > (UWord)VKI_SIG_IGN;
}

void translate_before_system_call(UInt number, const UWord *arguments)
{
    if (number == __NR_rt_sigaction && !handles_faults && installs_fault_handler(arguments[0], arguments[1])) {
        handles_faults = True;
        translate_anew();
    }
}

void translate_after_system_call(UInt number, const UWord *arguments, SysRes result)
{
    if (sr_isError(result))
        return;
    /* The code of a file is about to be patched in place. */
    if (number == __NR_mprotect && (arguments[2] & VKI_PROT_WRITE) && (arguments[2] & VKI_PROT_EXEC))
        VG_(discard_translations)(arguments[0], VG_PGROUNDUP(arguments[1]), "papi");
    if (number != __NR_mmap || !(arguments[3] & VKI_MAP_SHARED))
        return;
    const NSegment *segment = VG_(am_find_nsegment)(sr_Res(result));
    if (!segment || segment->kind != SkFileC)
        return;
    File *file = file_of(segment);
    if (file->has_unchecked_code)
        translate_anew();
    file->is_shared = True;
    file->has_unchecked_code = False;
}

/* The core takes the code of any file for constant. */
static Bool may_change(Addr code)
{
    const NSegment *segment = VG_(am_find_nsegment)(code);
    if (!segment || segment->kind != SkFileC)
        return False;
    File *file = file_of(segment);
    file->has_unchecked_code |= !file->is_shared;
    return file->is_shared || segment->hasW;
}

/* The models must see even the loads that nothing uses, and an alarm leaves a block at any branch. */
static Bool is_stepwise(void)
{
    return watched || (enabled & MODELLED_COUNTERS);
}

static UInt needs_self_check(void *closure, VexRegisterUpdates *updates, const VexGuestExtents *extents)
{
    UInt checked = from_core.needs_self_check(closure, updates, extents);
    for (UInt i = 0; i < extents->n_used; i++)
        checked |= may_change(extents->base[i]) << i;
    if (is_stepwise() || handles_faults)
        *updates = VexRegUpdAllregsAtEachInsn;
    return checked;
}

/* Past a conditional branch, VEX would run instructions that the program does not. */
static Bool may_chase(void *closure, Addr target)
{
    return !last_was_conditional && !by_place && !is_stepwise() && from_core.chase_into_ok(closure, target);
}

VexTranslateResult __real_LibVEX_Translate(VexTranslateArgs *arguments);
VexTranslateResult __wrap_LibVEX_Translate(VexTranslateArgs *arguments);
VexTranslateResult __wrap_LibVEX_Translate(VexTranslateArgs *arguments)
{
    from_core = *arguments;
    arguments->needs_self_check = needs_self_check;
    arguments->chase_into_ok = may_chase;
    return __real_LibVEX_Translate(arguments);
}

/* VEX's front end for one instruction, which no installed header declares. */
typedef struct {
    UInt length;
    enum { BLOCK_ENDS = 0x10, BLOCK_GOES_ON } next;
    enum { NO_HINT = 0x20, VERBOSE } hint;
    IRJumpKind jump;
} Translated;
typedef Translated FrontEnd(IRSB *out, const UChar *base, Long delta, Addr address, VexArch arch, const VexArchInfo *info,
                            const VexAbiInfo *abi, VexEndness endness, Bool explains);

#define JOIN(prefix, name) prefix##name
#define LINKED(prefix, name) JOIN(prefix, name)
FrontEnd LINKED(__real_, FRONT_END), LINKED(__wrap_, FRONT_END);

Translated LINKED(__wrap_, FRONT_END)(IRSB *out, const UChar *base, Long delta, Addr address, VexArch arch,
                                      const VexArchInfo *info, const VexAbiInfo *abi, VexEndness endness, Bool explains)
{
    IRExpr *unanswered = identity_intercept(out, base + delta);
    Int first = out->stmts_used;
    Translated done = LINKED(__real_, FRONT_END)(out, base, delta, address, arch, info, abi, endness, explains);
    for (Int i = first; unanswered && i < out->stmts_used; i++)
        if (out->stmts[i]->tag == Ist_Dirty)
            out->stmts[i]->Ist.Dirty.details->guard = unanswered;
    if (done.next == BLOCK_GOES_ON && native_replace(out, first, address, done.length))
        done.hint = NO_HINT;
    last_was_conditional = done.length && is_conditional(decode(base + delta, done.length).flow);
    return done;
}
