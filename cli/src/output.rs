//! Standard output, and the formats that the subcommands share.

use std::borrow::Cow;
use std::io::{self, BufWriter, ErrorKind, Write};

use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;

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
    let mut table = Table::new();
    table.load_preset(presets::NOTHING);
    table.set_header(header.iter().map(|cell| printable(cell.as_ref())));
    for row in rows {
        table.add_row(row.iter().map(|cell| printable(cell)));
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
    }
    for index in numeric {
        if let Some(column) = table.column_mut(index) {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    writeln!(out, "{}", table.trim_fmt())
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
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(header.iter().map(|cell| inert(cell.as_ref()).into_owned()))?;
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
