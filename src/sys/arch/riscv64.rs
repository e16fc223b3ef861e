//! riscv64.

use std::arch::asm;

pub use super::plain::*;

/// Runs additions that each wait for the one before, and returns their number, which is the cycles that they took.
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
            "addi {rounds}, {rounds}, -1",
            "bnez {rounds}, 2b",
            count = const ADDITIONS_PER_ROUND,
            sum = inout(reg) 0u64 => _,
            step = in(reg) 1u64,
            rounds = inout(reg) ROUNDS => _,
            options(nostack),
        );
    }
    ROUNDS * ADDITIONS_PER_ROUND
});

/// A non-zero number that no other living thread has.
#[inline(always)]
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: the ELF ABI keeps the thread pointer in tp.
    unsafe { asm!("mv {}, tp", out(reg) pointer, options(nostack, nomem, preserves_flags)) };
    pointer
}

/// A system call that leaves `errno` alone and adds no stack frame. A failure is `-errno`.
///
/// # Safety
/// The arguments must be valid for that call.
#[inline(always)]
pub unsafe fn syscall3(number: libc::c_long, first: usize, second: usize, third: usize) -> isize {
    let outcome;
    // SAFETY: the caller vouches for the arguments; the kernel changes only a0.
    unsafe {
        asm!("ecall", in("a7") number, inlateout("a0") first => outcome,
            in("a1") second, in("a2") third, options(nostack, preserves_flags));
    }
    outcome
}

pub fn program_counter(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.__gregs[0] as usize
}
