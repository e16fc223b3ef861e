//! The loops that reach a machine's limits. They are assembly, so that no compiler or build profile changes them.

use serde::Serialize;

/// A stream's length is a multiple of this many bytes.
const BLOCK: usize = 512;

/// How a loop uses memory. Each writes only lines that it has read, so its traffic is the same at every level.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    /// Reads `a`.
    Load,
    /// Reads `a` and writes it back.
    Update,
    /// `a += s * b`.
    Daxpy,
}

/// Vector instructions that this CPU has.
#[derive(Clone, Copy)]
pub struct Vectors {
    pub name: &'static str,
    bytes: u32,
    /// The operations of one round of [`Self::compute`], for each lane.
    operations: u32,
    /// Takes whether it is in single precision, and the rounds.
    arithmetic: unsafe fn(bool, u64),
    /// Takes `a`, its length, and the rounds. `b` follows `a`.
    stream: unsafe fn(Access, *mut u8, usize, u64),
}

impl Access {
    pub const ALL: [Self; 3] = [Self::Load, Self::Update, Self::Daxpy];
}

impl Vectors {
    /// Gives the number of floating-point operations.
    pub fn compute(self, is_single: bool, rounds: u64) -> f64 {
        // SAFETY: `widest` found the instructions, and there is at least one round.
        unsafe { (self.arithmetic)(is_single, rounds.max(1)) };
        rounds.max(1) as f64
            * f64::from(self.operations * self.bytes / if is_single { 4 } else { 8 })
    }

    /// Gives the number of bytes that were loaded and stored.
    pub fn sweep(self, access: Access, data: &mut [u8], rounds: u64) -> f64 {
        let start = data.as_ptr().align_offset(BLOCK).min(data.len());
        let data = &mut data[start..];
        let (streams, transfers) = match access {
            Access::Load => (1, 1),
            Access::Update => (1, 2),
            Access::Daxpy => (2, 3),
        };
        let length = data.len() / streams / BLOCK * BLOCK;
        if length > 0 {
            // SAFETY: `widest` found the instructions. `data` is aligned, and holds each stream in whole blocks.
            unsafe { (self.stream)(access, data.as_mut_ptr(), length, rounds.max(1)) };
        }
        rounds.max(1) as f64 * (transfers * length) as f64
    }
}

#[cfg(target_arch = "x86_64")]
pub fn widest() -> Option<Vectors> {
    /// Runs `$line` for each of eight registers `\n` at the offset `\n * $bytes`, over the whole stream.
    macro_rules! sweep {
        ($bytes:literal, $clear:literal, $end:literal, $a:ident, $length:ident, $rounds:ident, $($line:expr),+) => {
            std::arch::asm!(
                $clear, "2: mov rax, rdi", ".p2align 5", "3:",
                ".irp n, 0,1,2,3,4,5,6,7", $($line,)+ ".endr",
                concat!("add rax, 8 * ", $bytes), "cmp rax, r8", "jb 3b",
                "dec rdx", "jnz 2b", $end,
                in("rdi") $a, in("rsi") $length, in("r8") $a.add($length), in("rdx") $rounds, clobber_abi("C"),
            )
        };
    }
    /// Fourteen independent chains hide the units' latency: seven of each line.
    macro_rules! chains {
        ($clear:literal, $end:literal, $rounds:ident, $first:expr, $second:expr) => {
            std::arch::asm!(
                $clear, ".p2align 5", "2:",
                ".irp n, 0,1,2,3,4,5,6", $first, ".endr", ".irp n, 7,8,9,10,11,12,13", $second, ".endr",
                "dec rdx", "jnz 2b", $end,
                in("rdx") $rounds, clobber_abi("C"),
            )
        };
    }
    /// `$first` and `$second` are instructions without their types, and `$sources` their other operands.
    macro_rules! vectors {
        ($name:literal, $r:literal, $bytes:literal, $operations:literal, $v:literal, $clear:literal, $end:literal,
         $first:literal, $second:literal, $sources:literal, $($axpy:literal),+) => {{
            unsafe fn arithmetic(is_single: bool, rounds: u64) {
                // SAFETY: it changes only the registers that a call may.
                unsafe {
                    match is_single {
                        true => chains!($clear, $end, rounds,
                            concat!($first, "ps ", $r, "\\n, ", $sources), concat!($second, "ps ", $r, "\\n, ", $sources)),
                        false => chains!($clear, $end, rounds,
                            concat!($first, "pd ", $r, "\\n, ", $sources), concat!($second, "pd ", $r, "\\n, ", $sources)),
                    }
                }
            }
            unsafe fn stream(access: Access, a: *mut u8, length: usize, rounds: u64) {
                // SAFETY: it stays within the streams that the caller provides.
                unsafe {
                    match access {
                        Access::Load => sweep!($bytes, $clear, $end, a, length, rounds,
                            concat!($v, "movapd ", $r, "\\n, [rax + \\n * ", $bytes, "]")),
                        Access::Update => sweep!($bytes, $clear, $end, a, length, rounds,
                            concat!($v, "movapd ", $r, "\\n, [rax + \\n * ", $bytes, "]"),
                            concat!($v, "movapd [rax + \\n * ", $bytes, "], ", $r, "\\n")),
                        Access::Daxpy => sweep!($bytes, $clear, $end, a, length, rounds,
                            concat!($v, "movapd ", $r, "\\n, [rax + rsi + \\n * ", $bytes, "]"),
                            $(concat!($axpy),)+
                            concat!($v, "movapd [rax + \\n * ", $bytes, "], ", $r, "\\n")),
                    }
                }
            }
            Vectors { name: $name, bytes: $bytes, operations: $operations, arithmetic, stream }
        }};
    }
    Some(if is_x86_feature_detected!("avx512f") {
        vectors!(
            "AVX-512",
            "zmm",
            64,
            28,
            "v",
            "vzeroall",
            "vzeroupper",
            "vfmadd231",
            "vfmadd231",
            "zmm14, zmm15",
            "vfmadd213pd zmm\\n, zmm15, [rax + \\n * 64]"
        )
    } else if is_x86_feature_detected!("fma") {
        vectors!(
            "AVX with FMA",
            "ymm",
            32,
            28,
            "v",
            "vzeroall",
            "vzeroupper",
            "vfmadd231",
            "vfmadd231",
            "ymm14, ymm15",
            "vfmadd213pd ymm\\n, ymm15, [rax + \\n * 32]"
        )
    } else if is_x86_feature_detected!("avx") {
        vectors!(
            "AVX",
            "ymm",
            32,
            14,
            "v",
            "vzeroall",
            "vzeroupper",
            "vadd",
            "vmul",
            "ymm14, ymm15",
            "vmulpd ymm\\n, ymm\\n, ymm15",
            "vaddpd ymm\\n, ymm\\n, [rax + \\n * 32]"
        )
    } else {
        vectors!(
            "SSE2",
            "xmm",
            16,
            14,
            "",
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\nxorps xmm\\n, xmm\\n\n.endr",
            "",
            "add",
            "mul",
            "xmm15",
            "mulpd xmm\\n, xmm15",
            "addpd xmm\\n, [rax + \\n * 16]"
        )
    })
}

