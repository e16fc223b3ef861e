//! The figures that a region's totals give: calls, time, ratios, the groups' metrics, and events.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::rc::Rc;

use super::amount::Amount;
use super::computed::{Computed, Formula, Operands};
use super::contents::TIME;
use super::marks::{Mark, marks_of};
use super::rank::{RATIOS, Rank, Times, Totals};
use super::{CALLS, SECONDS};

/// In the order in which they are shown.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Calls,
    Time,
    Derived,
    Event,
}

pub struct Figure<'a> {
    pub name: Cow<'a, str>,
    pub kind: Kind,
    /// A time is in nanoseconds, so that its sums are exact.
    pub amount: Amount,
    pub marks: BTreeSet<Mark>,
    /// What its total over ranks is computed from, if that is not a sum.
    pub derivation: Option<(Formula, Operands)>,
}

fn plain(
    name: &str,
    kind: Kind,
    amount: Amount,
    marks: impl IntoIterator<Item = Mark>,
) -> Figure<'_> {
    Figure {
        name: name.into(),
        kind,
        amount,
        marks: marks.into_iter().collect(),
        derivation: None,
    }
}

fn derived(
    name: &str,
    formula: Formula,
    operands: Operands,
    mut marks: BTreeSet<Mark>,
) -> Option<Figure<'_>> {
    if marks.contains(&Mark::Modelled) {
        marks.remove(&Mark::Exact);
    }
    let value = formula.value(&operands.counts, operands.seconds)?;
    Some(Figure {
        derivation: Some((formula, operands)),
        ..plain(name, Kind::Derived, Amount::Real(value), marks)
    })
}

pub fn of<'a>(
    rank: &'a Rank,
    computed: &'a [Computed],
    totals: &Totals,
    times: Times,
) -> Vec<Figure<'a>> {
    let is_emulated = rank.header.is_emulated();
    let marks = |event: &str| {
        let is_partial =
            (rank.sum_of(totals, event)).is_some_and(|sums| sums.records < totals.records);
        marks_of(rank.definition(event), is_partial)
    };
    let mut figures = vec![
        plain(CALLS, Kind::Calls, totals.calls, []),
        plain(
            SECONDS,
            Kind::Time,
            totals.time,
            is_emulated.then_some(Mark::Emulated),
        ),
    ];
    for (ratio, &(numerator, denominator)) in RATIOS.iter().zip(&totals.ratios) {
        let marks = BTreeSet::from_iter(marks(ratio.numerator).chain(marks(ratio.denominator)));
        if marks.contains(&Mark::Instant) || computed.iter().any(|own| own.title == ratio.name) {
            continue;
        }
        let operands = match ratio.denominator {
            TIME => Operands {
                counts: vec![numerator],
                seconds: denominator / 1e9,
                // Calls without the count are left out of the time too.
                elapsed: times.elapsed / 1e9 * (denominator / totals.time.real()),
            },
            _ => Operands {
                counts: vec![numerator, denominator],
                ..Operands::default()
            },
        };
        figures.extend(derived(ratio.name, Formula::Ratio(ratio), operands, marks));
    }
    for own in computed {
        let marks = own.events().into_iter().flat_map(marks);
        let marks = marks
            .chain(own.is_approximate.then_some(Mark::Approximate))
            .collect();
        let formula = Formula::Group(Rc::clone(&own.metric));
        let operands = own.operands(rank, totals, times);
        figures.extend(operands.and_then(|operands| derived(&own.title, formula, operands, marks)));
    }
    figures.retain(|figure| {
        !(is_emulated
            && figure
                .derivation
                .as_ref()
                .is_some_and(|(own, _)| own.is_rate()))
    });
    for (event, sums) in rank
        .events
        .iter()
        .zip(&totals.events)
        .filter(|(_, sums)| sums.records > 0)
    {
        let mut figure = plain(event, Kind::Event, sums.sum, marks(event));
        if figure.marks.contains(&Mark::Instant) {
            figure.name = format!("{event}=instant").into();
            figure.amount = Amount::Real(sums.sum.real() / sums.records as f64);
        }
        figures.push(figure);
    }
    figures
}
