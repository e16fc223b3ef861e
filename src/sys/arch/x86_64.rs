//! x86_64.

use std::arch::asm;
use std::sync::atomic::{AtomicU64, Ordering, compiler_fence};

/// What `config1` needs for a counter to be readable from user space.
pub const USER_READ_CONFIG1: u64 = 0;

/// Reads a counter of constant rate, if the architecture has one that runs about as fast as its cores.
pub const TIME_STAMP: Option<fn() -> i64> = Some(|| {
    // SAFETY: every x86_64 processor has the instruction.
    unsafe { std::arch::x86_64::_rdtsc() as i64 }
});

/// Without [`TIME_STAMP`]: runs for a while, and returns how many cycles that took.
pub const CALIBRATION_LOOP: Option<fn() -> i64> = None;

/// EAX, EBX, ECX and EDX of a leaf and subleaf. In a virtual machine, each call traps to the hypervisor.
pub const CPUID: Option<fn(u32, u32) -> [u32; 4]> = Some(|leaf, subleaf| {
    let found = raw_cpuid::cpuid!(leaf, subleaf);
    [found.eax, found.ebx, found.ecx, found.edx]
});

/// A non-zero number that no other living thread has.
#[inline(always)]
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: the ELF TLS ABI keeps the thread pointer at fs:0.
    unsafe { asm!("mov {}, fs:0", out(reg) pointer, options(nostack, readonly, preserves_flags)) };
    pointer
}

/// A system call that leaves `errno` alone and adds no stack frame. A failure is `-errno`.
///
/// # Safety
/// The arguments must be valid for that call.
#[inline(always)]
pub unsafe fn syscall3(number: libc::c_long, first: usize, second: usize, third: usize) -> isize {
    let outcome;
    // SAFETY: the caller vouches for the arguments; the kernel clobbers only rcx and r11.
    unsafe {
        asm!("syscall", inlateout("rax") number as isize => outcome,
            in("rdi") first, in("rsi") second, in("rdx") third,
            lateout("rcx") _, lateout("r11") _, options(nostack));
    }
    outcome
}

/// The hardware counter that a perf page's `index` names, and `sequence`, which is changed if it names none.
///
/// # Safety
/// `index` must come from the page of an event that is mapped and counts this thread.
#[inline(always)]
pub unsafe fn read_counter(index: u32, sequence: u32) -> (u64, u32) {
    if index == 0 {
        return (0, !sequence);
    }
    let (low, high): (u32, u32);
    // SAFETY: the kernel permits rdpmc while such an event is mapped.
    unsafe {
        asm!("rdpmc", in("ecx") index.wrapping_sub(1), out("eax") low, out("edx") high, options(nostack, preserves_flags));
    }
    compiler_fence(Ordering::SeqCst);
    (u64::from(high) << 32 | u64::from(low), sequence)
}

/// Adds one, with acquire ordering, and returns the sum.
#[inline(always)]
pub fn increment(word: &AtomicU64) -> u64 {
    word.fetch_add(1, Ordering::Acquire).wrapping_add(1)
}

/// Subtracts one, with release ordering.
#[inline(always)]
pub fn decrement(word: &AtomicU64) {
    word.fetch_sub(1, Ordering::Release);
}

pub fn program_counter(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize
}
