//! What the HTML pages share. A page is one file, has no script and loads nothing.

use std::ops::Range;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::output::printable;

pub fn render(title: &str, body: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { h1 { (title) } (body) }
        }
    };
    page.into_string()
}

pub fn warnings(warnings: &[String]) -> Markup {
    html! { @for warning in warnings { div.warning { (printable(warning)) } } }
}

pub fn notes(notes: &[String]) -> Markup {
    html! {
        @if !notes.is_empty() {
            h2 { "Notes" }
            ul { @for note in notes { li { (printable(note)) } } }
        }
    }
}

/// The columns in `numeric` are set to the right.
pub fn table(
    header: &[impl AsRef<str>],
    rows: impl IntoIterator<Item = Vec<String>>,
    numeric: Range<usize>,
) -> Markup {
    let class = |column: usize| {
        if numeric.contains(&column) {
            "number"
        } else {
            "name"
        }
    };
    html! {
        div.scroll { table.plain {
            thead { tr { @for (column, title) in header.iter().enumerate() { th class=(class(column)) { (printable(title.as_ref())) } } } }
            tbody { @for row in rows { tr { @for (column, cell) in row.iter().enumerate() { td class=(class(column)) { (printable(cell)) } } } } }
        } }
    }
}
