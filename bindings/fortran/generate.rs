//! The Fortran headers and the source of the `papi` module.

use std::fs;

use super::read;

const CONSTANTS: [&str; 3] = [
    "src/abi/constants.rs",
    "src/abi/enumerations.rs",
    "src/abi/presets.rs",
];
const ROUTINES: &str = "src/ffi/fortran";

/// The name and the text of each file.
pub fn files(notice: &str) -> [(&'static str, String); 4] {
    let constants = constants();
    let each = |line: fn(&str, &str) -> String| -> String {
        let lines = constants.iter();
        lines
            .map(|(name, value)| line(name, &literal(*value)))
            .collect()
    };
    // These lines suit both source forms, and stay within the 72 columns of the fixed one.
    let heading = "! The constants of PAPI. Generated from src/abi by `make headers`.\n\n";
    let macros = each(|name, value| format!("#define {name} {value}\n"));
    let statements =
        each(|name, value| format!("      INTEGER {name}\n      PARAMETER ({name}={value})\n"));
    let parameters =
        each(|name, value| format!("  integer(c_int), parameter :: {name} = {value}\n"));
    let module = read("include/templates/papi.f90.in")
        .replace("@NOTICE@", notice)
        .replace("@CONSTANTS@\n", &parameters)
        .replace("@INTERFACES@\n", &interfaces().join("\n"));
    [
        ("fpapi.h", format!("{heading}{macros}")),
        ("f77papi.h", format!("{heading}{statements}")),
        ("f90papi.h", format!("{heading}{statements}")),
        ("papi.f90", module),
    ]
}

/// No parentheses where they can be avoided, because a DATA statement does not take them.
fn literal(value: i32) -> String {
    match value {
        i32::MIN => "(-2147483647-1)".to_owned(),
        _ => value.to_string(),
    }
}

/// Every constant of the interface, as the 32 bits that C passes.
fn constants() -> Vec<(String, i32)> {
    let mut constants: Vec<(String, i32)> = Vec::new();
    let source = CONSTANTS.map(read).concat();
    for item in source.split("\npub const ").skip(1) {
        let (name, rest) = item.split_once(':').expect("a constant has a type");
        let expression = rest.split(['=', ';']).nth(1).expect("and a value");
        let value = evaluate(expression, &constants);
        constants.push((name.to_owned(), value));
    }
    constants.retain(|(name, _)| !name.ends_with("_idx"));
    constants
}

/// Understands numbers, earlier constants, `|` and `-`. Anything else stops the build.
fn evaluate(expression: &str, known: &[(String, i32)]) -> i32 {
    let expression = expression.trim();
    if let Some((left, right)) = expression.split_once('|') {
        return evaluate(left, known) | evaluate(right, known);
    }
    if let Some((left, right)) = expression.rsplit_once('-') {
        let left = if left.is_empty() { "0" } else { left };
        return evaluate(left, known) - evaluate(right, known);
    }
    if let Some((_, value)) = known.iter().find(|(name, _)| name == expression) {
        return *value;
    }
    let digits = expression.replace('_', "");
    let number = match digits.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => digits.parse(),
    };
    number.unwrap_or_else(|_| panic!("cannot evaluate `{expression}` for Fortran")) as i32
}

/// An interface for each declaration inside `routines!`, in the order of their names.
fn interfaces() -> Vec<String> {
    let mut interfaces = Vec::new();
    for file in fs::read_dir(ROUTINES).expect("the sources are readable") {
        let source = read(file.expect("the sources are readable").path());
        if let Some((_, routines)) = source.split_once("\nroutines! {") {
            let parts: Vec<_> = routines.split("\n    fn ").collect();
            let commented = |pair: &[&str]| (interface(pair[1]), comment_at_end(pair[0]));
            interfaces.extend(parts.windows(2).map(commented));
        }
    }
    interfaces.sort();
    (interfaces.into_iter())
        .map(|(interface, comment)| comment + &interface)
        .collect()
}

/// The `///` lines that end a text, as a Fortran comment.
fn comment_at_end(text: &str) -> String {
    let lines = text
        .lines()
        .rev()
        .map_while(|line| line.strip_prefix("    ///"));
    lines.fold(String::new(), |rest, line| format!("    !{line}\n{rest}"))
}

fn interface(routine: &str) -> String {
    let signature = routine.split(" {").next().unwrap_or_default();
    let signature = signature.split(" where ").next().unwrap_or_default();
    let [names, arguments, result] = signature.split(['(', ')']).collect::<Vec<_>>()[..] else {
        panic!("cannot read the declaration `{signature}`")
    };
    let arguments = arguments.split(',').map(|argument| (argument, false));
    let (dummies, declarations): (Vec<_>, String) = arguments
        .chain([(result.trim_start_matches(" ->"), true)])
        .filter_map(|(argument, is_result)| {
            let (dummy, kind) = argument.trim().split_once(": ")?;
            let declared = declaration(kind, is_result);
            Some((dummy, format!("      {declared} :: {dummy}\n")))
        })
        .unzip();
    let name = names.split(' ').next().unwrap_or_default();
    let dummies: Vec<_> = dummies.chunks(6).map(|line| line.join(", ")).collect();
    let dummies = dummies.join(", &\n        ");
    format!(
        "    subroutine PAPIF_{name}({dummies})\n      import\n{declarations}    end subroutine\n"
    )
}

/// The Fortran for a type of `src/ffi/fortran/arguments.rs`.
fn declaration(kind: &str, is_result: bool) -> String {
    // A variable keeps its value when a call fails, which `out` would let a compiler discard.
    let (kind, intent) = match kind.strip_suffix("Variable") {
        Some(kind) => (kind, "inout"),
        None => (kind, if is_result { "out" } else { "in" }),
    };
    let declared = match kind {
        "Int" => "integer(c_int)",
        "Long" => "integer(c_long_long)",
        "Real" => "real(c_float)",
        "Codes" => "integer(c_int), dimension(*)",
        "Counts" => "integer(c_long_long), dimension(*)",
        "Text" => "character(len=*)",
        "IdFunction" => return "integer(c_int), external".to_owned(),
        _ => panic!("`{kind}` has no Fortran declaration"),
    };
    format!("{declared}, intent({intent})")
}
