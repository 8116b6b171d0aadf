//! The plot of a feature: each output value's error against its bound, on logarithmic axes.

use std::collections::BTreeSet;

use plotters::coord::Shift;
use plotters::prelude::*;
use twinproof::{Error, Result, Spec, Values};

use super::Section;
use super::document::Figure;
use crate::text;

const CHART_SIZE: (u32, u32) = (520, 440);
const LEGEND_WIDTH: u32 = 340;
const LEGEND_LINE: i32 = 17;
const FONT: (&str, u32) = ("sans-serif", 15);
/// Points nearer than this fraction of an axis are drawn once, so a long clip gives a small file.
const RESOLUTION: f64 = 1.0 / 160.0;

/// Where the plot of `spec` goes. Specs of one feature are numbered from the second.
pub fn plot_path(specs: &[Spec], spec: &Spec) -> String {
    let siblings = specs.iter().filter(|other| other.feature() == spec.feature());
    match siblings.take_while(|other| *other != spec).count() {
        0 => format!("plots/{}.svg", spec.feature()),
        earlier => format!("plots/{}-{}.svg", spec.feature(), earlier + 1),
    }
}

struct Point {
    bound: f64,
    error: f64,
    /// It is a backend's value, and does not have the reference's bits.
    differs: bool,
}

/// The figure, unless no output has a finite bound.
pub(super) fn figure(section: &Section, path: String) -> Result<Option<Figure>> {
    let terms = text::grouped(points(section));
    if terms.is_empty() {
        return Ok(None);
    }
    let mut svg = String::new();
    let legend_height = (terms.len() as u32 + 6) * LEGEND_LINE as u32;
    let size = (CHART_SIZE.0 + LEGEND_WIDTH, CHART_SIZE.1.max(legend_height));
    let drawn = draw(&SVGBackend::with_string(&mut svg, size).into_drawing_area(), &terms);
    drawn.map_err(|error| Error::Failed(format!("cannot draw {path}: {error}")))?;
    let description = format!("Error against bound, for each output of {}", section.spec);
    Ok(Some(Figure { path, svg, description }))
}

fn points<'a>(section: &Section<'a>) -> Vec<(&'a str, Point)> {
    let mut points = Vec::new();
    for study in &section.studies {
        let Ok(findings) = &study.findings else { continue };
        let references = findings.terms.iter().map(|term| (term, term.error, false));
        let readings = study.cells.iter().flat_map(|cell| &cell.readings);
        let differing = readings.filter_map(|reading| {
            let term = &findings.terms[reading.term];
            let differs = !Values::same_bits(reading.value?, term.reference);
            differs.then_some((term, reading.error, true))
        });
        for (term, error, differs) in references.chain(differing) {
            let Some((enclosure, error)) = term.enclosure.zip(error) else { continue };
            let bound = enclosure.bound();
            if term.is_output && bound.is_finite() && error.is_finite() {
                points.push((term.name.as_str(), Point { bound, error, differs }));
            }
        }
    }
    points
}

/// Both axes, in decades. The lowest tick stands for zero, which a logarithm cannot show.
struct Scale {
    ticks: Vec<f64>,
}

impl Scale {
    const MOST_INTERVALS: f64 = 8.0;

    fn spanning(values: impl Iterator<Item = f64> + Clone) -> Self {
        let decades = values.filter(|value| *value > 0.0).map(f64::log10);
        let low = decades.clone().reduce(f64::min).unwrap_or(-16.0).floor();
        let high = decades.reduce(f64::max).unwrap_or(-16.0).floor() + 1.0;
        let step = ((high - low) / Self::MOST_INTERVALS).ceil();
        let intervals = ((high - low) / step).ceil() as i32;
        Self { ticks: (-1..=intervals).map(|tick| low + step * f64::from(tick)).collect() }
    }

    /// The coordinate of `value`, on which the ticks are the whole numbers.
    fn place(&self, value: f64) -> f64 {
        ((value.log10() - self.ticks[0]) / (self.ticks[1] - self.ticks[0])).max(0.0)
    }

    fn label(&self, coordinate: f64) -> String {
        match self.ticks.get(coordinate as usize) {
            _ if coordinate == 0.0 => "0".to_owned(),
            Some(decade) if coordinate.fract() == 0.0 => format!("1e{decade}"),
            _ => String::new(),
        }
    }
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

fn draw(root: &Area, terms: &[(&str, Vec<Point>)]) -> Drawn {
    root.fill(&WHITE)?;
    let (left, right) = root.split_horizontally(CHART_SIZE.0);
    let all = terms.iter().flat_map(|(_, points)| points);
    let scale = Scale::spanning(all.clone().flat_map(|point| [point.bound, point.error]));
    let top = (scale.ticks.len() - 1) as f64;
    let mut chart = ChartBuilder::on(&left)
        .margin(14)
        .x_label_area_size(44)
        .y_label_area_size(68)
        .build_cartesian_2d(-0.3..top + 0.1, -0.3..top + 0.1)?;
    chart
        .configure_mesh()
        .x_labels(scale.ticks.len() + 1)
        .y_labels(scale.ticks.len() + 1)
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.1))
        .x_label_formatter(&|at| scale.label(*at))
        .y_label_formatter(&|at| scale.label(*at))
        .label_style(FONT)
        .x_desc("proved bound")
        .y_desc("distance from the oracle")
        .draw()?;
    chart.draw_series(LineSeries::new([(0.0, 0.0), (top, top)], BLACK.mix(0.6)))?;

    for (index, (_, points)) in terms.iter().enumerate() {
        let mut drawn = BTreeSet::new();
        for point in points {
            let at = (scale.place(point.bound), scale.place(point.error));
            let spot = [at.0, at.1].map(|along| (along / top / RESOLUTION) as i64);
            match (drawn.insert((spot, point.differs)), point.differs) {
                (false, _) => continue,
                (_, true) => {
                    chart.draw_series([Cross::new(at, 4, colour(index).stroke_width(2))])?
                }
                (_, false) => chart.draw_series([Circle::new(at, 3, colour(index).filled())])?,
            };
        }
    }
    let mut notes = vec!["dots: the reference", "line: error = bound"];
    if all.into_iter().any(|point| point.differs) {
        notes.insert(1, "crosses: a backend with other bits");
    }
    legend(&right, terms, &notes)?;
    root.present()
}

fn legend(area: &Area, terms: &[(&str, Vec<Point>)], notes: &[&str]) -> Drawn {
    let names = terms.iter().map(|(name, _)| *name);
    for (line, label) in names.chain([""]).chain(notes.iter().copied()).enumerate() {
        let y = (line as i32 + 1) * LEGEND_LINE;
        if line < terms.len() {
            area.draw(&Circle::new((8, y + 5), 4, colour(line).filled()))?;
        }
        area.draw(&Text::new(label, (18, y), FONT))?;
    }
    Ok(())
}

/// Hues a golden angle apart stay distinct for any number of terms.
fn colour(index: usize) -> RGBAColor {
    let lightness = if index.is_multiple_of(2) { 0.38 } else { 0.52 };
    HSLColor((0.58 + index as f64 * 0.381_966).fract(), 0.75, lightness).mix(0.8)
}
