//! The installation that this command belongs to, and the environment that preloads it.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};

const LIBRARY: &str = "lib/libpapi.so.7.2";
/// An empty library for each other SONAME of PAPI.
const STUBS: &str = "lib/papi-rs/compat";
/// Links to the library and the stubs, under names that no other PAPI has.
const ALIASES: &str = "lib/papi-rs/aliases";
const ALIAS_PREFIX: &str = "papi-rs-";
const EMULATOR: &str = "libexec/papi-rs/emulate";
/// What the dynamic loader takes for a separator or a variable, in any list of paths.
const LOADER_SYNTAX: [&str; 6] = [":", ";", "${", "$LIB", "$ORIGIN", "$PLATFORM"];

pub struct Prefix(PathBuf);

impl Prefix {
    /// The folder above the one that holds this executable, wherever a link to it may be.
    pub fn find() -> Result<Self> {
        let executable = env::current_exe().context("cannot find this command's own file")?;
        let root = executable.ancestors().nth(2).unwrap_or(Path::new("/"));
        let prefix = Self(root.to_owned());
        ensure!(
            prefix.library().is_file(),
            "{} is missing. Leave the papi command in its installation, and link to it instead of copying it.",
            prefix.library().display()
        );
        Ok(prefix)
    }

    pub fn library(&self) -> PathBuf {
        self.0.join(LIBRARY)
    }

    /// The script that runs a program under the emulator.
    pub fn emulator(&self) -> Result<PathBuf> {
        ensure!(
            cfg!(any(target_arch = "x86_64", target_arch = "aarch64")),
            "the emulator runs only on x86-64 and arm64."
        );
        let script = self.0.join(EMULATOR);
        ensure!(
            script.is_file(),
            "this installation has no emulator ({} is missing). Install pkg-config and Valgrind's development files \
             (Debian: valgrind; Fedora: valgrind-devel and valgrind-tools-devel), then run make install again.",
            script.display()
        );
        ensure!(
            !self.has_space(),
            "Valgrind cannot start from \"{}\". Move the installation to a path without spaces.",
            self.0.display()
        );
        Ok(script)
    }

    /// Runs `program` with the library preloaded. The caller adds the program's arguments.
    pub fn command(&self, program: &OsStr, emulate: bool) -> Result<Command> {
        let mut command = Command::new(if emulate {
            self.emulator()?.into()
        } else {
            program.to_owned()
        });
        command
            .args(emulate.then_some(program))
            .envs(self.environment()?);
        Ok(command)
    }

    /// The variables that preload the library and the stubs, merged with this process's own.
    pub fn environment(&self) -> Result<Vec<(&'static str, OsString)>> {
        let path = self.0.to_string_lossy();
        if let Some(syntax) = LOADER_SYNTAX.iter().find(|&syntax| path.contains(syntax)) {
            bail!(
                "the dynamic loader cannot preload from \"{path}\". Move the installation to a path without \"{syntax}\"."
            );
        }
        let mut variables = Vec::new();
        let mut ours: Vec<OsString> = self.libraries()?.into_iter().map(Into::into).collect();
        // LD_PRELOAD is split at spaces, but a search path is not.
        if self.has_space() {
            for library in &mut ours {
                let name = Path::new(library).file_name().unwrap_or_default();
                *library = [ALIAS_PREFIX.as_ref(), name].into_iter().collect();
            }
            let mut folders = vec![self.0.join(ALIASES).into_os_string()];
            folders.extend(env::var_os("LD_LIBRARY_PATH").filter(|theirs| !theirs.is_empty()));
            variables.push(("LD_LIBRARY_PATH", folders.join(":".as_ref())));
        }
        let theirs = env::var_os("LD_PRELOAD").unwrap_or_default();
        variables.push(("LD_PRELOAD", merge_preloads(&ours, &theirs)));
        Ok(variables)
    }

    fn has_space(&self) -> bool {
        self.0.as_os_str().as_bytes().contains(&b' ')
    }

    /// The library, then the stubs.
    fn libraries(&self) -> Result<Vec<PathBuf>> {
        let (library, folder) = (self.library(), self.0.join(STUBS));
        let mut paths: Vec<PathBuf> = fs::read_dir(&folder)
            .and_then(|entries| {
                entries
                    .map(|entry| Ok(entry?.path()))
                    .collect::<io::Result<_>>()
            })
            .with_context(|| format!("cannot read {}; install again", folder.display()))?;
        paths.retain(|path| is_papi(path.as_os_str()) && path.file_name() != library.file_name());
        paths.sort();
        paths.insert(0, library);
        Ok(paths)
    }
}

fn is_papi(library: &OsStr) -> bool {
    let name = Path::new(library).file_name().unwrap_or_default();
    name.as_bytes().starts_with(b"libpapi.so")
}

/// The user's libraries stay in front, where sanitizers and wrappers need to be. Another PAPI goes behind.
fn merge_preloads(ours: &[OsString], theirs: &OsStr) -> OsString {
    let ours: Vec<&OsStr> = ours.iter().map(OsString::as_os_str).collect();
    let (behind, in_front): (Vec<_>, Vec<_>) = theirs
        .as_bytes()
        .split(|byte| b" :".contains(byte))
        .map(OsStr::from_bytes)
        .filter(|entry| !entry.is_empty() && !ours.contains(entry))
        .partition(|entry| is_papi(entry));
    [in_front, ours, behind].concat().join(":".as_ref())
}

#[cfg(test)]
mod tests {
    use super::merge_preloads;

    #[test]
    fn the_users_preloads_are_kept_and_ours_are_not_repeated() {
        let ours = ["/p/libpapi.so.7.2".into(), "/p/libpapi.so.5".into()];
        let merged = |theirs: &str| merge_preloads(&ours, theirs.as_ref());
        assert_eq!(merged(""), "/p/libpapi.so.7.2:/p/libpapi.so.5");
        assert_eq!(
            merged(" /usr/libpapi.so.6.0 libasan.so::/p/libpapi.so.5:/a/tool.so"),
            "libasan.so:/a/tool.so:/p/libpapi.so.7.2:/p/libpapi.so.5:/usr/libpapi.so.6.0"
        );
    }
}
