//! ppc64le. Its inline assembly needs Rust 1.95.

use std::arch::asm;

pub use super::plain::*;

/// Runs additions that each wait for the one before, and returns the cycles that they took: two each since POWER7.
pub const CALIBRATION_LOOP: Option<fn() -> i64> = Some(|| {
    const ROUNDS: i64 = 128;
    const ADDITIONS_PER_ROUND: i64 = 256;
    // SAFETY: the loop changes only the registers that it declares.
    unsafe {
        asm!(
            "2:",
            ".rept {count}",
            "add {sum}, {sum}, {step}",
            ".endr",
            "addic. {rounds}, {rounds}, -1",
            "bne 2b",
            count = const ADDITIONS_PER_ROUND,
            sum = inout(reg) 0u64 => _,
            step = in(reg) 1u64,
            rounds = inout(reg) ROUNDS => _,
            out("cr0") _, out("xer") _,
            options(nostack),
        );
    }
    2 * ROUNDS * ADDITIONS_PER_ROUND
});

/// A non-zero number that no other living thread has.
#[inline(always)]
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: the ELF ABI keeps the thread pointer in r13.
    unsafe { asm!("mr {}, 13", out(reg) pointer, options(nostack, nomem, preserves_flags)) };
    pointer
}

/// A system call that leaves `errno` alone and adds no stack frame. A failure is `-errno`.
///
/// # Safety
/// The arguments must be valid for that call.
#[inline(always)]
pub unsafe fn syscall3(number: libc::c_long, first: usize, second: usize, third: usize) -> isize {
    let outcome;
    // SAFETY: the caller vouches for the arguments; the kernel changes only the volatile registers. It marks a
    // failure in cr0, and gives a positive `errno`.
    unsafe {
        asm!("sc", "bns 2f", "neg 3, 3", "2:",
            inlateout("r0") number => _, inlateout("r3") first => outcome,
            inlateout("r4") second => _, inlateout("r5") third => _,
            lateout("r6") _, lateout("r7") _, lateout("r8") _, lateout("r9") _, lateout("r10") _,
            lateout("r11") _, lateout("r12") _, lateout("cr0") _, lateout("ctr") _, lateout("xer") _,
            options(nostack));
    }
    outcome
}

pub fn program_counter(context: &libc::ucontext_t) -> usize {
    const NEXT_INSTRUCTION: usize = 32;
    context.uc_mcontext.gp_regs[NEXT_INSTRUCTION] as usize
}
