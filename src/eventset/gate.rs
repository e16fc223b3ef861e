//! The gate of an event set: one word that admits many hot callers, or one cold one.
//!
//! To take a share is one atomic increment that never waits, so it can nest in a signal handler.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::sys::arch;

/// The slot holds a set, and nobody has it exclusively.
const OPEN: u64 = 1 << 63;
/// Somebody has the set exclusively, or is waiting for its shares to go.
const HELD: u64 = 1 << 62;
const SHARES: u64 = HELD - 1;

/// The atomic operations that the protocol needs, so that the model checker can supply its own.
pub trait Word {
    /// Acquires, and returns the sum.
    fn increment(&self) -> u64;
    /// Releases.
    fn decrement(&self);
    fn acquire(&self) -> u64;
    fn replace(&self, current: u64, new: u64) -> bool;
    /// Releases.
    fn toggle(&self, bits: u64);
}

macro_rules! portable_operations {
    () => {
        fn acquire(&self) -> u64 {
            self.load(Ordering::Acquire)
        }

        fn replace(&self, current: u64, new: u64) -> bool {
            self.compare_exchange(current, new, Ordering::Acquire, Ordering::Relaxed)
                .is_ok()
        }

        fn toggle(&self, bits: u64) {
            self.fetch_xor(bits, Ordering::Release);
        }
    };
}

impl Word for AtomicU64 {
    #[inline(always)]
    fn increment(&self) -> u64 {
        arch::increment(self)
    }

    #[inline(always)]
    fn decrement(&self) {
        arch::decrement(self);
    }

    portable_operations!();
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Vacant,
    Open,
    Held,
}

/// All zeroes is a vacant gate.
#[repr(transparent)]
pub struct Gate<W = AtomicU64>(W);

impl<W: Word> Gate<W> {
    #[inline(always)]
    pub fn try_share(&self) -> bool {
        let admitted = self.0.increment() & OPEN != 0;
        if !admitted {
            self.0.decrement();
        }
        admitted
    }

    #[inline(always)]
    pub fn unshare(&self) {
        self.0.decrement();
    }

    pub fn status(&self) -> Status {
        match self.0.acquire() & !SHARES {
            OPEN => Status::Open,
            HELD => Status::Held,
            _ => Status::Vacant,
        }
    }

    /// Stops admitting shares. Access is exclusive once [`Self::is_drained`].
    pub fn try_hold(&self) -> bool {
        let word = self.0.acquire();
        word & OPEN != 0 && self.0.replace(word, word ^ (OPEN | HELD))
    }

    pub fn is_drained(&self) -> bool {
        self.0.acquire() & SHARES == 0
    }

    /// From held to open.
    pub fn release(&self) {
        self.0.toggle(OPEN | HELD);
    }

    /// From held to vacant.
    pub fn vacate(&self) {
        self.0.toggle(HELD);
    }

    /// From vacant to open.
    pub fn occupy(&self) {
        self.0.toggle(OPEN);
    }
}

impl Gate {
    pub fn held() -> Self {
        Self(AtomicU64::new(HELD))
    }
}

#[cfg(test)]
mod tests {
    use loom::cell::UnsafeCell;
    use loom::sync::Arc;
    use loom::sync::atomic::AtomicU64;
    use loom::thread;

    use super::{Gate, Ordering, Word};

    impl Word for AtomicU64 {
        fn increment(&self) -> u64 {
            self.fetch_add(1, Ordering::Acquire) + 1
        }

        fn decrement(&self) {
            self.fetch_sub(1, Ordering::Release);
        }

        portable_operations!();
    }

    /// The model checker fails on any access to `contents` that races with a write.
    struct Slot {
        gate: Gate<AtomicU64>,
        contents: UnsafeCell<Option<u32>>,
    }

    #[allow(unsafe_code)]
    impl Slot {
        fn write(&self, contents: Option<u32>) {
            // SAFETY: exactly what the model checks.
            self.contents.with_mut(|place| unsafe { *place = contents });
        }

        fn shared_read(&self, nested: bool) {
            if self.gate.try_share() {
                if nested {
                    self.shared_read(false);
                }
                // SAFETY: exactly what the model checks.
                let contents = self.contents.with(|place| unsafe { *place });
                assert!(contents.is_some(), "a share was admitted to a vacant slot");
                self.gate.unshare();
            }
        }

        /// Gives up if shares remain, as a cold call does once its patience ends.
        fn exclusively(&self, destroy: bool) {
            if !self.gate.try_hold() {
                return;
            }
            if !self.gate.is_drained() {
                return self.gate.release();
            }
            if destroy {
                self.write(None);
                self.gate.vacate();
                self.write(Some(3));
                self.gate.occupy();
            } else {
                self.write(Some(2));
                self.gate.release();
            }
        }
    }

    fn check(first: fn(&Slot), second: fn(&Slot), third: fn(&Slot)) {
        let mut model = loom::model::Builder::new();
        model.preemption_bound = Some(3);
        model.check(move || {
            let slot = Arc::new(Slot {
                gate: Gate(AtomicU64::new(0)),
                contents: UnsafeCell::new(Some(1)),
            });
            slot.gate.occupy();
            let threads = [first, second].map(|role| {
                let slot = slot.clone();
                thread::spawn(move || role(&slot))
            });
            third(&slot);
            threads
                .into_iter()
                .for_each(|thread| thread.join().unwrap());
            assert_eq!(slot.gate.0.acquire(), super::OPEN);
        });
    }

    #[test]
    fn shares_never_overlap_a_change() {
        check(
            |slot| slot.shared_read(true),
            |slot| slot.shared_read(false),
            |slot| slot.exclusively(false),
        );
    }

    #[test]
    fn a_slot_is_destroyed_and_reused_under_a_reader_and_a_rival() {
        check(
            |slot| slot.shared_read(false),
            |slot| slot.exclusively(false),
            |slot| slot.exclusively(true),
        );
    }
}
