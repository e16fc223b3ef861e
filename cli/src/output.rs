//! Standard output, and the formats that the subcommands share.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::Context;
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Table,
    Json,
    Csv,
}

/// Discards what is written after the reader has left, so that the exit status stays our own.
struct UntilClosed<W>(W);

fn unless_closed<T>(result: io::Result<T>, closed: T) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(closed),
        other => other,
    }
}

impl<W: Write> Write for UntilClosed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

/// Buffered standard output. A closed pipe is no error.
/// Flush it at the end: dropping it would hide a full disk.
pub fn stdout() -> impl Write {
    BufWriter::new(UntilClosed(io::stdout()))
}

/// A new file, or standard output if there is no path or it is `-`.
pub fn open(path: Option<&Path>) -> anyhow::Result<Box<dyn Write>> {
    let Some(path) = path.filter(|path| *path != Path::new("-")) else {
        return Ok(Box::new(stdout()));
    };
    let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(Box::new(BufWriter::new(file)))
}

/// The format that a file's extension names.
pub fn format_of<F: clap::ValueEnum>(path: &Path) -> Option<F> {
    F::from_str(path.extension()?.to_str()?, true).ok()
}

/// Text with its control characters escaped, so that it keeps to its line and cannot drive a terminal.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(|character| match character.is_control() {
            true => character.escape_default().collect(),
            false => String::from(character),
        })
        .collect()
}

/// Writes a table without borders. The columns whose indices are in `numeric` are set to the right.
pub fn table(
    out: &mut dyn Write,
    header: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
    numeric: impl IntoIterator<Item = usize>,
) -> io::Result<()> {
    let header = header.iter().map(|cell| cell.as_ref().to_owned()).collect();
    // One string, since a table may have a million cells. Printable text has no tabs or newlines.
    let (mut cells, mut widths) = (String::new(), Vec::<usize>::new());
    for row in std::iter::once(header).chain(rows) {
        widths.resize(widths.len().max(row.len()), 0);
        for (cell, width) in row.iter().map(|cell| printable(cell)).zip(&mut widths) {
            *width = cell.width().max(*width);
            cells.extend([&cell, "\t"]);
        }
        cells.push('\n');
    }
    let numeric = Vec::from_iter(numeric);
    for row in cells.lines() {
        let mut line = String::new();
        for (column, (cell, width)) in row.split('\t').zip(&widths).enumerate() {
            let gap = " ".repeat(width - cell.width());
            line.extend(if numeric.contains(&column) {
                [&gap, cell, "  "]
            } else {
                [cell, &gap, "  "]
            });
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// Writes indented JSON and a newline.
pub fn json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

/// Writes CSV. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
pub fn csv(
    out: &mut dyn Write,
    header: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let header = header.iter().map(|cell| cell.as_ref().to_owned()).collect();
    csv_rows(out, std::iter::once(header).chain(rows))
}

/// Adds rows to what [`csv`] has written.
pub fn csv_rows(
    out: &mut dyn Write,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    for row in rows {
        writer.write_record(row.iter().map(|cell| inert(cell).into_owned()))?;
    }
    writer.flush()
}

/// Text that a spreadsheet will not take for a formula.
pub fn inert(cell: &str) -> Cow<'_, str> {
    let formula =
        cell.starts_with(['\t', '\r', '\n']) || cell.trim_start().starts_with(['=', '+', '-', '@']);
    let negative_number = cell.starts_with('-') && cell.parse().is_ok_and(f64::is_finite);
    match formula && !negative_number {
        true => format!("'{cell}").into(),
        false => cell.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
        let mut bytes = Vec::new();
        write(&mut bytes).unwrap();
        String::from_utf8(bytes).unwrap()
    }

    #[test]
    fn csv_cells_stay_text_and_numbers_stay_numbers() {
        let cells = ["=1+1", " @x", "-inf", "+1", "-2.5", "a,\"b\""];
        let rows = cells.map(|cell| vec![cell.to_owned()]);
        assert_eq!(
            written(|out| csv(out, &["-name"], rows)),
            "'-name\n'=1+1\n' @x\n'-inf\n'+1\n-2.5\n\"a,\"\"b\"\"\"\n"
        );
    }

    #[test]
    fn a_table_keeps_each_row_on_one_line() {
        let rows = [vec!["a\nb".to_owned(), "7".to_owned()]];
        assert_eq!(
            written(|out| table(out, &["name", "count"], rows, [1])),
            "name  count\na\\nb      7\n"
        );
    }
}
