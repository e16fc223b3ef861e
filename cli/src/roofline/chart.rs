//! The roofline as an SVG picture, which also stands alone.

use maud::{Markup, html};

use super::model::{Point, Roofline, giga};
use super::placement::Level;
use super::roofs::Roofs;
use crate::output::printable;
use crate::report::Amount;

const WIDTH: f64 = 900.0;
const HEIGHT: f64 = 520.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = 690.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 450.0;
/// The longest regions are drawn. The table has them all.
const MOST_POINTS: usize = 12;
const LONGEST_LABEL: usize = 22;
/// Colours that differ for colour-blind readers too.
const COLOURS: [&str; 4] = ["#009e73", "#0072b2", "#cc79a7", "#d55e00"];
const INK: &str = "#1c2430";
const FAINT: &str = "#5b6675";

/// A logarithmic axis, between two powers of ten.
struct Axis {
    powers: (i32, i32),
    pixels: (f64, f64),
}

impl Axis {
    fn around(values: impl Iterator<Item = f64>, pixels: (f64, f64)) -> Self {
        let (least, most) = values
            .map(f64::log10)
            .fold((f64::MAX, f64::MIN), |all, own| {
                (all.0.min(own), all.1.max(own))
            });
        Self {
            powers: ((least - 0.1).floor() as i32, (most + 0.1).ceil() as i32),
            pixels,
        }
    }

    fn at(&self, value: f64) -> f64 {
        let share =
            (value.log10() - f64::from(self.powers.0)) / f64::from(self.powers.1 - self.powers.0);
        ((self.pixels.0 + share * (self.pixels.1 - self.pixels.0)) * 10.0).round() / 10.0
    }

    fn least(&self) -> f64 {
        10_f64.powi(self.powers.0)
    }

    /// Each power of ten, with its text in units of 10^`unit`.
    fn ticks(&self, unit: i32) -> impl Iterator<Item = (f64, String)> {
        (self.powers.0..=self.powers.1).map(move |power| {
            let text = match power - unit {
                shown @ -3..=5 => format!("{:.*}", (-shown).max(0) as usize, 10_f64.powi(shown)),
                shown => format!("1e{shown}"),
            };
            (self.at(10_f64.powi(power)), text)
        })
    }
}

struct Plot {
    x: Axis,
    y: Axis,
}

fn colour(level: Level) -> &'static str {
    COLOURS[level as usize]
}

/// The level whose marker carries the point's number: that of its roof, or else the farthest that it uses.
fn main_level(point: &Point) -> Option<Level> {
    point.roof.or(point.intensity.keys().last().copied())
}

impl Plot {
    /// The part of a bandwidth's line that lies in the plot and below `peak`.
    fn slope(&self, bandwidth: f64, peak: f64) -> [f64; 4] {
        let from = self.x.least().max(self.y.least() / bandwidth);
        [
            self.x.at(from),
            self.y.at(from * bandwidth),
            self.x.at(peak / bandwidth),
            self.y.at(peak),
        ]
    }

    fn grid(&self) -> Markup {
        html! {
            @for (x, text) in self.x.ticks(0) {
                line x1=(x) x2=(x) y1=(TOP) y2=(BOTTOM) stroke="#e3e7ed" {}
                text x=(x) y=(BOTTOM + 18.0) text-anchor="middle" fill=(FAINT) { (text) }
            }
            @for (y, text) in self.y.ticks(9) {
                line x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) stroke="#e3e7ed" {}
                text x=(LEFT - 6.0) y=(y + 4.0) text-anchor="end" fill=(FAINT) { (text) }
            }
            text x=((LEFT + RIGHT) / 2.0) y=(BOTTOM + 38.0) text-anchor="middle" { "Arithmetic intensity (FLOP per byte)" }
            text transform={ "translate(16 " ((TOP + BOTTOM) / 2.0) ") rotate(-90)" } text-anchor="middle" { "GFLOP/s" }
        }
    }

    fn roofs(&self, roofs: &Roofs, has_single: bool) -> Markup {
        let (top, fastest) = (
            roofs.peak(has_single),
            roofs
                .bandwidths
                .iter()
                .map(|own| own.bytes_per_second)
                .fold(0.0, f64::max),
        );
        let peaks = [(false, "double"), (true, "single")]
            .into_iter()
            .filter(|peak| has_single || !peak.0);
        html! {
            @for bandwidth in &roofs.bandwidths {
                @let [x1, y1, x2, y2] = self.slope(bandwidth.bytes_per_second, top);
                line x1=(x1) y1=(y1) x2=(x2) y2=(y2) stroke=(colour(bandwidth.level)) stroke-width="2" {}
            }
            @for (is_single, precision) in peaks {
                @let (peak, y) = (roofs.peak(is_single), self.y.at(roofs.peak(is_single)));
                line x1=(self.x.at(peak / fastest)) x2=(RIGHT) y1=(y) y2=(y) stroke=(INK) stroke-width="2" {}
                text x=(RIGHT - 4.0) y=(y - 6.0) text-anchor="end" { (giga(peak)) " GFLOP/s, " (precision) " precision" }
            }
        }
    }

    /// Only the outline, from memory to the peak.
    fn other_roofs(&self, roofs: &Roofs) -> Markup {
        html! {
            @if let Some(memory) = roofs.bandwidth(Level::Memory) {
                @let [x1, y1, x2, y2] = self.slope(memory, roofs.peak(false));
                path d={ "M" (x1) " " (y1) "L" (x2) " " (y2) "H" (RIGHT) } fill="none" stroke=(FAINT) stroke-dasharray="4 4" {}
                text x=(RIGHT - 4.0) y=(y2 + 14.0) text-anchor="end" fill=(FAINT) { (crate::report::counted(roofs.threads as u64, "thread")) }
            }
        }
    }

    /// `taken` has the places of the numbers so far. One that would hide another moves down.
    fn point(&self, number: usize, point: &Point, taken: &mut Vec<(f64, f64)>) -> Markup {
        let y = self.y.at(point.flops_per_second);
        let xs = || {
            point
                .intensity
                .iter()
                .map(|(&level, &intensity)| (level, intensity, self.x.at(intensity).min(RIGHT)))
        };
        let (left, right) = xs().fold((RIGHT, LEFT), |all, own| {
            (all.0.min(own.2), all.1.max(own.2))
        });
        let title = |level: Level, intensity: f64| {
            let (name, intensity) = (
                printable(&point.work.name),
                Amount::Real(intensity).readable(),
            );
            html! { title { (name) ": " (giga(point.flops_per_second)) " GFLOP/s, " (intensity) " FLOP per byte of " (level) } }
        };
        let mut place = |x: f64| {
            let is_free = |y: &f64| {
                taken
                    .iter()
                    .all(|other| (x - other.0).hypot(y - other.1) >= 18.0)
            };
            let free = (0..)
                .map(|step| y + 4.0 * f64::from(step))
                .find(is_free)
                .unwrap_or(y);
            taken.push((x, free));
            free
        };
        html! {
            g.point {
                line x1=(left) x2=(right) y1=(y) y2=(y) stroke=(FAINT) stroke-width="0.7" {}
                @for (level, intensity, x) in xs().filter(|own| Some(own.0) != main_level(point)) {
                    circle cx=(x) cy=(y) r="3.5" fill=(colour(level)) { (title(level, intensity)) }
                }
                @for (level, intensity, x) in xs().filter(|own| Some(own.0) == main_level(point)) {
                    @let moved = place(x);
                    @if moved > y { line x1=(x) x2=(x) y1=(y) y2=(moved) stroke=(colour(level)) {} }
                    g { (title(level, intensity)) (badge(x, moved, number, level)) }
                }
            }
        }
    }
}

