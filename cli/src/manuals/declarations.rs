//! The commented declarations of a C header, and those of the Fortran module.

use super::comment::Comment;

/// How the comment starts that describes the arguments and errors which recur in a file.
const SHARED: &str = "What many of the following share";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Function,
    Type,
    Subroutine,
}

#[derive(Clone)]
pub struct Declaration {
    pub kind: Kind,
    pub name: String,
    pub code: String,
    pub parameters: Vec<String>,
    pub comment: Comment,
}

pub struct File {
    pub declarations: Vec<Declaration>,
    pub shared: Comment,
}

fn last_word(text: &str) -> &str {
    let mut words = text.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.find(|word| !word.is_empty()).unwrap_or_default()
}

/// The name in a C declaration, which for a pointer to a function is in the first parentheses.
fn declared_name(code: &str) -> &str {
    match code.split_once('(') {
        Some((_, rest)) if rest.starts_with('*') => {
            last_word(rest.split(')').next().unwrap_or(rest))
        }
        Some((start, _)) => last_word(start),
        None => last_word(code),
    }
}

/// The parts of a text between the separators that are outside any brackets.
fn outer_parts(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |letter| {
        depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
        letter == separator && depth == 0
    })
}

fn parameters(code: &str) -> Vec<String> {
    let list = code
        .split_once('(')
        .and_then(|(_, rest)| rest.rsplit_once(')'));
    let names = outer_parts(list.unwrap_or_default().0, ',').map(declared_name);
    (names
        .filter(|name| !["", "void"].contains(name))
        .map(str::to_owned))
    .collect()
}

fn is_shared(comment: &Comment) -> bool {
    comment.first_sentence().starts_with(SHARED)
}

pub fn of_header(text: &str) -> File {
    let (mut declarations, mut shared) = (Vec::new(), Comment::default());
    let blocks = text.split("\n/**\n").skip(1);
    for (lines, rest) in blocks.filter_map(|block| block.split_once("\n */\n")) {
        let lines: Vec<_> = lines
            .lines()
            .map(|line| line.get(" * ".len()..).unwrap_or_default())
            .collect();
        let (comment, code) = (
            Comment::parse(&lines),
            outer_parts(rest, ';').next().unwrap_or(rest),
        );
        let (kind, name, parameters) = match code.split([' ', '\n']).next() {
            _ if is_shared(&comment) => {
                shared = comment;
                continue;
            }
            Some("#define" | "enum") => continue,
            Some("typedef") if code.contains('}') => (Kind::Type, last_word(code), Vec::new()),
            Some("typedef") => (Kind::Type, declared_name(code), Vec::new()),
            _ => (Kind::Function, declared_name(code), parameters(code)),
        };
        declarations.push(Declaration {
            kind,
            name: name.to_owned(),
            code: format!("{code};"),
            parameters,
            comment,
        });
    }
    File {
        declarations,
        shared,
    }
}

pub fn of_module(text: &str) -> File {
    let (mut declarations, mut shared) = (Vec::new(), Comment::default());
    for block in text.split("\n\n") {
        let (comment, code): (Vec<_>, Vec<_>) = block
            .lines()
            .partition(|line| line.trim_start().starts_with('!'));
        let comment: Vec<_> = comment
            .iter()
            .map(|line| line.trim_start().get("! ".len()..).unwrap_or_default())
            .collect();
        let comment = Comment::parse(&comment);
        let code = (code.iter().filter_map(|line| line.strip_prefix("    ")))
            .filter(|line| !["import", "end subroutine"].contains(&line.trim()));
        let code = code.collect::<Vec<_>>().join("\n");
        if is_shared(&comment) {
            shared = comment;
        } else if code.starts_with("subroutine ") {
            let heading = code.split_inclusive(')').next().unwrap_or_default();
            let (name, parameters) = (declared_name(heading).to_owned(), parameters(heading));
            declarations.push(Declaration {
                kind: Kind::Subroutine,
                name,
                code,
                parameters,
                comment,
            });
        }
    }
    File {
        declarations,
        shared,
    }
}
