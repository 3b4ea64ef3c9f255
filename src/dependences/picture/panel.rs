//! One iteration space: its axes, its points and its arrows.
//!
//! The outermost loop runs down and the others run across, so the order of execution is the order
//! of reading. With three loops or more, the planes lie side by side.

use std::collections::{BTreeMap, BTreeSet};

use loupec_passes::loops::DependenceKind;

use super::canvas::{
    BOLD, CENTRED, Canvas, LINE_HEIGHT, Pen, Position, distance, text_width, toward,
};

const CELL: f64 = 50.0;
/// From one plane to the next, and over a break in an axis.
const LONG_STEP: f64 = 1.4 * CELL;
const RADIUS: f64 = 10.0;
/// The room around the points, for the arrows that swerve.
const PADDING: f64 = 38.0;
/// An axis is broken where it would pass more values than this that no point has.
const WIDEST_GAP: i64 = 2;

const FRAME: Pen = Pen { colour: "black", dashes: "none", width: 1.0 };
const GUIDE: Pen = Pen { colour: "#ddd", dashes: "none", width: 1.0 };

pub(super) struct Axis {
    pub name: String,
    /// The label of a coordinate is the first of these times it, plus the second.
    pub scale: [i64; 2],
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Style {
    pub kind: DependenceKind,
    pub is_reversed: bool,
}

pub(super) struct Panel {
    pub title: String,
    pub axes: Vec<Axis>,
    /// In the order in which the source runs them.
    pub points: Vec<Vec<i64>>,
    /// The styles of the arrows from one point to another.
    pub arrows: BTreeMap<[usize; 2], Vec<Style>>,
}

impl Axis {
    fn label(&self, coordinate: i64) -> String {
        (self.scale[0] * coordinate + self.scale[1]).to_string().replace('-', "−")
    }
}

impl Style {
    pub fn draw(self, canvas: &mut Canvas, curve: [Position; 3]) {
        let (colour, dashes) = match self.kind {
            DependenceKind::Flow => ("#1a3e8c", "none"),
            DependenceKind::Anti => ("#1c6b35", "6 3"),
            _ => ("#6b3fa0", "1.5 2.5"),
        };
        if !self.is_reversed {
            return canvas.arrow(curve, Pen { colour, dashes, width: 1.4 });
        }
        let pen = Pen { colour: "#c4161c", dashes, width: 2.2 };
        canvas.arrow(curve, pen);
        // A cross, upright to the arrow, so that it shows without colour too.
        let middle = along(curve, 0.35);
        let [x, y] = toward([0.0; 2], [0, 1].map(|axis| curve[2][axis] - curve[0][axis]), 4.0);
        for [across, down] in [[x - y, y + x], [x + y, y - x]] {
            let end = |sign: f64| [middle[0] + sign * across, middle[1] + sign * down];
            canvas.line(end(-1.0), end(1.0), Pen { dashes: "none", width: 1.6, ..pen });
        }
    }
}

impl Panel {
    /// Draws it from its top left corner, and returns its right edge.
    pub fn draw(&self, canvas: &mut Canvas, [left, top]: Position) -> f64 {
        let (down, across) = self.axes.split_at(usize::from(self.axes.len() > 1));
        let rows = spread(self.points.iter().map(|point| &point[..down.len()]).collect());
        let columns = spread(self.points.iter().map(|point| &point[down.len()..]).collect());
        let length = |ticks: &Ticks| ticks.values().fold(0.0, |most, tick| tick.offset.max(most));
        let label_width = |axis: &Axis| {
            let labels = rows.keys().map(|row| text_width(&axis.label(row[0])));
            labels.fold(text_width(&axis.name), f64::max) + 16.0
        };
        let gutter = down.first().map_or(0.0, label_width);
        let origin = [left + gutter, top + (1.5 + across.len() as f64) * LINE_HEIGHT];
        let right = origin[0] + length(&columns) + 2.0 * PADDING;
        let bottom = origin[1] + length(&rows) + 2.0 * PADDING;
        let x_of = |column: &[i64]| origin[0] + PADDING + columns[column].offset;
        let y_of = |row: &[i64]| origin[1] + PADDING + rows[row].offset;

        canvas.text([left, top + LINE_HEIGHT / 2.0], BOLD, &self.title);
        let mut edge = left + text_width(&self.title);
        canvas.arrow([origin, origin, [right, origin[1]]], FRAME);
        for (level, axis) in across.iter().enumerate() {
            let y = top + (1.9 + level as f64) * LINE_HEIGHT;
            canvas.text([right - 12.0, y], BOLD, &axis.name);
            edge = edge.max(right + text_width(&axis.name));
            for (column, tick) in columns.iter().filter(|(_, tick)| tick.level <= level) {
                canvas.text([x_of(column), y], CENTRED, &axis.label(column[level]));
                let gap = x_of(column) - LONG_STEP / 2.0;
                if tick.level == level && tick.follows_break {
                    canvas.text([gap, y], CENTRED, "…");
                } else if tick.level == level && level + 1 < across.len() && tick.offset > 0.0 {
                    canvas.line([gap, y - LINE_HEIGHT / 2.0], [gap, bottom], GUIDE);
                }
            }
        }
        if let [axis] = down {
            let x = left + gutter / 2.0;
            canvas.arrow([origin, origin, [origin[0], bottom]], FRAME);
            canvas.text([x, bottom - 6.0], &[CENTRED, BOLD].concat(), &axis.name);
            for (row, tick) in &rows {
                canvas.text([x, y_of(row)], CENTRED, &axis.label(row[0]));
                if tick.follows_break {
                    canvas.text([x, y_of(row) - LONG_STEP / 2.0], CENTRED, "⋮");
                }
            }
        }
        canvas.reach([right, bottom]);
        let centre = |point: &Vec<i64>| [x_of(&point[down.len()..]), y_of(&point[..down.len()])];
        self.draw_graph(canvas, &Vec::from_iter(self.points.iter().map(centre)));
        edge
    }

