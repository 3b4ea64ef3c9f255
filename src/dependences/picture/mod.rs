//! Each nest's iteration space as SVG, before and after a matrix T.

mod canvas;
mod panel;

use std::collections::{BTreeMap, HashSet};

use loupec_passes::loops::{Matrix, NestReport, Sample};

use super::{View, is_identity, text};
use canvas::{BOLD, CODE, Canvas, MARGIN, PLAIN};
use panel::{Axis, Panel, Style};

/// A matrix with a larger entry would scatter the points beyond any page.
const LARGEST_ENTRY: u64 = 1000;

pub(super) fn of(places: &[String], nests: &[NestReport], view: View) -> String {
    let mut canvas = Canvas::default();
    for (place, nest) in places.iter().zip(nests) {
        canvas.skip(MARGIN);
        canvas.text([MARGIN, canvas.next_line()], BOLD, &text::title(place, nest));
        match &nest.obstacle {
            Some(reason) => canvas.paragraph(PLAIN, &format!("Not modelled: {reason}.")),
            None => Picture::new(nest, view).draw(&mut canvas),
        }
    }
    if nests.is_empty() {
        canvas.skip(MARGIN);
        canvas.paragraph(PLAIN, "There is no loop.");
    }
    canvas.finish()
}

struct Picture<'a> {
    nest: &'a NestReport,
    view: View,
    /// The one that was asked for, or else the one that `deps` suggests.
    matrix: Option<&'a Matrix>,
    sample: Sample,
    /// The points of the sample, times T.
    images: Vec<Vec<i64>>,
    /// The pairs of points that have any dependence.
    dependent: HashSet<[usize; 2]>,
}

impl<'a> Picture<'a> {
    fn new(nest: &'a NestReport, view: View) -> Self {
        let matrix = match &nest.transform {
            Some(transform) => transform.matrix.as_ref(),
            None => nest
                .parallelism
                .as_ref()
                .map(|found| &found.matrix)
                .filter(|found| !is_identity(found.rows())),
        };
        let matrix = matrix.filter(|found| {
            found.rows().iter().flatten().all(|entry| entry.unsigned_abs() <= LARGEST_ENTRY)
        });
        let rows = matrix.map(Matrix::rows).unwrap_or_default();
        let sample = nest.instances.sample(rows);
        let image = |point: &Vec<i64>| {
            rows.iter()
                .map(|row| row.iter().zip(point).map(|(entry, at)| entry * at).sum())
                .collect()
        };
        let images = sample.points.iter().map(image).collect();
        let dependent = sample.pairs.iter().flatten().copied().collect();
        Self { nest, view, matrix, sample, images, dependent }
    }

    fn depth(&self) -> usize {
        self.sample.offsets.len()
    }

    fn draw(&self, canvas: &mut Canvas) {
        for statement in &self.nest.statements {
            canvas.paragraph(CODE, &format!("{}: {}", statement.label, statement.text));
        }
        if self.depth() == 0 || self.sample.points.is_empty() {
            return canvas.paragraph(
                PLAIN,
                "No iteration of a loop around all of its statements can be shown.",
            );
        }
        canvas.skip(MARGIN);
        let top = canvas.extent[1];
        let right = self.before().draw(canvas, [MARGIN, top]);
        if let Some(matrix) = self.matrix {
            self.after(matrix).draw(canvas, [right + 3.0 * MARGIN, top]);
        }
        canvas.skip(MARGIN / 2.0);
        self.draw_legend(canvas);
        canvas.skip(MARGIN / 2.0);
        canvas.paragraph(PLAIN, &self.notes().join(" "));
    }
}

