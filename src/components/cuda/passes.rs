//! Whether events fit one pass. A second pass would need the program to run again.

use super::gpus::Gpus;
use super::metric::Metric;
use crate::abi::{PAPI_EMULPASS, PAPI_ENOMEM};
use crate::error::{Error, Result};
use crate::sys::nvidia::cupti::Config;

fn build<'a>(
    gpus: &'static Gpus,
    device: usize,
    metrics: impl IntoIterator<Item = &'a Metric>,
) -> Result<Config> {
    let names = metrics.into_iter().map(|metric| metric.full_name.clone());
    gpus.configure(device, names.collect())
}

/// The configuration for some events of one device, whose names are for the refusal.
pub fn configure(
    gpus: &'static Gpus,
    device: usize,
    metrics: &[Metric],
    names: &[String],
) -> Result<Config> {
    match build(gpus, device, metrics) {
        Ok(config) if config.passes <= 1 => Ok(config),
        Err(error) if error.code() == PAPI_ENOMEM => Err(error),
        _ => Err(explain(gpus, device, metrics, names)),
    }
}

/// The fewest events, up to `most`, that no longer fit.
fn first_misfit(most: usize, fits: impl Fn(usize) -> bool) -> usize {
    Vec::from_iter(0..most).partition_point(|&count| fits(count))
}

/// Names the first event that does not fit, and the earlier one that it clashes with.
fn explain(gpus: &'static Gpus, device: usize, metrics: &[Metric], names: &[String]) -> Error {
    let fit = |some: &[Metric], one: usize| {
        let config = build(gpus, device, some.iter().chain([&metrics[one]]));
        config.is_ok_and(|config| config.passes <= 1)
    };
    let culprit = first_misfit(metrics.len() - 1, |last| fit(&metrics[..last], last));
    let name = &names[culprit];
    let detail = match build(gpus, device, [&metrics[culprit]]) {
        Err(error) => {
            return Error::no_event(format!(
                "{name}: GPU {device} does not have this counter, though its chip may. {error}"
            ));
        }
        Ok(Config {
            passes: passes @ 2..,
            ..
        }) => {
            format!(
                "{name} needs {passes} passes over the program, and PAPI counts in one. Count the events that it is computed from."
            )
        }
        Ok(_) => {
            let partner = first_misfit(culprit.saturating_sub(1), |last| {
                fit(&metrics[..=last], culprit)
            });
            let others = match fit(&metrics[partner..=partner], culprit) {
                true => " and the events before that",
                false => "",
            };
            format!(
                "{name} cannot be counted in one pass with {}{others}. Count them in separate runs.",
                names[partner]
            )
        }
    };
    Error::new(PAPI_EMULPASS, detail)
}
