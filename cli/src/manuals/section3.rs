//! A manual page for each function and type, from the comments in the installed headers.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Context;

use super::comment::{Comment, Item, quoted};
use super::declarations::{self, Declaration, Kind};

/// A file, how a program uses it, and the library. Later files may refer to earlier ones.
const SOURCES: [(&str, &str, &str); 4] = [
    ("papi.h", "#include <papi.h>", "papi"),
    ("papi_ext.h", "#include <papi_ext.h>", "papi"),
    ("sde_lib.h", "#include <sde_lib.h>", "sde"),
    ("papi.f90", "use papi", "papi"),
];

struct Page {
    declaration: Declaration,
    preamble: &'static str,
    library: &'static str,
}

/// The name and the text of each page.
pub fn pages(include: &Path) -> anyhow::Result<Vec<(String, String)>> {
    let mut pages: BTreeMap<String, Page> = BTreeMap::new();
    // Each function's comment before the shared one completes it.
    let mut written: BTreeMap<String, Comment> = BTreeMap::new();
    for (name, preamble, library) in SOURCES {
        let path = include.join(name);
        let text =
            fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let file = match name.ends_with(".h") {
            true => declarations::of_header(&text),
            false => declarations::of_module(&text),
        };
        written.extend(
            file.declarations
                .iter()
                .map(|own| (own.name.clone(), own.comment.clone())),
        );
        for mut declaration in file.declarations {
            if let Some(model) = declaration
                .comment
                .model()
                .and_then(|name| written.get(name))
            {
                declaration.comment.follow(model);
                written.insert(declaration.name.clone(), declaration.comment.clone());
            }
            if declaration.kind == Kind::Subroutine {
                follow_c(&mut declaration, &written);
            }
            declaration
                .comment
                .complete(&declaration.parameters, &file.shared);
            pages.insert(
                declaration.name.clone(),
                Page {
                    declaration,
                    preamble,
                    library,
                },
            );
        }
    }
    Ok(pages
        .iter()
        .map(|(name, page)| (name.clone(), page.render(&pages)))
        .collect())
}

/// A subroutine has the errors of the C function of its name, and that one's summary unless it has its own.
fn follow_c(subroutine: &mut Declaration, written: &BTreeMap<String, Comment>) {
    let name = subroutine.name.replace("PAPIF_", "PAPI_");
    let (Some(twin), own) = (written.get(&name), &mut subroutine.comment) else {
        return;
    };
    if own.paragraphs.is_empty() {
        own.paragraphs.push(format!("{}.", twin.first_sentence()));
    }
    own.paragraphs
        .push(format!("This is the Fortran form of `{name}`."));
    if own.errors.is_empty() && subroutine.parameters.iter().any(|name| name == "check") {
        // Fortran cannot pass NULL.
        own.errors.extend(
            twin.errors
                .iter()
                .filter(|error| !error.text.contains("NULL pointer"))
                .cloned(),
        );
    }
}

/// One line of roff that prints the text as it is.
fn literal(text: &str) -> String {
    let text = text
        .replace('\\', "\\e")
        .replace('-', "\\-")
        .replace('\'', "\\(aq");
    if text.starts_with('.') {
        format!("\\&{text}")
    } else {
        text
    }
}

/// The same, with what is quoted in bold.
fn prose(text: &str) -> String {
    let text = literal(text);
    let style = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned(),
        _ => format!("\\fB{part}\\fP"),
    };
    text.split('`').enumerate().map(style).collect()
}

fn code<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let lines: Vec<_> = lines.into_iter().map(literal).collect();
    format!(".nf\n{}\n.fi", lines.join("\n").trim_end())
}

/// The texts of one name stand together.
fn list(items: &[Item]) -> String {
    let mut merged: Vec<(String, String)> = Vec::new();
    for Item { names, text } in items {
        let mut letters = text.chars();
        let sentence: String = letters
            .next()
            .map(|first| first.to_ascii_uppercase())
            .into_iter()
            .chain(letters)
            .collect();
        let names = names.join(", ");
        match merged.iter_mut().find(|(known, _)| *known == names) {
            Some((_, known)) => *known += &format!(" {sentence}"),
            None => merged.push((names, sentence)),
        }
    }
    let entries = merged
        .iter()
        .map(|(names, text)| format!(".TP\n.B {names}\n{}", prose(text)));
    entries.collect::<Vec<_>>().join("\n")
}

impl Page {
    /// The pages whose names this one has, and its form in the other language.
    fn related<'a>(&self, pages: &'a BTreeMap<String, Page>) -> BTreeSet<&'a str> {
        let Declaration {
            name,
            code,
            comment,
            ..
        } = &self.declaration;
        let items = comment
            .arguments
            .iter()
            .chain(&comment.errors)
            .map(|item| &item.text);
        let twin = name.replace("PAPI_", "PAPIF_");
        let words = (comment
            .paragraphs
            .iter()
            .chain(items)
            .flat_map(|text| quoted(text)))
        .chain(code.split([' ', '(', '*', '\n']))
        .chain([twin.as_str()]);
        let others = words.filter(|word| word != name);
        others
            .filter_map(|word| Some(pages.get_key_value(word)?.0.as_str()))
            .collect()
    }

    fn render(&self, pages: &BTreeMap<String, Page>) -> String {
        let Declaration {
            kind,
            name,
            code: declared,
            comment,
            ..
        } = &self.declaration;
        let paragraphs: Vec<_> = comment.paragraphs.iter().map(|text| prose(text)).collect();
        let gives_only_status = *kind == Kind::Function
            && declared.starts_with("int ")
            && !comment
                .paragraphs
                .iter()
                .any(|text| text.contains("Returns") || text.starts_with("Like "));
        let success = format!(
            "`{}_OK`, or a negative error code.",
            self.library.to_uppercase()
        );
        let links = self
            .related(pages)
            .into_iter()
            .map(|name| format!(".BR {name} (3),\n"));
        let synopsis = code([self.preamble, ""].into_iter().chain(declared.lines()));
        let example = match comment.example.is_empty() {
            true => String::new(),
            false => code(comment.example.iter().map(String::as_str)),
        };
        let sections = [
            (
                "NAME",
                format!(
                    "{name} \\- {}",
                    literal(&comment.first_sentence().replace('`', ""))
                ),
            ),
            (
                "SYNOPSIS",
                format!(
                    "{synopsis}\n.PP\n{}",
                    prose(&format!("Link with `-l{}`.", self.library))
                ),
            ),
            ("DESCRIPTION", paragraphs.join("\n.PP\n")),
            ("ARGUMENTS", list(&comment.arguments)),
            (
                "RETURN VALUE",
                if gives_only_status {
                    prose(&success)
                } else {
                    String::new()
                },
            ),
            ("ERRORS", list(&comment.errors)),
            ("EXAMPLE", example),
            ("SEE ALSO", links.collect::<String>() + ".BR papi (1)"),
        ];
        let sections = (sections.iter().filter(|(_, text)| !text.is_empty()))
            .map(|(title, text)| format!(".SH {title}\n{text}\n"));
        let version = env!("CARGO_PKG_VERSION");
        format!(
            ".TH {name} 3 \"\" \"papi-rs {version}\"\n.nh\n.ad l\n{}",
            sections.collect::<String>()
        )
    }
}
