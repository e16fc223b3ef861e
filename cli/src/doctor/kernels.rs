//! Loops of known instructions, to test counters with. They are assembly, so that no compiler can change them.

use std::arch::asm;
use std::num::NonZeroU64;

/// The instructions of a round that only steer the loop: a subtraction and a taken conditional branch.
pub const LOOP_INSTRUCTIONS: u32 = 2;

/// Floating-point loops work on registers that hold zero, so they meet no slow values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// Four additions and three multiplications.
    AddMultiply,
    /// Two divisions.
    Divide,
    /// Two square roots.
    SquareRoot,
    /// Three fused multiply-adds.
    Fused,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// A comparison, then two taken conditional branches, five that are not taken and one unconditional.
    Branches,
    /// Five loads and three stores, to different addresses.
    Memory,
    /// 32 integer additions, each of which needs the one before.
    Chain,
    /// A branch on a pseudo-random bit.
    CoinToss,
    /// `lanes` numbers of `bits` bits in each instruction.
    Float {
        arithmetic: Arithmetic,
        bits: u32,
        lanes: u32,
    },
}

/// Confines the calling thread to those of `cpus` that it may use.
pub fn bind_to(cpus: &[u32]) -> std::io::Result<()> {
    let mut mask = vec![0u64; cpus.iter().max().map_or(0, |&last| last as usize / 64) + 1];
    for &cpu in cpus {
        mask[cpu as usize / 64] |= 1 << (cpu % 64);
    }
    // SAFETY: the size is that of `mask`, which the kernel only reads.
    match unsafe { libc::sched_setaffinity(0, size_of_val(&mask[..]), mask.as_ptr().cast()) } {
        0 => Ok(()),
        _ => Err(std::io::Error::last_os_error()),
    }
}

/// Runs the lines `rounds` times, after the lines in brackets. The second argument register points to 128 bytes.
macro_rules! repeat {
    ($rounds:expr, [$($setup:expr),*], $($line:expr),+) => {{
        let mut data = [0u64; 16];
        // SAFETY: the lines touch only `data`, the named registers and those that a call may change, and `run` has
        // checked that the processor has their instructions.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            asm!($($setup,)* ".p2align 6", "2:", $($line,)+ "sub rdi, 1", "jnz 2b",
                inout("rdi") $rounds.get() => _, in("rsi") data.as_mut_ptr(), clobber_abi("C"), options(nostack));
            #[cfg(target_arch = "aarch64")]
            asm!($($setup,)* ".p2align 6", "2:", $($line,)+ "subs x0, x0, 1", "b.ne 2b",
                inout("x0") $rounds.get() => _, in("x1") data.as_mut_ptr(), clobber_abi("C"), options(nostack));
            #[cfg(target_arch = "powerpc64")]
            asm!($($setup,)* ".p2align 6", "2:", $($line,)+ "addic. 3, 3, -1", "bne 2b",
                inout("r3") $rounds.get() => _, in("r4") data.as_mut_ptr(), clobber_abi("C"), options(nostack));
            #[cfg(target_arch = "riscv64")]
            asm!($($setup,)* ".p2align 6", "2:", $($line,)+ "addi a0, a0, -1", "bnez a0, 2b",
                inout("a0") $rounds.get() => _, in("a1") data.as_mut_ptr(), clobber_abi("C"), options(nostack));
        }
    }};
}

macro_rules! times {
    ($count:literal, $($piece:expr),+) => {
        concat!(".rept ", $count, "\n", $($piece,)+ "\n.endr")
    };
}

impl Kernel {
    /// Returns false, having done nothing, if this processor cannot run the kernel.
    #[cfg(target_arch = "x86_64")]
    #[inline(never)]
    #[rustfmt::skip]
    pub fn run(self, rounds: NonZeroU64) -> bool {
        use Arithmetic::*;
        macro_rules! sse {
            ($($line:expr),+) => {
                repeat!(rounds, ["xorps xmm0, xmm0", "xorps xmm1, xmm1", "xorps xmm2, xmm2"], $($line),+)
            };
        }
        macro_rules! sse_mix {
            ($kind:literal) => { sse!(times!(4, "add", $kind, " xmm0, xmm2"), times!(3, "mul", $kind, " xmm1, xmm2")) };
        }
        macro_rules! avx {
            ($($line:expr),+) => {{
                repeat!(rounds, ["vzeroall"], $($line),+);
                repeat!(NonZeroU64::MIN, [], "vzeroupper")
            }};
        }
        macro_rules! avx_mix {
            ($kind:literal, $r:literal) => {
                avx!(times!(4, "vadd", $kind, " ", $r, "0, ", $r, "0, ", $r, "2"),
                    times!(3, "vmul", $kind, " ", $r, "1, ", $r, "1, ", $r, "2"))
            };
        }
        let (avx, fma) = (is_x86_feature_detected!("avx"), is_x86_feature_detected!("fma"));
        let avx512 = is_x86_feature_detected!("avx512f");
        match self {
            Self::Branches => repeat!(rounds, [], "test rdi, rdi",
                times!(2, "jnz 3f\nud2\n3:"), times!(5, "jz 4f"), "jmp 5f", "4: ud2", "5:"),
            Self::Memory => repeat!(rounds, [],
                "mov rax, [rsi]", "mov rcx, [rsi + 8]", "mov rdx, [rsi + 16]", "mov r8, [rsi + 24]", "mov r9, [rsi + 32]",
                "mov [rsi + 64], rdi", "mov [rsi + 80], rdi", "mov [rsi + 96], rdi"),
            Self::Chain => repeat!(rounds, ["mov rax, [rsi]"], times!(32, "add rax, rax")),
            // The top bit of a linear congruential generator.
            Self::CoinToss => repeat!(rounds, ["mov rcx, 6364136223846793005", "mov rax, rdi"],
                "imul rax, rcx", "add rax, 1", "js 3f", "nop", "3:"),
            Self::Float { arithmetic, bits, lanes } => match (arithmetic, bits, lanes) {
                (AddMultiply, 32, 1) => sse_mix!("ss"),
                (AddMultiply, 64, 1) => sse_mix!("sd"),
                (AddMultiply, 32, 4) => sse_mix!("ps"),
                (AddMultiply, 64, 2) => sse_mix!("pd"),
                (AddMultiply, 32, 8) if avx => avx_mix!("ps", "ymm"),
                (AddMultiply, 64, 4) if avx => avx_mix!("pd", "ymm"),
                (AddMultiply, 32, 16) if avx512 => avx_mix!("ps", "zmm"),
                (AddMultiply, 64, 8) if avx512 => avx_mix!("pd", "zmm"),
                (Divide, 64, 1) => repeat!(rounds, ["xorps xmm0, xmm0", "cvtsi2sd xmm1, rdi"], times!(2, "divsd xmm0, xmm1")),
                (SquareRoot, 64, 1) => sse!(times!(2, "sqrtsd xmm0, xmm1")),
                (Fused, 64, 1) if fma => avx!(times!(3, "vfmadd231sd xmm0, xmm1, xmm2")),
                (Fused, 32, 4) if fma => avx!(times!(3, "vfmadd231ps xmm0, xmm1, xmm2")),
                _ => return false,
            },
        }
        true
    }