#[cfg(target_arch = "aarch64")]
pub fn widest() -> Option<Vectors> {
    /// Runs `$line` at each offset `\at`, over the whole stream.
    macro_rules! sweep {
        ($a:ident, $length:ident, $rounds:ident, $($line:literal),+) => {
            std::arch::asm!(
                "movi v31.2d, 0", "2: mov x3, x0", "add x4, x0, x1", "3:",
                ".irp at, 0,32,64,96,128,160,192,224", $($line,)+ ".endr",
                "add x3, x3, 256", "add x4, x4, 256", "cmp x3, x5", "b.lo 3b",
                "subs x2, x2, 1", "b.ne 2b",
                in("x0") $a, in("x1") $length, in("x2") $rounds, in("x5") $a.add($length), clobber_abi("C"),
            )
        };
    }
    /// Twenty-two independent chains, in the registers that a call may change.
    macro_rules! chains {
        ($rounds:ident, $line:literal) => {
            std::arch::asm!(
                ".irp n, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31", "movi v\\n\\().2d, 0", ".endr",
                "2:", ".irp n, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29", $line, ".endr",
                "subs x2, x2, 1", "b.ne 2b",
                in("x2") $rounds, clobber_abi("C"),
            )
        };
    }
    unsafe fn arithmetic(is_single: bool, rounds: u64) {
        // SAFETY: it changes only the registers that a call may.
        unsafe {
            match is_single {
                true => chains!(rounds, "fmla v\\n\\().4s, v30.4s, v31.4s"),
                false => chains!(rounds, "fmla v\\n\\().2d, v30.2d, v31.2d"),
            }
        }
    }
    unsafe fn stream(access: Access, a: *mut u8, length: usize, rounds: u64) {
        // SAFETY: it stays within the streams that the caller provides.
        unsafe {
            match access {
                Access::Load => sweep!(a, length, rounds, "ldp q0, q1, [x3, \\at]"),
                Access::Update => sweep!(
                    a,
                    length,
                    rounds,
                    "ldp q0, q1, [x3, \\at]",
                    "stp q0, q1, [x3, \\at]"
                ),
                Access::Daxpy => sweep!(
                    a,
                    length,
                    rounds,
                    "ldp q0, q1, [x3, \\at]",
                    "ldp q2, q3, [x4, \\at]",
                    "fmla v0.2d, v2.2d, v31.2d",
                    "fmla v1.2d, v3.2d, v31.2d",
                    "stp q0, q1, [x3, \\at]"
                ),
            }
        }
    }
    Some(Vectors {
        name: "NEON",
        bytes: 16,
        operations: 44,
        arithmetic,
        stream,
    })
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn widest() -> Option<Vectors> {
    None
}
