//! The flags and formats of upstream's `papi_hl_output_writer.py`.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::{Map, Value, json};

use super::amount::Amount;
use super::contents::{CALLS, CYCLES, Definition, NAME, PARENT, Region, TIME};
use super::files::{self, Skipped, Source};
use super::input::{self, Depth};
use super::jobs;
use super::rank::entry;
use crate::output;

const CPU_TIME: &str = "perf::TASK-CLOCK";
const INSTRUCTIONS: &str = "PAPI_TOT_INS";
const CORE_CYCLES: &str = "PAPI_TOT_CYC";
const RATES: [(&str, &str); 6] = [
    ("PAPI_FP_INS", "MFLIPS/s"),
    (
        "PAPI_VEC_SP",
        "Single precision vector/SIMD instructions rate in M/s",
    ),
    (
        "PAPI_VEC_DP",
        "Double precision vector/SIMD instructions rate in M/s",
    ),
    ("PAPI_FP_OPS", "MFLOPS/s"),
    ("PAPI_SP_OPS", "Single precision MFLOPS/s"),
    ("PAPI_DP_OPS", "Double precision MFLOPS/s"),
];

type Members = Map<String, Value>;
type Definitions = BTreeMap<String, Definition>;

/// Merges region reports into papi_sum.json or papi.json in the current folder, and prints that file.
#[derive(clap::Parser)]
#[command(
    rename_all = "snake_case",
    infer_long_args = true,
    args_override_self = true
)]
pub struct WriterArgs {
    /// A folder of reports. Before PAPI 7.2 the flag was --source
    #[arg(
        long,
        alias = "source",
        value_name = "DIR",
        default_value = "papi_hl_output"
    )]
    source_dir: PathBuf,
    /// One report
    #[arg(long, value_name = "FILE", conflicts_with = "source_dir")]
    source_file: Option<PathBuf>,
    /// The output's format
    #[arg(long, default_value = "json", value_parser = ["json"])]
    format: String,
    /// Regions merged by name (papi_sum.json), or each on its own (papi.json). accumulate is PAPI 6's word for summary
    #[arg(long = "type", value_name = "TYPE", default_value = default_kind())]
    #[arg(value_parser = ["summary", "accumulate", "detail"])]
    kind: String,
    /// Seconds, IPC and rates, or the counts as they are
    #[arg(long, default_value = "derived", value_parser = ["derived", "raw"])]
    notation: String,
}

/// The one default on which the releases disagree.
fn default_kind() -> &'static str {
    match std::env::var("PAPIX_ABI_VERSION") {
        Ok(release) if release.trim().starts_with('6') => "detail",
        _ => "summary",
    }
}

fn rounded(value: f64) -> Value {
    json!(format!("{value:.2}").parse().unwrap_or(value))
}

fn ratio(above: Option<f64>, below: Option<f64>, scale: f64) -> Option<Value> {
    Some(above? / below? * scale)
        .filter(|ratio| ratio.is_finite())
        .map(rounded)
}

/// The derived notation. `convert(value, other, formula)` applies a formula to one or two raw values.
fn derive(
    mut raw: Members,
    has_rates: bool,
    convert: impl Fn(&Value, &Value, &dyn Fn(Option<f64>, Option<f64>) -> Option<Value>) -> Value,
) -> (Members, Members) {
    let mut derived = Members::new();
    raw.shift_remove(CYCLES);
    let time = raw.shift_remove(TIME).unwrap_or_default();
    let in_seconds = |value: &Value| {
        convert(value, value, &|nanoseconds, _| {
            ratio(nanoseconds, Some(1e9), 1.0)
        })
    };
    derived.insert("Real time in s".into(), in_seconds(&time));
    if let Some(cpu_time) = raw.shift_remove(CPU_TIME) {
        derived.insert("CPU time in s".into(), in_seconds(&cpu_time));
    }
    if let (Some(instructions), Some(cycles)) = (raw.get(INSTRUCTIONS), raw.get(CORE_CYCLES)) {
        derived.insert(
            "IPC".into(),
            convert(instructions, cycles, &|above, below| {
                ratio(above, below, 1.0)
            }),
        );
        raw.retain(|key, _| key != INSTRUCTIONS && key != CORE_CYCLES);
    }
    for (event, name) in RATES.into_iter().filter(|_| has_rates) {
        if let Some(count) = raw.shift_remove(event) {
            derived.insert(
                name.into(),
                convert(&count, &time, &|above, below| ratio(above, below, 1e3)),
            );
        }
    }
    (derived, raw)
}

