//! x86_64.

use std::arch::asm;
use std::mem::offset_of;
use std::sync::atomic::{AtomicU64, Ordering};

use perf_event_open_sys::bindings::perf_event_mmap_page;

/// Whether [`read_counter`] can succeed.
pub const READS_COUNTERS: bool = true;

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

/// The count of a mapped event, by the sequence lock of `perf_event_open(2)`. It is -1 if the event is not on a counter,
/// or the kernel interrupted the read.
///
/// The kernel starts a counter below zero, so its value is signed, with the page's `pmc_width` bits.
///
/// # Safety
/// The page must be mapped, and its event must count this thread.
#[inline(always)]
pub unsafe fn read_counter(page: *const perf_event_mmap_page) -> i64 {
    let count;
    // SAFETY: the kernel permits rdpmc while such an event is mapped.
    unsafe {
        asm!(
            "mov {sequence:e}, [{page} + {lock}]",
        "mov ecx, [{page} + {index}]",
            "sub ecx, 1",
            "jb 2f",
            "rdpmc",
            "shl rdx, 32",
            "or rax, rdx",
            "movzx ecx, word ptr [{page} + {width}]",
            "neg ecx",
            "shl rax, cl",
            "sar rax, cl",
            "add rax, [{page} + {offset}]",
            "cmp {sequence:e}, [{page} + {lock}]",
            "je 3f",
            "2: mov rax, -1",
            "3:",
            page = in(reg) page,  sequence = out(reg) _,
            lock = const offset_of!(perf_event_mmap_page, lock),
            width = const offset_of!(perf_event_mmap_page, pmc_width),
            index = const offset_of!(perf_event_mmap_page, index),
            offset = const offset_of!(perf_event_mmap_page, offset),
            out("rax") count, out("rcx") _, out("rdx") _, options(nostack),
        );
    }
    count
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

/// The general counters of a hardware thread, and its fixed ones for instructions and both kinds of cycles.
pub fn hardware_counters() -> Option<usize> {
    use raw_cpuid::cpuid;
    const AMD_CORE_COUNTERS: u32 = 1 << 23;
    const AMD_PERFMON_V2: u32 = 0x8000_0022;
    let count = match &cpuid!(0).ebx.to_le_bytes() {
        b"Genu" => {
            let leaf = cpuid!(0xa);
            (leaf.eax & 0xff >= 2).then(|| (leaf.eax >> 8 & 0xff) + (leaf.edx & 0x1f).min(3))?
        }
        b"Auth" | b"Hygo" => {
            match (cpuid!(0x8000_0000u32).eax >= AMD_PERFMON_V2).then(|| cpuid!(AMD_PERFMON_V2)) {
                Some(leaf) if leaf.eax & 1 != 0 => leaf.ebx & 0xf,
                _ if cpuid!(0x8000_0001u32).ecx & AMD_CORE_COUNTERS != 0 => 6,
                _ => 4,
            }
        }
        _ => return None,
    };
    Some(count as usize)
}

/// Makes a client request, which is its number and five arguments. Gives 0 outside Valgrind.
///
/// # Safety
/// The arguments must be valid for the request.
pub unsafe fn valgrind_request(request: &[usize; 6]) -> usize {
    let answer;
    // SAFETY: this is Valgrind's marker for a request. The rotations add up to two whole turns.
    unsafe {
        asm!("rol rdi, 3", "rol rdi, 13", "rol rdi, 61", "rol rdi, 51", "xchg rbx, rbx",
            in("rax") request.as_ptr(), inlateout("rdx") 0usize => answer, out("rdi") _, options(nostack));
    }
    answer
}
