//! Which function holds a piece of code, from the symbols of its ELF file.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use elf::ElfStream;
use elf::abi::{PT_LOAD, SHF_EXECINSTR, STB_LOCAL, STT_FUNC, STT_GNU_IFUNC};
use elf::endian::AnyEndian;
use elf::note::{Note, NoteGnuBuildId};
use papi::Code;

use super::demangle::demangle;

pub const NO_SYMBOL: &str = "[no symbol]";

type Elf = ElfStream<AnyEndian, File>;

struct Symbol {
    addresses: Range<u64>,
    is_local: bool,
    name: String,
}

#[derive(Default)]
struct Table {
    /// The offsets in the file of each segment, with its address.
    segments: Vec<(Range<u64>, u64)>,
    /// By address.
    symbols: Vec<Symbol>,
}

#[derive(Default)]
pub struct Symbols {
    tables: HashMap<Arc<Path>, Table>,
    /// The files whose symbols could not be read, with the reasons.
    pub failures: Vec<String>,
}

/// Where distributions install the symbols that they strip.
fn debug_file(elf: &mut Elf) -> Option<PathBuf> {
    let section = *elf.section_header_by_name(".note.gnu.build-id").ok()??;
    let Note::GnuBuildId(NoteGnuBuildId(id)) = elf.section_data_as_notes(&section).ok()?.next()?
    else {
        return None;
    };
    let hex = String::from_iter(id.iter().map(|byte| format!("{byte:02x}")));
    let (folder, name) = hex.split_at_checked(2)?;
    Some(format!("/usr/lib/debug/.build-id/{folder}/{name}.debug").into())
}

fn open(path: &Path) -> Result<Elf> {
    Ok(Elf::open_stream(File::open(path)?)?)
}

impl Table {
    fn read(path: &Path) -> Result<Self> {
        let mut elf = open(path)?;
        let loaded = elf
            .segments()
            .iter()
            .filter(|segment| segment.p_type == PT_LOAD);
        let segments = loaded.map(|own| {
            (
                own.p_offset..own.p_offset.saturating_add(own.p_filesz),
                own.p_vaddr,
            )
        });
        let mut table = Self {
            segments: segments.collect(),
            symbols: Vec::new(),
        };
        table.add_functions(&mut elf)?;
        table.add_stubs(&mut elf)?;
        if let Some(mut debug) = debug_file(&mut elf).and_then(|path| open(&path).ok()) {
            table.add_functions(&mut debug)?;
        }
        // Of a function's aliases, the one that a program would call comes first.
        table.symbols.sort_by_cached_key(|own| {
            let underscores = own.name.len() - own.name.trim_start_matches('_').len();
            (
                own.addresses.start,
                own.is_local,
                underscores,
                own.name.len(),
                own.name.clone(),
            )
        });
        table.symbols.dedup_by_key(|own| own.addresses.start);
        Ok(table)
    }

    fn add_functions(&mut self, elf: &mut Elf) -> Result<()> {
        let ends = Vec::from_iter(
            elf.section_headers()
                .iter()
                .map(|own| own.sh_addr.saturating_add(own.sh_size)),
        );
        let is_stripped = elf.symbol_table()?.is_none();
        let found = if is_stripped {
            elf.dynamic_symbol_table()?
        } else {
            elf.symbol_table()?
        };
        let Some((symbols, names)) = found else {
            return Ok(());
        };
        for symbol in symbols.iter().filter(|own| {
            [STT_FUNC, STT_GNU_IFUNC].contains(&own.st_symtype()) && !own.is_undefined()
        }) {
            // Assembly may state no size. With every symbol at hand, it lasts until the next.
            let end = match ends.get(usize::from(symbol.st_shndx)) {
                Some(&end) if symbol.st_size == 0 && !is_stripped => end,
                _ => symbol.st_value.saturating_add(symbol.st_size),
            };
            self.symbols.push(Symbol {
                addresses: symbol.st_value..end,
                is_local: symbol.st_bind() == STB_LOCAL,
                name: String::from_utf8_lossy(names.get_raw(symbol.st_name as usize)?).into_owned(),
            });
        }
        Ok(())
    }

    /// The jumps to other libraries have no symbols.
    fn add_stubs(&mut self, elf: &mut Elf) -> Result<()> {
        let (sections, names) = elf.section_headers_with_strtab()?;
        for section in sections
            .iter()
            .filter(|own| own.sh_flags & u64::from(SHF_EXECINSTR) != 0)
        {
            let name = names.and_then(|names| names.get(section.sh_name as usize).ok());
            if name.is_some_and(|name| name.contains("plt")) {
                let addresses = section.sh_addr..section.sh_addr.saturating_add(section.sh_size);
                self.symbols.push(Symbol {
                    addresses,
                    is_local: true,
                    name: "[plt]".to_owned(),
                });
            }
        }
        Ok(())
    }

    fn find(&self, offset: u64) -> Option<&str> {
        let (offsets, start) = self
            .segments
            .iter()
            .find(|(offsets, _)| offsets.contains(&offset))?;
        let address = start.wrapping_add(offset - offsets.start);
        let symbol = self.symbols[..self
            .symbols
            .partition_point(|own| own.addresses.start <= address)]
            .last()?;
        symbol.addresses.contains(&address).then_some(&symbol.name)
    }
}

impl Symbols {
    /// The function's name and its file.
    pub fn locate(&mut self, code: &Code) -> (String, String) {
        let Code::File { path, offset } = code else {
            let name = if *code == Code::Kernel {
                "[kernel]"
            } else {
                "[JIT or vDSO]"
            };
            return (name.to_owned(), String::new());
        };
        let table = self.tables.entry(path.clone()).or_insert_with(|| {
            let note = |error: &anyhow::Error| {
                self.failures.push(format!(
                    "Cannot read the symbols of {}: {error}.",
                    path.display()
                ))
            };
            Table::read(path).inspect_err(note).unwrap_or_default()
        });
        (
            table.find(*offset).map_or(NO_SYMBOL.to_owned(), demangle),
            path.display().to_string(),
        )
    }
}
