//! A process's report, in upstream's schema. `docs/regions.md` describes it.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::Relaxed;

use super::columns::{CLOCKS, Kind};
use super::log::{LogView, Row};
use super::setup::Setup;
use super::{lifetime, overhead};
use crate::components::{self, perf};
use crate::formula::add_note;
use crate::machine::HardwareInfo;
use crate::sys::valgrind;

/// The version of the report's format. It rises only when a reader of the last one would misread a report.
pub const FORMAT: u32 = 1;
/// The release whose schema the report has.
const UPSTREAM_VERSION: &str = "7.2.0.0";

/// Writes nested objects of strings as they come, laid out as upstream's are: scripts search them line by line.
struct Objects<W> {
    out: W,
    depth: usize,
    is_first: bool,
}

impl<W: Write> Objects<W> {
    fn new_line(&mut self) -> io::Result<()> {
        self.out
            .write_all(&b"\n                "[..1 + 2 * self.depth])
    }

    fn key(&mut self, key: &str) -> io::Result<()> {
        if !std::mem::take(&mut self.is_first) {
            self.out.write_all(b",")?;
        }
        self.new_line()?;
        serde_json::to_writer(&mut self.out, key)?;
        self.out.write_all(b":")
    }

    fn text(&mut self, key: &str, value: &str) -> io::Result<()> {
        self.key(key)?;
        Ok(serde_json::to_writer(&mut self.out, value)?)
    }

    fn braces(&mut self, members: impl FnOnce(&mut Self) -> io::Result<()>) -> io::Result<()> {
        self.out.write_all(b"{")?;
        (self.depth, self.is_first) = (self.depth + 1, true);
        members(self)?;
        (self.depth, self.is_first) = (self.depth - 1, false);
        self.new_line()?;
        self.out.write_all(b"}")
    }

    fn object(
        &mut self,
        key: &str,
        members: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<()> {
        self.key(key)?;
        self.braces(members)
    }
}

pub struct Report<'a> {
    pub setup: &'a Setup,
    pub logs: &'a [LogView],
    /// The program had not reached its exit.
    pub is_partial: bool,
}

/// Where a row stands in the report.
#[derive(Clone, Copy)]
struct Standing {
    /// Its own id if it has ended. If not, that of the nearest region around it that has, or -1.
    id: i64,
    has_ended: bool,
    gaps: u32,
}