/// The clock of such a run gives no rates, so the counts stand in their place.
fn is_emulated(definitions: &Definitions) -> bool {
    definitions.values().any(|own| own.emulated.is_some())
}

fn real(value: &Value) -> Option<f64> {
    Amount::of(value).map(Amount::real)
}

fn derive_detail(region: &Region, has_rates: bool) -> Members {
    let each_read =
        |value: &Value,
         other: &Value,
         formula: &dyn Fn(Option<f64>, Option<f64>) -> Option<Value>| match value {
            Value::Object(reads) => {
                let convert = |key: &String, read| {
                    formula(real(read), real(other.get(key).unwrap_or(other))).unwrap_or(json!(0.0))
                };
                reads
                    .iter()
                    .map(|(key, read)| (key.clone(), convert(key, read)))
                    .collect()
            }
            _ => formula(real(value), real(other)).unwrap_or(json!(0.0)),
        };
    let mut raw = region.members.clone();
    raw.retain(|key, _| key != NAME && key != PARENT);
    let (derived, rest) = derive(raw, has_rates, each_read);
    let rest = rest.into_iter().map(|(key, value)| {
        (
            key,
            each_read(&value, &value, &|value, _| value.map(rounded)),
        )
    });
    [(NAME.to_owned(), region.name().into())]
        .into_iter()
        .chain(derived)
        .chain(rest)
        .collect()
}

fn derive_summary(mut raw: Members, has_rates: bool) -> Members {
    let calls = raw.shift_remove(CALLS).unwrap_or_default();
    let longest = raw
        .get(TIME)
        .and_then(|time| ratio(real(time.get("max")?), Some(1e9), 1.0));
    let (mut derived, rest) = derive(raw, has_rates, |value, other, formula| {
        formula(real(value), real(other)).unwrap_or("n/a".into())
    });
    // For several calls, upstream gives the time of the longest.
    derived.extend(longest.map(|longest| ("Real time in s".to_owned(), longest)));
    [("Region count".to_owned(), calls)]
        .into_iter()
        .chain(derived)
        .chain(rest)
        .collect()
}

/// Every value of one region name. Medians need them all.
#[derive(Default)]
struct Samples {
    calls: Amount,
    ranks: u64,
    threads: u64,
    last_thread: Option<String>,
    values: IndexMap<String, Vec<Amount>>,
}

impl Samples {
    fn add(&mut self, thread: &str, region: &Region) {
        self.calls += region.calls();
        if self.last_thread.as_deref() != Some(thread) {
            (self.threads, self.last_thread) = (self.threads + 1, Some(thread.to_owned()));
        }
        region
            .values()
            .for_each(|(key, value)| entry(&mut self.values, key).extend(Amount::of(value)));
    }

    fn add_rank(&mut self, rank: Self) {
        self.calls += rank.calls;
        (self.ranks, self.threads) = (self.ranks + 1, self.threads + rank.threads);
        rank.values
            .into_iter()
            .for_each(|(key, values)| self.values.entry(key).or_default().extend(values));
    }

    fn statistics(self, definitions: &Definitions) -> Members {
        let mut members = Members::from_iter([(CALLS.to_owned(), json!(self.calls))]);
        for (key, mut values) in self.values {
            values.sort_unstable_by(Amount::order);
            let (middle, min, max) = (values.len() / 2, values[0], values[values.len() - 1]);
            let median = match values.len() % 2 {
                0 => Amount::Real((values[middle - 1] + values[middle]).real() / 2.0),
                _ => values[middle],
            };
            let total: Amount = values.into_iter().sum();
            let value = match definitions.get(&key) {
                _ if self.calls.real() <= 1.0 => json!(min),
                Some(own) if own.is_instant() || own.is_shared() => {
                    json!({"min": min, "median": median, "max": max})
                }
                _ => json!({"total": total, "min": min, "median": median, "max": max}),
            };
            members.insert(key, value);
        }
        if self.threads > 1 {
            members.insert("Number of ranks".into(), self.ranks.into());
            members.insert(
                "Number of threads per rank".into(),
                (self.threads / self.ranks).into(),
            );
        }
        members
    }
}

/// JSON with four spaces to a level, as it stands `depth` levels down.
fn pretty(out: &mut impl Write, value: &impl Serialize, depth: usize) -> io::Result<()> {
    let mut formatter = PrettyFormatter::with_indent(b"    ");
    (0..depth).try_for_each(|_| formatter.begin_object(&mut io::sink()))?;
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, formatter))?)
}

impl WriterArgs {
    fn is_derived(&self) -> bool {
        self.notation == "derived"
    }