fn badge(x: f64, y: f64, number: usize, level: Level) -> Markup {
    html! {
        circle cx=(x) cy=(y) r="9" fill=(colour(level)) stroke="#fff" {}
        text x=(x) y=(y + 4.0) text-anchor="middle" fill="#fff" font-size="11" font-weight="bold" { (number) }
    }
}

fn shortened(name: &str) -> String {
    // XML has no place for these two.
    let name = printable(name).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    match name.char_indices().nth(LONGEST_LABEL) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name,
    }
}

fn legend(roofs: &Roofs, points: &[&Point]) -> Markup {
    let (x, row) = (RIGHT + 22.0, |row: usize| TOP + 14.0 + 23.0 * row as f64);
    html! {
        @for (line, bandwidth) in roofs.bandwidths.iter().enumerate() {
            line x1=(x - 8.0) x2=(x + 8.0) y1=(row(line) + 5.0) y2=(row(line) - 5.0) stroke=(colour(bandwidth.level)) stroke-width="2" {}
            text x=(x + 16.0) y=(row(line) + 4.0) { (bandwidth.level) ": " (giga(bandwidth.bytes_per_second)) " GB/s" }
        }
        @for (point, number) in points.iter().zip(1..) {
            @let y = row(roofs.bandwidths.len() + number) - 8.0;
            (badge(x, y, number, main_level(point).unwrap_or(Level::Memory)))
            text x=(x + 16.0) y=(y + 4.0) { (shortened(&point.work.name)) }
        }
    }
}

pub fn render(roofline: &Roofline) -> Markup {
    let roofs = &roofline.roofs[0];
    let has_place = |point: &&Point| point.work.flops > 0.0 && !point.intensity.is_empty();
    let points = Vec::from_iter(roofline.points.iter().filter(has_place).take(MOST_POINTS));
    let has_single = points.iter().any(|point| point.work.is_single);
    let ridges = || {
        roofs
            .bandwidths
            .iter()
            .map(|own| roofs.peak(has_single) / own.bytes_per_second)
    };
    // Work that stays in a cache has an intensity without bound beyond it. Its marker stands at the edge.
    let farthest = 30.0 * ridges().fold(0.0, f64::max);
    let intensities = points
        .iter()
        .flat_map(|point| point.intensity.values().map(|own| own.min(farthest)));
    let x = Axis::around(
        intensities.chain(ridges().flat_map(|ridge| [ridge / 2.0, ridge * 3.0])),
        (LEFT, RIGHT),
    );
    let rates = points.iter().map(|point| point.flops_per_second);
    let peaks = roofline
        .roofs
        .iter()
        .flat_map(|own| [own.peak(false) / 30.0, own.peak(has_single) * 1.2]);
    let plot = Plot {
        x,
        y: Axis::around(rates.chain(peaks), (BOTTOM, TOP)),
    };
    let mut taken = Vec::new();
    let drawn = Vec::from_iter(
        points
            .iter()
            .zip(1..)
            .map(|(point, number)| plot.point(number, point, &mut taken)),
    );
    html! {
        svg.roofline xmlns="http://www.w3.org/2000/svg" viewBox={ "0 0 " (WIDTH) " " (HEIGHT) } font-family="system-ui, sans-serif"
            font-size="13" fill=(INK) role="img" aria-label="Roofline chart" {
            rect width=(WIDTH) height=(HEIGHT) fill="#fff" {}
            (plot.grid())
            @for other in &roofline.roofs[1..] { (plot.other_roofs(other)) }
            (plot.roofs(roofs, has_single))
            @for point in drawn.into_iter().rev() { (point) }
            (legend(roofs, &points))
            text x=(LEFT) y=(HEIGHT - 10.0) fill=(FAINT) font-size="12" { (roofline.provenance()) }
        }
    }
}