impl Report<'_> {
    /// The number of calls that have not ended, by name.
    pub fn unfinished(&self) -> BTreeMap<String, i64> {
        let mut calls = BTreeMap::new();
        for log in self.logs {
            let (rows, names) = (log.rows(), log.names());
            for row in rows.filter(|row| row.open > 0) {
                *calls.entry(names[row.name].clone()).or_default() += row.open;
            }
        }
        calls
    }

    /// Those that have a region to report.
    fn threads(&self) -> impl Iterator<Item = &LogView> {
        (self.logs.iter()).filter(|log| log.rows().any(|row| row.calls > 0))
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut json = Objects {
            out,
            depth: 0,
            is_first: true,
        };
        let machine = HardwareInfo::host().ok();
        json.braces(|json| {
            json.text("papi_version", UPSTREAM_VERSION)?;
            json.object("papix", |json| self.write_extension(json))?;
            if self.is_partial {
                json.key("partial")?;
                json.out.write_all(b"true")?;
            }
            if let Some(machine) = machine {
                json.text("cpu_info", &machine.processor.model_name)?;
                json.text("max_cpu_rate_mhz", &machine.max_mhz.to_string())?;
                json.text("min_cpu_rate_mhz", &machine.min_mhz.to_string())?;
            }
            json.object("event_definitions", |json| self.write_definitions(json))?;
            json.object("threads", |json| {
                self.threads().enumerate().try_for_each(|(number, log)| {
                    json.object(&number.to_string(), |json| {
                        json.object("regions", |json| self.write_regions(json, log))
                    })
                })
            })
        })?;
        json.out.write_all(b"\n")
    }

    fn write_extension(&self, json: &mut Objects<impl Write>) -> io::Result<()> {
        json.text("format", &FORMAT.to_string())?;
        json.text("library", concat!("papi-rs ", env!("CARGO_PKG_VERSION")))?;
        json.text("job", &self.setup.job.id)?;
        if let Some(rank) = self.setup.settings.rank {
            json.text("rank", &rank.to_string())?;
        }
        let job = &self.setup.job;
        let origin = [
            ("launch", job.launch.name.clone()),
            ("launcher", job.launcher.clone()),
            ("emulated", valgrind::is_running().then(|| "1".to_owned())),
        ];
        for (key, value) in origin {
            value.map_or(Ok(()), |value| json.text(key, &value))?;
        }
        json.object("lanes", |json| {
            let lanes = lifetime::lanes(self.threads().map(|log| log.lifetime)).enumerate();
            (lanes.filter(|(thread, lane)| thread != lane))
                .try_for_each(|(thread, lane)| json.text(&thread.to_string(), &lane.to_string()))
        })?;
        json.object("overhead", |json| self.write_overhead(json))?;
        let dropped = self
            .setup
            .columns
            .dropped
            .lock_patiently()
            .map(|dropped| dropped.clone());
        json.object("dropped_events", |json| {
            (dropped.iter().flatten()).try_for_each(|(name, reason)| {
                json.object(name, |json| json.text("reason", reason))
            })
        })?;
        self.write_metrics(json)?;
        json.object("unfinished_regions", |json| {
            (self.unfinished().iter()).try_for_each(|(name, calls)| {
                json.object(name, |json| json.text("calls", &calls.to_string()))
            })
        })
    }

    /// Only the formulas: `papi report` computes the values from the totals.
    fn write_metrics(&self, json: &mut Objects<impl Write>) -> io::Result<()> {
        let mut metrics = self.setup.columns.counted_metrics().peekable();
        if metrics.peek().is_none() {
            return Ok(());
        }
        json.object("metrics", |json| {
            metrics.try_for_each(|metric| {
                let [min, max] = (metric.range).map_or(Default::default(), |range| {
                    range.map(|bound| bound.to_string())
                });
                let members = [
                    ("formula", metric.text()),
                    ("unit", &metric.unit),
                    ("note", metric.note()),
                    ("min", &min),
                    ("max", &max),
                ];
                let mut members = members.into_iter().filter(|(_, value)| !value.is_empty());
                json.object(&metric.name, |json| {
                    members.try_for_each(|(key, value)| json.text(key, value))
                })
            })
        })
    }

    /// The clocks, then the events.
    fn keys(&self) -> impl Iterator<Item = (&str, &Kind)> {
        let columns = &self.setup.columns;
        let events = columns.events.iter().map(|column| column.name.as_str());
        CLOCKS.into_iter().chain(events).zip(&columns.kinds)
    }

    fn write_overhead(&self, json: &mut Objects<impl Write>) -> io::Result<()> {
        for ((key, kind), overhead) in self
            .keys()
            .zip(overhead::MEASURED.get().into_iter().flatten())
        {
            if let Some(overhead) = overhead.filter(|_| kind.is_plain_count()) {
                json.object(key, |json| {
                    json.text("own", &overhead.own.to_string())?;
                    json.text("parent", &overhead.parent.to_string())?;
                    json.text("read", &overhead.read.to_string())
                })?;
            }
        }
        Ok(())
    }

    fn write_definitions(&self, json: &mut Objects<impl Write>) -> io::Result<()> {
        self.setup.columns.counted().try_for_each(|(column, kind)| {
            json.object(&column.name, |json| {
                let event = &column.event;
                json.text(
                    "component",
                    components::get(event.component).descriptor().name,
                )?;
                json.text("type", if kind.is_instant { "instant" } else { "delta" })?;
                if let Some(kind) = column.emulation() {
                    json.text("emulated", kind)?;
                }
                if event.is_approximate() {
                    json.text("approximate", "1")?;
                }
                let mut note = event.note.clone();
                if let Ok(pmus @ [_, ..]) = perf::confining_pmus(&event.terms).as_deref() {
                    let pmus = pmus.join(" and ");
                    add_note(
                        &mut note,
                        &format!("Holds only what happened on the cores of {pmus}."),
                    );
                }
                if !note.is_empty() {
                    json.text("note", &note)?;
                }
                if self.setup.multiplexes(event.component) {
                    json.text("multiplexed", "1")?;
                }
                Ok(())
            })
        })
    }

    fn write_regions(&self, json: &mut Objects<impl Write>, log: &LogView) -> io::Result<()> {
        let (rows, names, reads) = (log.rows(), log.names(), log.reads());
        let (mut standings, mut ended) = (Vec::<Standing>::new(), 0);
        let parent_id = |standings: &[Standing], row: &Row| {
            row.parent.map_or(-1, |parent| standings[parent].id)
        };
        for row in rows.clone() {
            let has_ended = row.calls > 0;
            let id = if has_ended {
                ended
            } else {
                parent_id(&standings, &row)
            };
            standings.try_reserve(1)?;
            standings.push(Standing {
                id,
                has_ended,
                gaps: row.gaps() as u32,
            });
            ended += i64::from(has_ended);
        }
        // Upstream's writer takes a name's events from its first region, so those that lack some come last.
        let fewest_gaps = standings
            .iter()
            .filter(|own| own.has_ended)
            .map(|own| own.gaps)
            .min();
        for is_whole in [true, false] {
            let is_due =
                |own: &Standing| own.has_ended && (Some(own.gaps) == fewest_gaps) == is_whole;
            if !standings.iter().any(is_due) {
                continue;
            }
            for (number, (row, own)) in rows
                .clone()
                .zip(&standings)
                .enumerate()
                .filter(|(_, (_, own))| is_due(own))
            {
                let [from, to] = [number, number + 1]
                    .map(|number| reads.partition_point(|read| read.0 < number));
                json.object(&own.id.to_string(), |json| {
                    json.text("name", &names[row.name])?;
                    json.text("parent_region_id", &parent_id(&standings, &row).to_string())?;
                    if self.setup.settings.aggregates {
                        json.text("region_count", &row.calls.to_string())?;
                    }
                    self.write_values(json, &row, &reads[from..to])
                })?;
            }
        }
        Ok(())
    }

    fn write_values(
        &self,
        json: &mut Objects<impl Write>,
        row: &Row,
        reads: &[(usize, &[AtomicI64])],
    ) -> io::Result<()> {
        for (index, (key, kind)) in self.keys().enumerate() {
            let Some(value) = kind.text(row.values[index]) else {
                continue;
            };
            // Only in this form does upstream's writer take a fraction.
            if reads.is_empty() && !kind.is_real {
                json.text(key, &value)?;
                continue;
            }
            json.object(key, |json| {
                json.text("region_value", &value)?;
                reads
                    .iter()
                    .zip(1..)
                    .try_for_each(|((_, read), number): (_, u64)| {
                        let value = kind.text(read[index].load(Relaxed));
                        value.map_or(Ok(()), |value| json.text(&format!("read_{number}"), &value))
                    })
            })?;
        }
        Ok(())
    }
}
