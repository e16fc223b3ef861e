//! Generates the C and Fortran headers into `OUT_DIR/include`. `make headers` copies them to `include/`.

#[path = "../../bindings/fortran/generate.rs"]
mod fortran;

use std::path::{Path, PathBuf};
use std::{env, fs};

use cbindgen::{Bindings, Builder, Config};

/// The functions that `PAPIX_NO_LEGACY_API` hides.
const LEGACY: [&str; 7] = [
    "PAPI_num_counters",
    "PAPI_start_counters",
    "PAPI_read_counters",
    "PAPI_accum_counters",
    "PAPI_stop_counters",
    "PAPI_flops",
    "PAPI_flips",
];
const NOTICE: &str = "Generated from src/abi, src/ffi and include/templates by `make headers`.";
const TYPES: &str = "src/abi/types.rs";

pub fn generate() {
    for input in ["src/abi", "src/ffi", "include/templates", "cbindgen.toml"] {
        println!("cargo::rerun-if-changed={input}");
    }

    let types = public_types();
    let constants = ["src/abi/constants.rs", "src/abi/enumerations.rs"];
    let constants = render(&mut parse(&constants, &[]), |_| true);
    let presets = render(&mut parse(&["src/abi/presets.rs"], &[]), |_| true);
    let mut api = parse(&["src/abi/mod.rs", "src/ffi/mod.rs"], &types);
    let extensions = render(&mut api, |name| name.starts_with("PAPIX_"));
    api.constants.clear();
    let legacy = render(&mut api, |name| LEGACY.contains(&name));
    let declarations = render(&mut api, |name| {
        (name.starts_with("PAPI_") || name == "vptr_t") && !LEGACY.contains(&name)
    });

    let sections = [
        ("@NOTICE@", NOTICE.to_owned()),
        ("@CONSTANTS@", with_enumerations(&constants)),
        ("@PRESETS@", with_enumerations(&presets)),
        (
            "@DECLARATIONS@",
            with_plain_pointers(&with_bit_fields(&with_tags(&declarations, &types))),
        ),
        ("@LEGACY@", legacy),
        ("@EXTENSIONS@", extensions),
    ];
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("include");
    fs::create_dir_all(&folder).expect("OUT_DIR is writable");
    for header in ["papi.h", "papiStdEventDefs.h", "papi_ext.h"] {
        let template = read(format!("include/templates/{header}.in"));
        let text = sections.iter().fold(template, |text, (mark, section)| {
            text.replace(mark, section)
        });
        fs::write(folder.join(header), text).expect("OUT_DIR is writable");
    }
    for (file, text) in fortran::files(NOTICE) {
        fs::write(folder.join(file), text).expect("OUT_DIR is writable");
    }
}

fn read(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// A type of the interface, with the C tag that its `doc(alias)` gives.
struct PublicType {
    name: String,
    tag: Option<String>,
}

fn public_types() -> Vec<PublicType> {
    let mut types = Vec::new();
    let mut tag = None;
    for line in read(TYPES).lines() {
        if line.starts_with("#[doc(alias") {
            tag = line.split('"').nth(1).map(str::to_owned);
        } else if let ["pub", "struct" | "union" | "type", name, ..] =
            line.split(' ').collect::<Vec<_>>()[..]
        {
            types.push(PublicType {
                name: name.to_owned(),
                tag: tag.take(),
            });
        }
    }
    types
}

/// Parses source files. `types` are declared even if no function mentions them.
fn parse(sources: &[&str], types: &[PublicType]) -> Bindings {
    let mut config = Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    config.export.include = types.iter().map(|public| public.name.clone()).collect();
    let builder = sources.iter().fold(Builder::new(), Builder::with_src);
    builder
        .with_config(config)
        .generate()
        .unwrap_or_else(|error| panic!("cbindgen: {error}"))
}

/// The C declarations of the constants, types and functions whose names are `wanted`.
fn render(api: &mut Bindings, wanted: impl Fn(&str) -> bool) -> String {
    let all = (
        api.constants.clone(),
        api.items.clone(),
        api.functions.clone(),
    );
    api.constants
        .retain(|constant| wanted(constant.path.name()));
    api.items.retain(|item| wanted(item.deref().name()));
    api.functions
        .retain(|function| wanted(function.path.name()));
    let mut text = Vec::new();
    api.write(&mut text);
    (api.constants, api.items, api.functions) = all;
    let text = String::from_utf8(text).expect("Rust source is UTF-8");
    text.trim().replace("\n\n#define", "\n#define")
}

/// Turns each run of macros under a comment that starts with "Enumeration" into an `enum`.
fn with_enumerations(macros: &str) -> String {
    let groups = macros.split("\n\n").map(|group| {
        let Some(title) = group.strip_prefix("/**\n * Enumeration") else {
            return group.to_owned();
        };
        let (comment, body) = group.split_once(" */\n").expect("a comment ends");
        let members = body.lines().map(|line| {
            let member = line.trim_start_matches("#define ");
            format!("    {}", member.replacen(' ', " = ", 1))
        });
        let members = members.collect::<Vec<_>>().join(",\n");
        match title
            .strip_prefix(" `")
            .and_then(|rest| rest.split_once('`'))
        {
            Some((name, _)) => format!("{comment} */\ntypedef enum {{\n{members}\n}} {name};"),
            None => format!("{comment} */\nenum {{\n{members}\n}};"),
        }
    });
    groups.collect::<Vec<_>>().join("\n\n")
}

/// Gives the structures their tags, which programs use in forward declarations.
fn with_tags(declarations: &str, types: &[PublicType]) -> String {
    const OPENING: &str = "typedef struct ";
    let mut text = declarations.to_owned();
    for PublicType { name, tag } in types {
        let Some(tag) = tag else { continue };
        let end = text
            .find(&format!("}} {name};"))
            .expect("cbindgen declares every public type");
        let start = text[..end]
            .rfind(OPENING)
            .expect("only structures have tags");
        text.insert_str(start + OPENING.len(), &format!("{tag} "));
    }
    text
}

/// Spells the flag word of `PAPI_component_info_t` as bit fields, which Rust does not have.
fn with_bit_fields(declarations: &str) -> String {
    let flags = parse(&["src/abi/component_flags.rs"], &[]).constants;
    let mut fields: Vec<String> = flags
        .iter()
        .map(|flag| {
            format!(
                "    unsigned int {} : 1;\n",
                flag.path.name().to_lowercase()
            )
        })
        .collect();
    fields.push(format!(
        "    unsigned int reserved_bits : {};\n",
        32 - flags.len()
    ));
    let closing = "} PAPI_component_info_t;";
    declarations.replace(
        &format!("    unsigned int flags;\n{closing}"),
        &(fields.concat() + closing),
    )
}

/// Spells out each `vptr_t`, since the papi-sys crate binds only the types whose names PAPI 6 had.
fn with_plain_pointers(declarations: &str) -> String {
    declarations.replace(" vptr_t ", " void *")
}