    /// Returns false, having done nothing, if this processor cannot run the kernel.
    #[cfg(target_arch = "aarch64")]
    #[inline(never)]
    #[rustfmt::skip]
    pub fn run(self, rounds: NonZeroU64) -> bool {
        use Arithmetic::*;
        macro_rules! neon {
            ($($line:expr),+) => { repeat!(rounds, ["movi v0.2d, 0", "movi v1.2d, 0", "movi v2.2d, 0"], $($line),+) };
        }
        macro_rules! mix {
            ($a:literal, $b:literal, $c:literal) => {
                neon!(times!(4, "fadd ", $a, ", ", $a, ", ", $c), times!(3, "fmul ", $b, ", ", $b, ", ", $c))
            };
        }
        match self {
            Self::Branches => repeat!(rounds, [], "cmp x0, 0",
                times!(2, "b.ne 3f\nudf 0\n3:"), times!(5, "b.eq 4f"), "b 5f", "4: udf 0", "5:"),
            // Neighbouring addresses could be merged into one operation.
            Self::Memory => repeat!(rounds, [],
                "ldr x2, [x1]", "ldr x3, [x1, 16]", "ldr x4, [x1, 32]", "ldr x5, [x1, 48]", "ldr x6, [x1, 64]",
                "str x0, [x1, 80]", "str x0, [x1, 96]", "str x0, [x1, 112]"),
            Self::Chain => repeat!(rounds, ["ldr x2, [x1]"], times!(32, "add x2, x2, x2")),
            // The top bit of a linear congruential generator.
            Self::CoinToss => repeat!(rounds, ["mov x3, 0x7f2d", "movk x3, 0x4c95, lsl 16", "movk x3, 0xf42d, lsl 32",
                    "movk x3, 0x5851, lsl 48", "mov x2, x0"],
                "mul x2, x2, x3", "adds x2, x2, 1", "b.mi 3f", "nop", "3:"),
            Self::Float { arithmetic, bits, lanes } => match (arithmetic, bits, lanes) {
                (AddMultiply, 32, 1) => mix!("s0", "s1", "s2"),
                (AddMultiply, 64, 1) => mix!("d0", "d1", "d2"),
                (AddMultiply, 32, 4) => mix!("v0.4s", "v1.4s", "v2.4s"),
                (AddMultiply, 64, 2) => mix!("v0.2d", "v1.2d", "v2.2d"),
                (Divide, 64, 1) => repeat!(rounds, ["movi v0.2d, 0", "fmov d1, 3.0"], times!(2, "fdiv d0, d0, d1")),
                (SquareRoot, 64, 1) => neon!(times!(2, "fsqrt d0, d1")),
                (Fused, 64, 1) => neon!(times!(3, "fmadd d0, d1, d2, d0")),
                (Fused, 32, 4) => neon!(times!(3, "fmla v0.4s, v1.4s, v2.4s")),
                _ => return false,
            },
        }
        true
    }

    /// Returns false, having done nothing, for the kernels of presets that only a vendor's table could define.
    #[cfg(target_arch = "powerpc64")]
    #[inline(never)]
    #[rustfmt::skip]
    pub fn run(self, rounds: NonZeroU64) -> bool {
        match self {
            Self::Branches => repeat!(rounds, [], "cmpdi 3, 0",
                times!(2, "bne 3f\ntrap\n3:"), times!(5, "beq 4f"), "b 5f", "4: trap", "5:"),
            _ => return false,
        }
        true
    }

    /// Returns false, having done nothing, for the kernels of presets that only a vendor's table could define.
    #[cfg(target_arch = "riscv64")]
    #[inline(never)]
    #[rustfmt::skip]
    pub fn run(self, rounds: NonZeroU64) -> bool {
        match self {
            Self::Branches => repeat!(rounds, [], "snez a2, a0",
                times!(2, "bnez a2, 3f\nunimp\n3:"), times!(5, "beqz a2, 4f"), "j 5f", "4: unimp", "5:"),
            Self::Chain => repeat!(rounds, ["ld a2, 0(a1)"], times!(32, "add a2, a2, a2")),
            _ => return false,
        }
        true
    }
}
