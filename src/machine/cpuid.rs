//! Caches and TLBs as x86's CPUID instruction describes them.
//!
//! The layouts are those of Intel's SDM, volume 2A, and AMD's APM, volume 3, appendix E.

use raw_cpuid::{CacheType, CpuId, CpuIdReader, CpuIdResult, DatType};

use super::caches::Associativity::{self, Full, Unknown, Ways};
use super::caches::Contents::{self, Data, Instructions, Unified};
use super::caches::{Cache, Tlb};

// 4 MiB pages are left out: 64-bit mode has none.
const PAGE_4K: u32 = 1 << 12;
const PAGE_2M: u32 = 1 << 21;
const PAGE_1G: u32 = 1 << 30;

/// Leaf 2's TLB descriptors from Nehalem on: code, level, contents, page size, entries, ways.
/// Processors from Ice Lake on use leaf 0x18.
const DESCRIPTORS: &[(u8, u32, Contents, u32, u32, Associativity)] = &[
    (0x01, 1, Instructions, PAGE_4K, 32, Ways(4)),
    (0x03, 1, Data, PAGE_4K, 64, Ways(4)),
    (0x55, 1, Instructions, PAGE_2M, 7, Full),
    (0x5a, 1, Data, PAGE_2M, 32, Ways(4)),
    (0x61, 1, Instructions, PAGE_4K, 48, Full),
    (0x63, 1, Data, PAGE_2M, 32, Ways(4)),
    (0x63, 1, Data, PAGE_1G, 4, Ways(4)),
    (0x64, 2, Data, PAGE_4K, 512, Ways(4)),
    (0x6a, 1, Data, PAGE_4K, 64, Ways(8)),
    (0x6b, 2, Data, PAGE_4K, 256, Ways(8)),
    (0x6c, 2, Data, PAGE_2M, 128, Ways(8)),
    (0x6d, 2, Data, PAGE_1G, 16, Full),
    (0x76, 1, Instructions, PAGE_2M, 8, Full),
    (0xa0, 1, Data, PAGE_4K, 32, Full),
    (0xb0, 1, Instructions, PAGE_4K, 128, Ways(4)),
    (0xb1, 1, Instructions, PAGE_2M, 8, Ways(4)),
    (0xb2, 1, Instructions, PAGE_4K, 64, Ways(4)),
    (0xb3, 1, Data, PAGE_4K, 128, Ways(4)),
    (0xb5, 1, Instructions, PAGE_4K, 64, Ways(8)),
    (0xb6, 1, Instructions, PAGE_4K, 128, Ways(8)),
    (0xc1, 2, Unified, PAGE_4K, 1024, Ways(8)),
    (0xc1, 2, Unified, PAGE_2M, 1024, Ways(8)),
    (0xc3, 2, Unified, PAGE_4K, 1536, Ways(6)),
    (0xc3, 2, Unified, PAGE_2M, 1536, Ways(6)),
    (0xc3, 2, Unified, PAGE_1G, 16, Ways(4)),
    (0xca, 2, Unified, PAGE_4K, 512, Ways(4)),
];

pub fn reader(cpuid: fn(u32, u32) -> [u32; 4]) -> impl CpuIdReader {
    move |leaf, subleaf| {
        let [eax, ebx, ecx, edx] = cpuid(leaf, subleaf);
        CpuIdResult { eax, ebx, ecx, edx }
    }
}

pub fn caches(reader: impl CpuIdReader) -> Vec<Cache> {
    let listed = CpuId::with_cpuid_reader(reader).get_cache_parameters();
    let caches = listed.into_iter().flatten().filter_map(|cache| {
        let lines = cache.sets() * cache.associativity() * cache.physical_line_partitions();
        Some(Cache {
            level: cache.level().into(),
            contents: match cache.cache_type() {
                CacheType::Data => Data,
                CacheType::Instruction => Instructions,
                CacheType::Unified => Unified,
                CacheType::Null | CacheType::Reserved => return None,
            },
            size: (lines * cache.coherency_line_size()) as u64,
            line_size: cache.coherency_line_size() as u32,
            associativity: ways(cache.is_fully_associative(), cache.associativity() as u32),
            write_back: false,
            read_allocate: false,
            write_allocate: false,
        })
    });
    caches.collect()
}