/// The panels.
impl Picture<'_> {
    fn before(&self) -> Panel {
        let axis = |depth: usize| match self.sample.offsets[depth] {
            Some(offset) => Axis {
                name: self.nest.loops[depth].clone(),
                scale: [self.nest.space.steps[depth], offset],
            },
            None => Axis { name: self.iteration(depth), scale: [1, 0] },
        };
        Panel {
            title: "As written".into(),
            axes: (0..self.depth()).map(axis).collect(),
            points: self.sample.points.clone(),
            arrows: self.arrows(false),
        }
    }

    fn after(&self, matrix: &Matrix) -> Panel {
        let verdict = match &self.nest.transform {
            Some(transform) if transform.objections.is_empty() => ": legal",
            Some(_) => ": illegal",
            None => "",
        };
        let axis = |row: &Vec<i64>| Axis { name: self.combination(row), scale: [1, 0] };
        Panel {
            title: format!("After T = {matrix}{verdict}"),
            axes: matrix.rows().iter().map(axis).collect(),
            points: self.images.clone(),
            arrows: self.arrows(true),
        }
    }

    /// The number of a loop's iteration in terms of its counter, but for the sign of its step.
    fn iteration(&self, depth: usize) -> String {
        let name = &self.nest.loops[depth];
        match (self.sample.offsets[depth], self.nest.space.steps[depth].abs()) {
            (None, _) => format!("iteration of {name}"),
            (Some(0), 1) => name.clone(),
            (Some(0), stride) => format!("{name}/{stride}"),
            (Some(offset @ 1..), stride) => format!("({name} − {offset})/{stride}"),
            (Some(offset), stride) => format!("({name} + {})/{stride}", -offset),
        }
    }

    /// What a row of T makes of the iterations, such as `2i − j`.
    fn combination(&self, row: &[i64]) -> String {
        let mut sum = String::new();
        for (depth, &entry) in row.iter().enumerate().filter(|&(_, &entry)| entry != 0) {
            let runs_down =
                self.nest.space.steps[depth] < 0 && self.sample.offsets[depth].is_some();
            sum += match ((entry < 0) != runs_down, sum.is_empty()) {
                (true, true) => "−",
                (true, false) => " − ",
                (false, true) => "",
                (false, false) => " + ",
            };
            sum.extend((entry.abs() > 1).then(|| format!("{}·", entry.abs())));
            sum += &self.iteration(depth);
        }
        sum
    }

    fn is_reversed(&self, dependence: usize, [from, to]: [usize; 2]) -> bool {
        self.images[to] < self.images[from] && !self.nest.dependences[dependence].is_reorderable
    }

    /// The pairs of a dependence that get an arrow. Where it leads from one point to several, nobody
    /// could follow them all: beside the nearest, those go that two others imply, and if need be all.
    fn drawn(&self, dependence: usize) -> Vec<[usize; 2]> {
        let mut pairs = self.sample.pairs[dependence].clone();
        let start_alike = |first: &[usize; 2], second: &[usize; 2]| first[0] == second[0];
        if pairs.chunk_by(start_alike).count() == pairs.len() {
            return pairs;
        }
        let known = &self.dependent;
        let is_implied = |[from, to]: [usize; 2]| {
            (from..to).any(|via| known.contains(&[from, via]) && known.contains(&[via, to]))
        };
        pairs.dedup_by(|further, nearer| start_alike(further, nearer) && is_implied(*further));
        if pairs.len() > 2 * self.sample.points.len() {
            pairs.dedup_by_key(|pair| (pair[0], self.is_reversed(dependence, *pair)));
        }
        pairs
    }

    fn arrows(&self, is_after: bool) -> BTreeMap<[usize; 2], Vec<Style>> {
        let mut arrows = BTreeMap::<_, Vec<_>>::new();
        for (number, dependence) in self.nest.dependences.iter().enumerate() {
            for pair in self.drawn(number) {
                let is_reversed = is_after && self.is_reversed(number, pair);
                let (style, styles) =
                    (Style { kind: dependence.kind, is_reversed }, arrows.entry(pair).or_default());
                styles.extend((!styles.contains(&style)).then_some(style));
            }
        }
        arrows
    }
}

/// The words.
impl Picture<'_> {
    fn draw_legend(&self, canvas: &mut Canvas) {
        let key = |canvas: &mut Canvas, style: Option<Style>, font, text: &str| {
            let y = canvas.next_line();
            style.inspect(|style| style.draw(canvas, [0.0, 20.0, 40.0].map(|x| [MARGIN + x, y])));
            canvas.text([MARGIN + 50.0, y], font, text);
        };
        for (number, dependence) in self.nest.dependences.iter().enumerate() {
            let pairs = &self.sample.pairs[number];
            let is_reversed = pairs.iter().any(|&pair| self.is_reversed(number, pair));
            let is_violated =
                self.nest.transform.iter().any(|found| found.violated.contains(&number));
            let is_inner = dependence.carrier.is_none_or(|carrier| carrier >= self.depth());
            let remarks = [
                (is_inner, "within each point"),
                (!is_inner && pairs.is_empty(), "none among these points"),
                (self.drawn(number).len() < pairs.len(), "only the nearest are drawn"),
                (self.sample.depends_on_data[number], "if the data have it so"),
                (dependence.is_reorderable, "reorderable"),
                (is_reversed || is_violated, "reversed"),
            ];
            let [from, to] = [0, 1]
                .map(|end| format!("{} {}", dependence.statements[end], dependence.accesses[end]));
            let mut line = format!(
                "{} {from} → {to} {}",
                dependence.kind.name(),
                text::vector(dependence, self.view)
            );
            line.extend(
                remarks.iter().filter(|remark| remark.0).map(|remark| format!(", {}", remark.1)),
            );
            let style =
                (!pairs.is_empty()).then_some(Style { kind: dependence.kind, is_reversed: false });
            key(canvas, style, CODE, &line);
        }
        if let Some(&style) = self.arrows(true).values().flatten().find(|style| style.is_reversed) {
            key(
                canvas,
                Some(style),
                PLAIN,
                "reversed: after T, its head would run before its tail",
            );
        }
    }

    fn notes(&self) -> Vec<String> {
        let values = self.sample.parameters.iter().map(|(name, value)| format!("{name} = {value}"));
        let values = Vec::from_iter(values).join(", ");
        let inner = self.nest.loops[self.depth()..].join(", ");
        let is_all = self.sample.is_whole;
        let notes = [
            (
                true,
                "Iterations run in the order of reading, and are numbered as the source runs them."
                    .into(),
            ),
            (self.nest.dependences.is_empty(), "There is no dependence.".into()),
            (!values.is_empty(), format!("Drawn for {values}.")),
            (!is_all, "The nest has more iterations, which are left out with their arrows.".into()),
            (!inner.is_empty(), format!("Each point holds all iterations of {inner}.")),
            (
                self.matrix.is_none() && self.nest.transform.is_some(),
                "The transformation is not drawn, since it is not one small matrix on these loops."
                    .into(),
            ),
        ];
        notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).collect()
    }
}
