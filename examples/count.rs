//! Counts what summing an array costs. Run it with: cargo run --example count

use std::hint::black_box;

use papi::EventSet;

const ELEMENTS: u64 = 4_000_000;

fn fill_and_sum() -> u64 {
    let array: Vec<u64> = (0..ELEMENTS).collect();
    black_box(array).iter().sum()
}

fn main() -> papi::Result<()> {
    let mut set = EventSet::new(["PAPI_TOT_INS", "PAPI_TOT_CYC"]).or_else(|reason| {
        println!("Counting software events instead: {reason}");
        EventSet::new(["perf::TASK-CLOCK", "perf::PAGE-FAULTS"])
    })?;

    let (sum, counts) = set.measure(fill_and_sum)?;

    println!("Summing {ELEMENTS} numbers to {sum} took:");
    for count in counts {
        println!(
            "  {:<18} {:>12}  {}",
            count.event, count.value, count.source
        );
    }
    Ok(())
}