    fn draw_graph(&self, canvas: &mut Canvas, centres: &[Position]) {
        // An arrow that passed behind a point would seem to end there.
        centres.iter().for_each(|&centre| canvas.circle(centre, RADIUS));
        for (&ends, styles) in &self.arrows {
            for (style, curve) in styles.iter().zip(routes(ends, centres)) {
                style.draw(canvas, curve);
            }
        }
        for (number, &centre) in (1..).zip(centres) {
            let small = [CENTRED, r#" font-size="10""#].concat();
            canvas.text([centre[0], centre[1] - 1.0], &small, &format!("{number}"));
        }
    }
}

/// The place of one row or column.
struct Tick {
    offset: f64,
    /// The outermost coordinate in which it differs from the one before.
    level: usize,
    follows_break: bool,
}

type Ticks<'a> = BTreeMap<&'a [i64], Tick>;

fn spread(coordinates: BTreeSet<&[i64]>) -> Ticks<'_> {
    let mut ticks = Ticks::new();
    for next in coordinates {
        let mut tick = Tick { offset: 0.0, level: 0, follows_break: false };
        if let Some((last, before)) = ticks.last_key_value() {
            tick.level = last.iter().zip(next).take_while(|(old, new)| old == new).count();
            let steps = next[tick.level] - last[tick.level];
            tick.follows_break = steps - 1 > WIDEST_GAP;
            let is_to_scale = !tick.follows_break && tick.level + 1 == next.len();
            tick.offset = before.offset + if is_to_scale { CELL * steps as f64 } else { LONG_STEP };
        }
        ticks.insert(next, tick);
    }
    ticks
}

/// Curves from the rim of one point to the rim of another, the best first: those that pass over no
/// third point, and of those the straightest.
fn routes(ends: [usize; 2], centres: &[Position]) -> Vec<[Position; 3]> {
    let [from, to] = ends.map(|end| centres[end]);
    let length = distance(from, to);
    let normal = [(to[1] - from[1]) / length, (from[0] - to[0]) / length];
    let bent = |bend: f64| {
        [from, [0, 1].map(|axis| (from[axis] + to[axis]) / 2.0 + bend * normal[axis]), to]
    };
    let others = Vec::from_iter((0..centres.len()).filter(|point| !ends.contains(point)));
    let intrusion = |curve: &[Position; 3]| {
        let steps = (length / 6.0).ceil();
        let track = (0..steps as usize).map(|step| along(*curve, step as f64 / steps));
        let gaps =
            track.flat_map(|at| others.iter().map(move |&other| distance(at, centres[other])));
        (RADIUS + 3.0 - gaps.fold(f64::MAX, f64::min)).max(0.0).ceil() as u32
    };
    let mut curves = Vec::from([0.0, 16.0, -16.0, 32.0, -32.0, 48.0, -48.0, 64.0, -64.0].map(bent));
    curves.sort_by_cached_key(intrusion);
    let trimmed = |[from, control, to]: [Position; 3]| {
        [toward(from, control, RADIUS), control, toward(to, control, RADIUS + 1.0)]
    };
    curves.into_iter().map(trimmed).collect()
}

/// The position on a curve, for a `share` between 0 and 1.
fn along([from, control, to]: [Position; 3], share: f64) -> Position {
    let rest = 1.0 - share;
    [0, 1].map(|axis| {
        rest * rest * from[axis] + 2.0 * rest * share * control[axis] + share * share * to[axis]
    })
}
