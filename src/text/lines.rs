//! Reading the text files that users write, and pointing at their lines.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::{Error, Result};
use crate::sys::bytes::pieces;

const MAX_FILE_BYTES: u64 = 1 << 20;

/// The file's text with `\n` for every line ending, and without a byte-order mark.
pub fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::system(format_args!("read {}", path.display()), &cause))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::invalid("The file is over the limit of 1 MiB.").about(path.display()));
    }
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The trimmed lines that are neither blank nor comments, with their numbers.
pub fn statements(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = |line| match str::as_bytes(line) {
        [b'!'..=b'~', .., b'!'..=b'~'] => line,
        _ => line.trim(),
    };
    (1..)
        .zip(pieces(text, b'\n').map(trimmed))
        .filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// The first word of trimmed `text`, and what follows it.
pub fn first_word(text: &str) -> (&str, &str) {
    // Tables are read at start-up, and bytes are quicker to skip than characters.
    let plain = text.bytes().take_while(u8::is_ascii_graphic).count();
    if let [b' ', b'!'..=b'~', ..] = text.as_bytes()[plain..] {
        return (&text[..plain], &text[plain + 1..]);
    }
    let end = text[plain..]
        .find(char::is_whitespace)
        .map_or(text.len(), |more| plain + more);
    (&text[..end], text[end..].trim_start())
}

/// Decimal, or hexadecimal after `0x`.
pub fn number(word: &str) -> Option<u64> {
    match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}

pub fn at_line(cause: Error, file: impl Display, line: usize) -> Error {
    cause.about(format_args!("{file}:{line}"))
}

/// A user's word as a message shows it: escaped, and cut if it is long.
pub fn quoted(word: &str) -> String {
    match word.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}...", &word[..end]),
        None => format!("{word:?}"),
    }
}