    fn write_summary(
        &self,
        sources: &[Source],
        definitions: &mut Definitions,
        out: &mut impl Write,
    ) -> Result<Vec<Skipped>> {
        let mut regions = IndexMap::<String, Samples>::new();
        let skipped = files::read_each(sources, |_, source| {
            let mut own = IndexMap::<String, Samples>::new();
            let header = input::read(&source.path, Depth::Totals, |thread, region| {
                entry(&mut own, region.name()).add(thread, &region)
            })?;
            definitions.extend(header.definitions);
            own.into_iter()
                .for_each(|(name, samples)| regions.entry(name).or_default().add_rank(samples));
            Ok(())
        })?;
        let has_rates = !is_emulated(definitions);
        let notation = |raw| {
            if self.is_derived() {
                derive_summary(raw, has_rates)
            } else {
                raw
            }
        };
        let summary = regions
            .into_iter()
            .map(|(name, samples)| (name, notation(samples.statistics(definitions)).into()));
        pretty(out, &summary.collect::<Members>(), 0)?;
        Ok(skipped)
    }

    fn write_detail(
        &self,
        sources: &[Source],
        definitions: &mut Definitions,
        out: &mut impl Write,
    ) -> Result<Vec<Skipped>> {
        let (mut written, mut lead) = (Ok(()), "{\n    \"ranks\": {");
        let skipped = files::read_each(sources, |_, source| {
            let mut threads = json!({});
            let origin = source
                .path
                .is_file()
                .then(|| input::read(&source.path, Depth::Origin, |_, _| {}));
            let has_rates = !origin
                .transpose()?
                .is_some_and(|header| header.is_emulated());
            let header = input::read(&source.path, Depth::Reads, |thread, region| {
                let members = if self.is_derived() {
                    derive_detail(&region, has_rates)
                } else {
                    region.members
                };
                threads[thread]["regions"][region.id] = members.into();
            })?;
            definitions.extend(header.definitions);
            let rank = self
                .source_file
                .as_ref()
                .map_or(source.rank.to_string(), |file| {
                    file.with_extension("").display().to_string()
                });
            if written.is_ok() {
                written = write!(
                    out,
                    "{}\n        {}: ",
                    std::mem::replace(&mut lead, ","),
                    Value::from(rank)
                )
                .and_then(|()| {
                    pretty(
                        out,
                        &Members::from_iter([("threads".to_owned(), threads)]),
                        2,
                    )
                });
            }
            Ok(())
        })?;
        written.and_then(|()| write!(out, "\n    }}\n}}"))?;
        Ok(skipped)
    }
}

pub fn run_writer(args: WriterArgs) -> Result<ExitCode> {
    let source = args.source_file.as_ref().unwrap_or(&args.source_dir);
    let sources = files::find(std::slice::from_ref(source))?;
    let jobs = jobs::split(sources.clone()).len();
    if jobs > 1 {
        files::complain(&format!(
            "these are the reports of {jobs} jobs, which this format cannot keep apart. `papi report` does"
        ));
    }
    let is_detail = args.kind == "detail";
    let name = if is_detail {
        "papi.json"
    } else {
        "papi_sum.json"
    };
    // Written under another name first, so that a failure leaves an earlier result intact.
    let temporary = format!(".{name}.{}", std::process::id());
    let file = File::create_new(&temporary)
        .with_context(|| format!("cannot write {name} in the current folder"))?;
    let (mut out, mut definitions) = (BufWriter::new(&file), Definitions::new());
    let write = if is_detail {
        WriterArgs::write_detail
    } else {
        WriterArgs::write_summary
    };
    let skipped = write(&args, &sources, &mut definitions, &mut out).and_then(|skipped| {
        (out.flush().and_then(|()| std::fs::rename(&temporary, name)))
            .with_context(|| format!("cannot write {name}"))?;
        Ok(skipped)
    });
    let skipped = skipped.inspect_err(|_| drop(std::fs::remove_file(&temporary)))?;
    // These formats have no place for a mark.
    for (event, definition) in &definitions {
        if let Some(kind) = &definition.emulated {
            files::complain(&format!(
                "{event} was emulated ({kind}), and not counted by hardware"
            ));
        } else if definition.is_multiplexed() {
            files::complain(&format!(
                "{event} was multiplexed, so its counts are estimates"
            ));
        }
    }
    let mut stdout = output::stdout();
    (&file).rewind()?;
    io::copy(&mut &file, &mut stdout)?;
    writeln!(stdout).and_then(|()| stdout.flush())?;
    Ok(files::status(&skipped))
}