/// Each vendor leaves the other's leaves at zero, so there is no need to ask who made it.
pub fn tlbs(reader: impl CpuIdReader) -> Vec<Tlb> {
    let sources = [from_leaf_18, from_leaf_2, from_extended_leaves];
    let mut found = sources.iter().map(|source| source(reader.clone()));
    let mut tlbs = found.find(|tlbs| !tlbs.is_empty()).unwrap_or_default();
    tlbs.sort_by_key(|tlb| (tlb.level, tlb.page_size, tlb.contents));
    tlbs
}

fn ways(full: bool, ways: u32) -> Associativity {
    if full { Full } else { Ways(ways) }
}

fn from_leaf_18(reader: impl CpuIdReader) -> Vec<Tlb> {
    let listed = CpuId::with_cpuid_reader(reader).get_deterministic_address_translation_info();
    let mut tlbs = Vec::new();
    for tlb in listed.into_iter().flatten() {
        let contents = match tlb.cache_type() {
            DatType::DataTLB | DatType::LoadOnly => Data,
            DatType::InstructionTLB => Instructions,
            DatType::UnifiedTLB => Unified,
            // PAPI has no type for a store-only TLB, and callers would take it for the data TLB.
            _ => continue,
        };
        let sizes = [
            (tlb.has_4k_entries(), PAGE_4K),
            (tlb.has_2mb_entries(), PAGE_2M),
            (tlb.has_1gb_entries(), PAGE_1G),
        ];
        tlbs.extend(
            sizes
                .iter()
                .filter(|(held, _)| *held)
                .map(|&(_, page_size)| Tlb {
                    level: tlb.cache_level().into(),
                    contents,
                    page_size,
                    entries: tlb.sets().saturating_mul(tlb.ways().into()),
                    associativity: ways(tlb.is_fully_associative(), tlb.ways().into()),
                }),
        );
    }
    tlbs
}

fn from_leaf_2(reader: impl CpuIdReader) -> Vec<Tlb> {
    let leaf = reader.cpuid1(2);
    // The low byte of EAX is no descriptor, and a register with its top bit set holds none.
    let codes: Vec<u8> = [leaf.eax & !0xff, leaf.ebx, leaf.ecx, leaf.edx]
        .into_iter()
        .filter(|register| register >> 31 == 0)
        .flat_map(u32::to_le_bytes)
        .collect();
    (DESCRIPTORS.iter().filter(|row| codes.contains(&row.0)))
        .map(
            |&(_, level, contents, page_size, entries, associativity)| Tlb {
                level,
                contents,
                page_size,
                entries,
                associativity,
            },
        )
        .collect()
}

/// AMD's registers each describe a data TLB in the high half and an instruction TLB in the low.
fn from_extended_leaves(reader: impl CpuIdReader) -> Vec<Tlb> {
    let last = reader.cpuid1(0x8000_0000).eax;
    let registers = |leaf| {
        let found = (leaf <= last).then(|| reader.cpuid1(leaf));
        found.map_or((0, 0), |found| (found.eax, found.ebx))
    };
    let (first_2m, first_4k) = registers(0x8000_0005);
    let (second_2m, second_4k) = registers(0x8000_0006);
    let (first_1g, second_1g) = registers(0x8000_0019);
    // L2TlbSizeX32: Zen 5 states its second level in units of 32 entries.
    let unit = if registers(0x8000_0021).0 & (1 << 14) == 0 {
        1
    } else {
        32
    };
    let mut tlbs = Vec::new();
    for (level, page_size, register) in [
        (1, PAGE_4K, first_4k),
        (1, PAGE_2M, first_2m),
        (1, PAGE_1G, first_1g),
        (2, PAGE_4K, second_4k),
        (2, PAGE_2M, second_2m),
        (2, PAGE_1G, second_1g),
    ] {
        for (contents, half) in [(Data, register >> 16), (Instructions, register & 0xffff)] {
            let (entries, associativity) = match (level, page_size) {
                (1, PAGE_1G) => (half & 0xfff, coded_ways(half >> 12)),
                (1, _) => (half & 0xff, ways(half >> 8 == 0xff, half >> 8)),
                _ => ((half & 0xfff) * unit, coded_ways(half >> 12)),
            };
            if entries > 0 {
                tlbs.push(Tlb {
                    level,
                    contents,
                    page_size,
                    entries,
                    associativity,
                });
            }
        }
    }
    tlbs
}

