//! A function's comment: paragraphs, and then any of `# Arguments`, `# Errors` and `# Example`.

/// A line such as "- `a`, `b`: what they are", with the indented lines after it.
#[derive(Clone)]
pub struct Item {
    pub names: Vec<String>,
    pub text: String,
}

#[derive(Clone, Default)]
pub struct Comment {
    pub paragraphs: Vec<String>,
    pub arguments: Vec<Item>,
    pub errors: Vec<Item>,
    pub example: Vec<String>,
}

/// What a text has between backquotes.
pub fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn items(lines: &[&str]) -> Vec<Item> {
    let text = format!("\n{}", lines.join("\n"));
    let item = |item: &str| {
        let (names, text) = item.split_once(": ")?;
        Some(Item {
            names: quoted(names).map(str::to_owned).collect(),
            text: text.split_whitespace().collect::<Vec<_>>().join(" "),
        })
    };
    text.split("\n- ").filter_map(item).collect()
}

impl Comment {
    /// The lines are without their comment marks.
    pub fn parse(lines: &[&str]) -> Self {
        let mut comment = Self::default();
        for section in lines.chunk_by(|_, next| !next.starts_with("# ")) {
            match section {
                ["# Arguments", rest @ ..] => comment.arguments = items(rest),
                ["# Errors", rest @ ..] => comment.errors = items(rest),
                ["# Example", rest @ ..] => {
                    let code = rest.iter().filter(|line| !line.starts_with("```"));
                    comment.example = code.map(|&line| line.to_owned()).collect();
                }
                _ => {
                    let paragraphs = section
                        .split(|line| line.is_empty())
                        .filter(|lines| !lines.is_empty());
                    comment
                        .paragraphs
                        .extend(paragraphs.map(|lines| lines.join(" ")));
                }
            }
        }
        comment
    }

    pub fn first_sentence(&self) -> &str {
        let first = self.paragraphs.first().map_or("", String::as_str);
        first
            .split(". ")
            .next()
            .unwrap_or(first)
            .trim_end_matches('.')
    }

    /// The function that "Like `name`" refers to.
    pub fn model(&self) -> Option<&str> {
        quoted(self.first_sentence().strip_prefix("Like ")?).next()
    }

    /// Takes from another comment the arguments that this one leaves out, and the errors if this one has none.
    pub fn follow(&mut self, model: &Self) {
        self.arguments.extend_from_slice(&model.arguments);
        if self.errors.is_empty() {
            self.errors.clone_from(&model.errors);
        }
    }

    /// Completes it from a file's shared comment. An error there applies if it quotes one of the parameters.
    pub fn complete(&mut self, parameters: &[String], shared: &Self) {
        let known = [&self.arguments[..], &shared.arguments].concat();
        let describe = |parameter: &String| {
            let text = known
                .iter()
                .find(|item| item.names.contains(parameter))?
                .text
                .clone();
            Some(Item {
                names: vec![parameter.clone()],
                text,
            })
        };
        self.arguments = parameters.iter().filter_map(describe).collect();
        let applies = |error: &&Item| {
            quoted(&error.text).any(|name| parameters.iter().any(|own| own == name))
        };
        self.errors
            .extend(shared.errors.iter().filter(applies).cloned());
    }
}
