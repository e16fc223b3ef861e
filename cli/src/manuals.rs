//! The files of an installation that follow from the argument definitions and the headers.

mod comment;
mod declarations;
mod section3;

use std::fs;
use std::path::Path;

use anyhow::Context;
use clap::Command;
use clap_complete::Shell;

/// Writes a manual page and completions for `papi` and for each of its other names, and their links.
pub fn generate(
    prefix: &Path,
    papi: Command,
    links: impl Iterator<Item = Command>,
) -> anyhow::Result<()> {
    let write = |path: String, content: &[u8]| {
        let path = prefix.join(path);
        fs::create_dir_all(path.parent().unwrap_or(prefix))
            .and_then(|()| fs::write(&path, content))
            .with_context(|| format!("cannot write {}", path.display()))
    };
    let bin = prefix.join("bin");
    let manuals = prefix.join("share/man/man1");
    for folder in [&bin, &manuals] {
        fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    }
    for (name, page) in section3::pages(&prefix.join("include"))? {
        write(format!("share/man/man3/{name}.3"), page.as_bytes())?;
    }
    for mut command in links.chain([papi]) {
        let name = command.get_name().to_owned();
        clap_mangen::generate_to(command.clone(), &manuals)
            .with_context(|| format!("cannot write the manual page of {name}"))?;
        for (shell, path) in [
            (Shell::Bash, format!("bash-completion/completions/{name}")),
            (Shell::Zsh, format!("zsh/site-functions/_{name}")),
            (
                Shell::Fish,
                format!("fish/vendor_completions.d/{name}.fish"),
            ),
        ] {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut command, &name, &mut script);
            write(format!("share/{path}"), &script)?;
        }
        let link = bin.join(&name);
        if name != "papi" && link.symlink_metadata().is_err() {
            std::os::unix::fs::symlink("papi", &link)
                .with_context(|| format!("cannot make {}", link.display()))?;
        }
    }
    Ok(())
}
