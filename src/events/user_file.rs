//! The file that `PAPI_USER_EVENTS_FILE` names. `docs/user-events.md` gives its format.

use std::path::Path;

use crate::components;
use crate::error::{Error, Result};
use crate::formula::{Definition, Formula, check_term_count, implied_formula};
use crate::text::{self, quoted};

/// Reading stops at this many events.
pub const MAX_EVENTS: usize = 1024;
/// Reading stops at this many bad lines: the file is probably not an event file.
pub const MAX_PROBLEMS: usize = 100;
/// A name must fit the `PAPI_MAX_STR_LEN` bytes that callers set aside for it.
const MAX_NAME_BYTES: usize = 127;

#[derive(Clone, Debug, PartialEq)]
pub struct UserEvent {
    /// May be a preset's name, or that of an earlier event: the later definition then holds.
    pub name: String,
    /// Its terms name native events, presets or earlier user events.
    pub definition: Definition,
    pub short: String,
    pub long: String,
    pub line: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UserFile {
    pub events: Vec<UserEvent>,
    /// One for each bad line, with file, line and cause. The other lines still count.
    pub problems: Vec<Error>,
}

/// Reads the events that apply to a machine with the core PMUs `pmu_names`.
pub fn parse_file(path: &Path, pmu_names: &[&str]) -> Result<UserFile> {
    let text = text::read(path)?;
    let mut reader = Reader {
        pmu_names,
        applies: true,
        in_cpu_list: false,
    };
    let mut file = UserFile::default();
    for (number, line) in text::statements(&text) {
        let located = |cause| text::at_line(cause, path.display(), number);
        let exceeded = match reader.statement(line, number) {
            Ok(Some(_)) if file.events.len() == MAX_EVENTS => format!("{MAX_EVENTS} events"),
            Err(_) if file.problems.len() == MAX_PROBLEMS => format!("{MAX_PROBLEMS} bad lines"),
            Ok(event) => {
                file.events.extend(event);
                continue;
            }
            Err(cause) => {
                file.problems.push(located(cause));
                continue;
            }
        };
        file.problems.push(located(Error::invalid(format!(
            "The file has more than {exceeded}. The rest of it was not read."
        ))));
        break;
    }
    Ok(file)
}

struct Reader<'a> {
    pmu_names: &'a [&'a str],
    /// Whether the latest run of `CPU` lines, or of lines for another component, names this machine.
    applies: bool,
    in_cpu_list: bool,
}

impl Reader<'_> {
    fn statement(&mut self, line: &str, number: usize) -> Result<Option<UserEvent>> {
        let is_separator = |c: char| c == ',' || c.is_whitespace();
        let (command, rest) = line.split_once(is_separator).unwrap_or((line, ""));
        let rest = rest.trim_start_matches(is_separator);
        // A spreadsheet may quote every cell, and saves an empty row as commas.
        let command = command.trim_matches('"');
        match command.to_ascii_uppercase().as_str() {
            "" if rest.trim_matches([',', '"']).is_empty() => Ok(None),
            comment if comment.starts_with('#') => Ok(None),
            "CPU" => self.cpu(rest).map(|()| None),
            "PRESET" | "EVENT" => {
                self.in_cpu_list = false;
                (self.applies.then(|| event(&fields(rest)?, number))).transpose()
            }
            _ if is_component(command) => self.device(command, rest).map(|()| None),
            _ => Err(Error::invalid(format!(
                "{} is not CPU, PRESET or EVENT. The file must be UTF-8 text with commas between its fields.",
                quoted(command)
            ))),
        }
    }

    fn cpu(&mut self, rest: &str) -> Result<()> {
        let pmu_names = self.pmu_names;
        self.section(rest, |name| {
            pmu_names.iter().any(|own| own.eq_ignore_ascii_case(name))
        })
    }

    /// A line such as `cuda,GH100`, which is to another component what a `CPU` line is to the first.
    fn device(&mut self, component: &str, rest: &str) -> Result<()> {
        let component = components::index_of(component).and_then(components::enabled);
        let names = component
            .and_then(|own| own.pmu_names())
            .unwrap_or_default();
        self.section(rest, |name| {
            names.iter().any(|own| own.eq_ignore_ascii_case(name))
        })
    }

    fn section(&mut self, rest: &str, is_here: impl Fn(&str) -> bool) -> Result<()> {
        self.applies &= self.in_cpu_list;
        self.in_cpu_list = true;
        let names = fields(rest)?;
        if names.is_empty() {
            return Err(Error::invalid("The CPU line names no PMU."));
        }
        self.applies |= names.iter().any(|name| is_here(name));
        Ok(())
    }
}

