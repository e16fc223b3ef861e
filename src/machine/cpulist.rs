//! The kernel's lists of CPUs, such as `0-3,8`.

/// Far more than any kernel supports. It bounds the memory that a bad list can take.
const MOST_CPUS: u32 = 1 << 16;

/// The list of CPUs that are in ascending order.
pub fn format(cpus: &[u32]) -> String {
    let ranges = cpus
        .chunk_by(|cpu, next| cpu + 1 == *next)
        .map(|range| match range {
            [first, .., last] => format!("{first}-{last}"),
            _ => range[0].to_string(),
        });
    Vec::from_iter(ranges).join(",")
}

/// The CPUs in a list, in ascending order, or `None` if it is malformed.
pub fn parse(list: &str) -> Option<Vec<u32>> {
    let mut cpus = Vec::new();
    if list.trim().is_empty() {
        return Some(cpus);
    }
    for item in list.split(',') {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let (first, last): (u32, u32) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        if first > last || last >= MOST_CPUS || cpus.len() >= MOST_CPUS as usize {
            return None;
        }
        cpus.extend(first..=last);
    }
    cpus.sort_unstable();
    cpus.dedup();
    Some(cpus)
}

#[cfg(test)]
mod tests {
    use super::parse;

    #[test]
    fn expands_ranges() {
        assert_eq!(parse("0-3,8\n"), Some(vec![0, 1, 2, 3, 8]));
        assert_eq!(parse(" 4 , 1-2, 2"), Some(vec![1, 2, 4]));
        assert_eq!(parse("\n"), Some(vec![]));
    }

    #[test]
    fn refuses_malformed_and_huge_lists() {
        for list in ["3-1", "a", "1,,2", "-1", "1-", "0-4294967295"] {
            assert_eq!(parse(list), None, "{list}");
        }
    }
}