fn coded_ways(code: u32) -> Associativity {
    match code {
        1..=4 => Ways(code),
        0x5 => Ways(6),
        0x6 => Ways(8),
        0x8 => Ways(16),
        0xa => Ways(32),
        0xb => Ways(48),
        0xc => Ways(64),
        0xd => Ways(96),
        0xe => Ways(128),
        0xf => Full,
        _ => Unknown,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Leaves<'a> = &'a [(u32, u32, [u32; 4])];

    fn reader(leaves: Leaves) -> impl CpuIdReader {
        move |leaf, subleaf| {
            let row = leaves.iter().find(|row| (row.0, row.1) == (leaf, subleaf));
            let [eax, ebx, ecx, edx] = row.map_or([0; 4], |row| row.2);
            CpuIdResult { eax, ebx, ecx, edx }
        }
    }

    fn summary(leaves: Leaves) -> Vec<(u32, Contents, u32, u32, Associativity)> {
        (tlbs(reader(leaves)).iter())
            .map(|tlb| {
                (
                    tlb.level,
                    tlb.contents,
                    tlb.page_size,
                    tlb.entries,
                    tlb.associativity,
                )
            })
            .collect()
    }

    #[test]
    fn amd_tlbs_honour_the_unit_of_32() {
        let leaves = |last, features| {
            [
                (0x8000_0000, 0, [last, 0, 0, 0]),
                (0x8000_0005, 0, [0, 0xff60_ff40, 0, 0]),
                (0x8000_0006, 0, [0, 0x6080_4040, 0, 0]),
                (0x8000_0021, 0, [features, 0, 0, 0]),
            ]
        };
        let expected = |unit: u32| {
            [
                (1, Data, PAGE_4K, 96, Full),
                (1, Instructions, PAGE_4K, 64, Full),
                (2, Data, PAGE_4K, 128 * unit, Ways(8)),
                (2, Instructions, PAGE_4K, 64 * unit, Ways(4)),
            ]
        };
        assert_eq!(summary(&leaves(0x8000_0021, 1 << 14)), expected(32));
        assert_eq!(summary(&leaves(0x8000_0021, 0)), expected(1));
        assert_eq!(summary(&leaves(0x8000_0008, 1 << 14)), expected(1));
    }

    #[test]
    fn intel_descriptors_skip_the_count_byte_and_reserved_registers() {
        let leaves = [(2, 0, [0x0003_0001, 0x8000_00b5, 0, 0x00ca_0000])];
        let expected = [
            (1, Data, PAGE_4K, 64, Ways(4)),
            (2, Unified, PAGE_4K, 512, Ways(4)),
        ];
        assert_eq!(summary(&leaves), expected);
    }

    #[test]
    fn intel_leaf_18_gives_one_row_for_each_page_size() {
        let leaves = [
            (0, 0, [0x20, 0, 0, 0]),
            (0x18, 0, [3, 0, 0, 0]),
            (0x18, 1, [0, 0x0010_000f, 1, 0x125]),
            (0x18, 2, [0, 0x0004_0001, 16, 0x24]),
            (0x18, 3, [0, 0x0008_0007, 128, 0x43]),
        ];
        let expected = [
            (1, Data, PAGE_4K, 64, Ways(4)),
            (2, Unified, PAGE_4K, 1024, Ways(8)),
            (2, Unified, PAGE_2M, 1024, Ways(8)),
        ];
        assert_eq!(summary(&leaves), expected);
    }

    #[test]
    fn leaf_4_gives_cache_sizes() {
        let leaves = [(0, 0, [4, 0, 0, 0]), (4, 0, [0x121, 0x02c0_003f, 63, 0])];
        let [cache] = caches(reader(&leaves))[..] else {
            panic!("expected one cache");
        };
        assert_eq!(
            (cache.level, cache.contents, cache.size),
            (1, Data, 48 << 10)
        );
        assert_eq!((cache.lines(), cache.associativity), (768, Ways(12)));
    }
}
