//! `papi groups`: the metric groups, and their files.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use papi::{Metric, MetricGroup};

use crate::output;
use crate::utilities::Suggest;

/// List the metric groups, or show what one computes on this machine
#[derive(clap::Args)]
pub struct Args {
    /// A group's name, or a .txt file
    #[arg(value_parser = Suggest::GROUPS, hide_possible_values = true)]
    group: Option<String>,
    /// Print the group's file, to read it or to start your own from it
    #[arg(long, requires = "group")]
    file: bool,
}

fn write_metric(out: &mut dyn Write, metric: &Metric) -> Result<()> {
    let unit = Some(metric.unit()).filter(|unit| !unit.is_empty());
    let title = unit.map_or(metric.name().to_owned(), |unit| {
        format!("{} ({unit})", metric.name())
    });
    let formula = match metric.events() {
        Ok(_) if metric.is_available() => format!("= {}", metric.formula()),
        Ok(_) => format!("= {}, which cannot be counted here", metric.formula()),
        Err(reason) => format!("No formula here. {reason}"),
    };
    writeln!(out, "\n{}", output::printable(&title))?;
    for line in [metric.meaning(), &formula, metric.note()]
        .into_iter()
        .filter(|line| !line.is_empty())
    {
        writeln!(out, "  {}", output::printable(line))?;
    }
    Ok(())
}

pub fn run(args: Args) -> Result<ExitCode> {
    let mut out = output::stdout();
    match args.group.as_deref().map(MetricGroup::find).transpose()? {
        Some(group) if args.file => out.write_all(group.text().as_bytes())?,
        Some(group) => {
            let metrics = group.metrics()?;
            writeln!(
                out,
                "{}: {}",
                group.name(),
                output::printable(group.about()?)
            )?;
            metrics
                .iter()
                .try_for_each(|metric| write_metric(&mut out, metric))?;
        }
        None => {
            let row =
                |group: MetricGroup| Ok(vec![group.name().to_owned(), group.about()?.to_owned()]);
            let rows: Result<Vec<_>> = MetricGroup::with_users()?.into_iter().map(row).collect();
            output::table(&mut out, &["Group", "About"], rows?, [])?;
        }
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
