//! `papi_clockres`.

use std::io::Write;
use std::process::ExitCode;

use super::c_calls::{
    PAPI_get_real_cyc, PAPI_get_real_usec, PAPI_get_virt_cyc, PAPI_get_virt_usec,
};
use super::samples::{self, Samples};
use super::{Outcome, rule};

/// Measure the latency and the resolution of the timers
///
/// Each timer's last line gives, in its own unit, the mean time of a call and then the mean step between distinct
/// readings. With "<", every reading differed, so the resolution is finer than that. With ">", none did.
#[derive(clap::Args)]
pub struct Args {
    /// The number of calls of each timer
    #[arg(short = 't', value_name = "COUNT", default_value_t = 1_000_000, value_parser = samples::count_parser())]
    calls: u32,
}

pub fn run(args: Args, out: &mut dyn Write) -> Outcome {
    let timers: [(&str, extern "C" fn() -> i64); 4] = [
        ("PAPI_get_real_cyc", PAPI_get_real_cyc),
        ("PAPI_get_real_usec", PAPI_get_real_usec),
        ("PAPI_get_virt_cyc", PAPI_get_virt_cyc),
        ("PAPI_get_virt_usec", PAPI_get_virt_usec),
    ];
    writeln!(
        out,
        "Printing Clock latency and resolution.\n{}",
        rule('-', 47)
    )?;
    for (name, timer) in timers {
        let mut readings = vec![timer(); args.calls as usize + 1];
        readings.fill_with(|| timer());
        let steps = Samples::new(readings.windows(2).map(|pair| pair[1] - pair[0]).collect());
        let (min, max, mean) = (steps.min(), steps.max(), steps.mean());
        anyhow::ensure!(min >= 0, "{name} went back by {}", -min);
        writeln!(out, "{name}: min {min}.000  max {max}.000 ")?;
        writeln!(
            out,
            "{:19}average {mean:.3} std {:.3}",
            "",
            steps.deviation()
        )?;
        let (bound, resolution) = match steps.count_above(0.0) {
            0 => ('>', 0.0),
            changes if changes == steps.count() => ('<', mean),
            changes => (' ', mean * steps.count() as f64 / changes as f64),
        };
        writeln!(out, "{name} : {mean:7.3}   {bound}{resolution:7.3}")?;
        out.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}
