//! Searching short texts at start-up, where `str::split_once` costs several times as much as the C library's search.

#[inline]
fn position(bytes: &[u8], wanted: u8) -> Option<usize> {
    // SAFETY: the pointer and the length are those of one slice.
    let found = unsafe { libc::memchr(bytes.as_ptr().cast(), wanted.into(), bytes.len()) };
    (!found.is_null()).then(|| found.addr() - bytes.as_ptr().addr())
}

/// The text before and after the first `separator`, which is an ASCII character.
#[inline]
pub fn split_at_byte(text: &str, separator: u8) -> Option<(&str, &str)> {
    let position = position(text.as_bytes(), separator)?;
    Some((text.get(..position)?, text.get(position + 1..)?))
}

/// Where `wanted` first starts.
pub fn find(bytes: &[u8], wanted: &[u8; 2]) -> Option<usize> {
    let mut start = 0;
    loop {
        start += position(&bytes[start..], wanted[0])? + 1;
        if bytes.get(start) == Some(&wanted[1]) {
            return Some(start - 1);
        }
    }
}

/// The pieces between such separators. An empty one at the end is left out.
#[inline]
pub fn pieces(mut text: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let whole = Some(text).filter(|rest| !rest.is_empty())?;
        let piece;
        (piece, text) = split_at_byte(whole, separator).unwrap_or((whole, ""));
        Some(piece)
    })
}

#[test]
fn results_are_those_of_the_standard_library() {
    for text in ["", "\n", "a", "a\n", "\nä\n\nb c", "a\n\n"] {
        assert!(
            pieces(text, b'\n').eq(text.split_terminator('\n')),
            "{text:?}"
        );
        assert_eq!(find(text.as_bytes(), b"\n\n"), text.find("\n\n"));
    }
}