/// One of this library's components, or of upstream's for GPUs and accelerators.
fn is_component(word: &str) -> bool {
    const OF_DEVICES: [&str; 8] = [
        "cuda",
        "nvml",
        "rocm",
        "rocm_smi",
        "rocp_sdk",
        "amd_smi",
        "intel_gpu",
        "gaudi2",
    ];
    components::index_of(word).is_ok()
        || OF_DEVICES.iter().any(|own| own.eq_ignore_ascii_case(word))
}

/// The trimmed fields between commas, without the empty ones at the end or a closing comment.
fn fields(mut rest: &str) -> Result<Vec<String>> {
    let mut fields = Vec::new();
    while !rest.is_empty() {
        let (field, after) = match rest.chars().next() {
            Some(quote @ ('"' | '\'')) => quoted_field(&rest[1..], quote)?,
            _ => {
                let (field, after) = rest.split_once(',').unwrap_or((rest, ""));
                (field.to_owned(), after)
            }
        };
        fields.push(field.trim().to_owned());
        rest = after.trim_start();
    }
    while fields.last().is_some_and(String::is_empty) {
        fields.pop();
    }
    Ok(fields)
}

/// A field ends at a quote that a comma or the line's end follows. A doubled quote stands for one.
fn quoted_field(text: &str, quote: char) -> Result<(String, &str)> {
    let mut field = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once(quote) {
        field.push_str(before);
        let next = after.trim_start();
        if next.is_empty() || next.starts_with(',') {
            return Ok((field, next.get(1..).unwrap_or("")));
        }
        field.push(quote);
        rest = after.strip_prefix(quote).unwrap_or(after);
    }
    Err(Error::invalid(format!(
        "A field opens with {quote} and does not end with it."
    )))
}

fn is_label(field: &str) -> bool {
    ["LDESC", "SDESC", "NOTE"]
        .iter()
        .any(|label| label.eq_ignore_ascii_case(field))
}

fn event(fields: &[String], line: usize) -> Result<UserEvent> {
    let [name, kind, rest @ ..] = fields else {
        return Err(Error::invalid(
            "An event needs a name, a kind such as NOT_DERIVED, and base events, with commas between them.",
        ));
    };
    let is_odd = |c: char| c.is_whitespace() || c.is_control() || c == char::REPLACEMENT_CHARACTER;
    if name.is_empty() || name.len() > MAX_NAME_BYTES || name.contains(is_odd) {
        return Err(Error::invalid(format!(
            "The name {} is not one word of 1 to {MAX_NAME_BYTES} bytes of UTF-8.",
            quoted(name)
        )));
    }
    let labelled = rest.iter().position(|field| is_label(field));
    let (operands, labels) = rest.split_at(labelled.unwrap_or(rest.len()));
    let mut event = UserEvent {
        name: name.clone(),
        definition: definition(kind, operands).map_err(|cause| cause.about(name))?,
        short: String::new(),
        long: String::new(),
        line,
    };
    for pair in labels.chunks(2) {
        let slot = match pair[0].to_ascii_uppercase().as_str() {
            "LDESC" => &mut event.long,
            "SDESC" => &mut event.short,
            "NOTE" => &mut event.definition.note,
            _ => {
                return Err(Error::invalid(format!(
                    "{name}: {} is not LDESC, SDESC or NOTE. Put quotes around text that has commas.",
                    quoted(&pair[0])
                )));
            }
        };
        *slot = pair.get(1).cloned().unwrap_or_default();
    }
    Ok(event)
}

fn definition(kind: &str, operands: &[String]) -> Result<Definition> {
    let kind = kind.to_ascii_uppercase();
    let (written, terms) = match (kind.as_str(), operands) {
        ("DERIVED_POSTFIX", [text, terms @ ..]) => (Some(Formula::parse_postfix(text)?), terms),
        ("DERIVED_INFIX", [text, terms @ ..]) => (Some(Formula::parse_infix(text)?), terms),
        _ => (None, operands),
    };
    check_term_count(terms.len())?;
    if terms.is_empty() || terms.iter().any(String::is_empty) {
        return Err(Error::invalid("A base event is missing."));
    }
    let formula = written.map_or_else(|| implied_formula(&kind, terms.len()), Ok)?;
    if formula.term_count() > terms.len() {
        return Err(Error::invalid(format!(
            "The formula uses N{}, but the last base event is N{}.",
            formula.term_count() - 1,
            terms.len() - 1
        )));
    }
    Ok(Definition {
        formula,
        terms: terms.to_vec(),
        note: String::new(),
    })
}
