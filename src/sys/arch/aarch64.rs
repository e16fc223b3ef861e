//! aarch64.

use std::arch::asm;
use std::sync::atomic::AtomicU64;

use perf_event_open_sys::bindings::perf_event_mmap_page;

/// Whether [`read_counter`] can succeed.
pub const READS_COUNTERS: bool = true;

/// What `config1` needs for a counter to be readable from user space.
pub const USER_READ_CONFIG1: u64 = 1 << 1;

/// Arm's own timer runs far slower than its cores.
pub const TIME_STAMP: Option<fn() -> i64> = None;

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
            "subs {rounds}, {rounds}, #1",
            "b.ne 2b",
            count = const ADDITIONS_PER_ROUND,
            sum = inout(reg) 0u64 => _,
            step = in(reg) 1u64,
            rounds = inout(reg) ROUNDS => _,
            options(nostack),
        );
    }
    ROUNDS * ADDITIONS_PER_ROUND
});

/// Only x86 has the instruction.
pub const CPUID: Option<fn(u32, u32) -> [u32; 4]> = None;

/// A non-zero number that no other living thread has.
#[inline(always)]
pub fn thread_pointer() -> usize {
    let pointer;
    // SAFETY: user space may always read this register.
    unsafe {
        asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nostack, nomem, preserves_flags))
    };
    pointer
}

/// A system call that leaves `errno` alone and adds no stack frame. A failure is `-errno`.
///
/// # Safety
/// The arguments must be valid for that call.
#[inline(always)]
pub unsafe fn syscall3(number: libc::c_long, first: usize, second: usize, third: usize) -> isize {
    let outcome;
    // SAFETY: the caller vouches for the arguments; the kernel changes only x0.
    unsafe {
        asm!("svc 0", in("x8") number, inlateout("x0") first => outcome,
            in("x1") second, in("x2") third, options(nostack, preserves_flags));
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
    // SAFETY: the page is mapped. The kernel changes it only while this thread is interrupted, so volatile reads need
    // no further barrier.
    unsafe {
        let sequence = (&raw const (*page).lock).read_volatile();
        let index = (&raw const (*page).index).read_volatile();
        let offset = (&raw const (*page).offset).read_volatile();
        let (hardware, sequence) = read_register(index, sequence);
        let unused_bits = u32::from((*page).pmc_width).wrapping_neg();
        let signed = (hardware as i64)
            .wrapping_shl(unused_bits)
            .wrapping_shr(unused_bits);
        let mut count = offset.wrapping_add(signed);
        // The compiler's choice of a branch would cost one instruction more.
        asm!("cmp {now:w}, {sequence:w}", "csinv {count}, {count}, xzr, eq",
            now = in(reg) (&raw const (*page).lock).read_volatile(), sequence = in(reg) sequence,
            count = inout(reg) count, options(nostack, nomem, pure));
        count
    }
}

/// The hardware counter that a perf page's `index` names, and `sequence`, which is changed if it names none. One
/// comparison then finds both that and a change of the page.
///
/// # Safety
/// `index` must come from the page of an event that counts this thread.
#[inline(always)]
unsafe fn read_register(index: u32, mut sequence: u32) -> (u64, u32) {
    let value;
    // SAFETY: the kernel permits the read while such an event is scheduled, and the table has an entry for each
    // value of the index's low byte. The register is part of the instruction, hence the table: selecting it through
    // PMSELR_EL0 would race with a signal handler that reads too.
    unsafe {
        asm!(
            "adr {value}, 2f",
            "add {value}, {value}, {index:w}, uxtb #3",
            "br {value}",
            "2:",
            "mvn {sequence:w}, {sequence:w}",
            "b 3f",
            ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30",
            "mrs {value}, pmevcntr\\n\\()_el0",
            "b 3f",
            ".endr",
            "mrs {value}, pmccntr_el0",
            "b 3f",
            ".rept 2 * (256 - 33)",
            "b 2b",
            ".endr",
            "3:",
            index = in(reg) index, sequence = inout(reg) sequence, value = out(reg) value,
            options(nostack, preserves_flags),
        );
    }
    (value, sequence)
}

/// Adds one, with acquire ordering, and returns the sum.
///
/// `fetch_add` calls a helper that tests for LSE first, which would add twelve instructions to every read.
#[inline(always)]
pub fn increment(word: &AtomicU64) -> u64 {
    let sum;
    // SAFETY: an exclusive load and store on an atomic word.
    unsafe {
        asm!("2: ldaxr {sum}, [{word}]", "add {sum}, {sum}, #1", "stxr {failed:w}, {sum}, [{word}]", "cbnz {failed:w}, 2b",
            word = in(reg) word.as_ptr(), sum = out(reg) sum, failed = out(reg) _, options(nostack, preserves_flags));
    }
    sum
}

/// Subtracts one, with release ordering.
#[inline(always)]
pub fn decrement(word: &AtomicU64) {
    // SAFETY: an exclusive load and store on an atomic word.
    unsafe {
        asm!("2: ldxr {rest}, [{word}]", "sub {rest}, {rest}, #1", "stlxr {failed:w}, {rest}, [{word}]", "cbnz {failed:w}, 2b",
            word = in(reg) word.as_ptr(), rest = out(reg) _, failed = out(reg) _, options(nostack, preserves_flags));
    }
}

pub fn program_counter(context: &libc::ucontext_t) -> usize {
    context.uc_mcontext.pc as usize
}

/// Only the kernel may read the register that tells the number of counters.
pub fn hardware_counters() -> Option<usize> {
    None
}

/// Makes a client request, which is its number and five arguments. Gives 0 outside Valgrind.
///
/// # Safety
/// The arguments must be valid for the request.
pub unsafe fn valgrind_request(request: &[usize; 6]) -> usize {
    let answer;
    // SAFETY: this is Valgrind's marker for a request. The rotations add up to two whole turns.
    unsafe {
        asm!("ror x12, x12, #3", "ror x12, x12, #13", "ror x12, x12, #51", "ror x12, x12, #61", "orr x10, x10, x10",
            in("x4") request.as_ptr(), inlateout("x3") 0usize => answer, options(nostack));
    }
    answer
}
