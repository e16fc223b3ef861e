//! The name that was probably meant.

/// Only this much of a name is compared, so that a huge one is refused quickly.
const LONGEST_COMPARED: usize = 128;

/// A lower bound of the edit distance, from the letters alone. It rules out most names at a fraction of the cost.
fn least_edits(one: &str, other: &str) -> usize {
    let mut surplus = [0i32; 64];
    one.bytes()
        .for_each(|byte| surplus[usize::from(byte % 64)] += 1);
    other
        .bytes()
        .for_each(|byte| surplus[usize::from(byte % 64)] -= 1);
    let unmatched: usize = surplus
        .iter()
        .map(|count| count.unsigned_abs() as usize)
        .sum();
    (unmatched + one.len().abs_diff(other.len())) / 2
}

fn folded(name: &str) -> String {
    let ascii = name
        .chars()
        .map(|letter| if letter.is_ascii() { letter } else { '?' });
    ascii
        .take(LONGEST_COMPARED)
        .collect::<String>()
        .to_ascii_uppercase()
}

/// The first of the names with a spelling that is fewest edits from one of `typed`, in any case.
pub fn nearest<'a, const N: usize>(
    typed: &[&str],
    names: impl IntoIterator<Item = &'a str>,
    spellings: impl Fn(&'a str) -> [&'a str; N],
) -> Option<&'a str> {
    let typed: Vec<String> = typed.iter().map(|typed| folded(typed)).collect();
    let mut pairs = Vec::new();
    for (position, name) in names.into_iter().enumerate() {
        for spelling in spellings(name).map(folded) {
            pairs.extend(typed.iter().map(|typed| {
                (
                    least_edits(typed, &spelling),
                    position,
                    name,
                    typed,
                    spelling.clone(),
                )
            }));
        }
    }
    pairs.sort_unstable_by_key(|&(bound, ..)| bound);
    let mut best: Option<(usize, usize, &str)> = None;
    for (bound, position, name, typed, spelling) in pairs {
        if best.is_some_and(|(edits, ..)| edits < bound) {
            break;
        }
        let own = (strsim::osa_distance(typed, &spelling), position, name);
        best = Some(best.map_or(own, |best| own.min(best)));
    }
    best.map(|(.., name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_finds_what_comparing_all_names_would() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut word = || -> String {
            (0..random.usize(..9))
                .map(|_| random.char('A'..='E'))
                .collect()
        };
        for _ in 0..500 {
            let (typed, names): (_, Vec<_>) = (word(), (0..20).map(|_| word()).collect());
            let names = names.iter().map(String::as_str);
            let expected = names
                .clone()
                .min_by_key(|name| strsim::osa_distance(&typed, name));
            assert_eq!(
                nearest(&[&typed.to_lowercase()], names, |name| [name]),
                expected
            );
        }
    }
}
