//! An SVG picture that is drawn from the top down. It has no style sheet and no markers, so that it
//! looks the same in any program that it is pasted into.

use unicode_width::UnicodeWidthStr;

/// Across and down, in pixels.
pub(super) type Position = [f64; 2];

pub(super) const MARGIN: f64 = 16.0;
pub(super) const LINE_HEIGHT: f64 = 20.0;
/// No character of any of the fonts is much wider than this.
const CHARACTER_WIDTH: f64 = 8.0;

/// Attributes of text.
pub(super) const PLAIN: &str = "";
pub(super) const BOLD: &str = r#" font-weight="bold""#;
pub(super) const CODE: &str = r#" font-family="DejaVu Sans Mono, Consolas, monospace""#;
pub(super) const CENTRED: &str = r#" text-anchor="middle""#;

#[derive(Default)]
pub(super) struct Canvas {
    elements: String,
    /// The right and the bottom of all that has been drawn.
    pub extent: Position,
}

/// How a line is drawn. Pens differ in more than colour.
#[derive(Clone, Copy)]
pub(super) struct Pen {
    pub colour: &'static str,
    pub dashes: &'static str,
    pub width: f64,
}

pub(super) fn text_width(text: &str) -> f64 {
    text.width() as f64 * CHARACTER_WIDTH
}

impl Canvas {
    pub fn reach(&mut self, [x, y]: Position) {
        self.extent = [self.extent[0].max(x), self.extent[1].max(y)];
    }

    /// Writes `text`, with the middle of its height at `y`.
    pub fn text(&mut self, [x, y]: Position, attributes: &str, text: &str) {
        let share = if attributes.contains(CENTRED) { 0.5 } else { 1.0 };
        self.reach([x + share * text_width(text), y + LINE_HEIGHT / 2.0]);
        let is_not_xml =
            |found: char| found.is_control() || matches!(found, '\u{fffe}' | '\u{ffff}');
        let text = text
            .replace(is_not_xml, " ")
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        self.elements +=
            &format!("<text x=\"{x:.1}\" y=\"{:.1}\"{attributes}>{text}</text>\n", y + 4.5);
    }

    /// The middle of a new line below all else.
    pub fn next_line(&self) -> f64 {
        self.extent[1] + LINE_HEIGHT / 2.0
    }

    /// Writes `text` below all else, in lines about as wide as the picture is so far.
    pub fn paragraph(&mut self, attributes: &str, text: &str) {
        let (width, mut line) = (self.extent[0].max(640.0) - MARGIN, String::new());
        for word in text.split_inclusive(' ') {
            if !line.is_empty() && text_width(&line) + text_width(word) > width {
                self.text(
                    [MARGIN, self.next_line()],
                    attributes,
                    std::mem::take(&mut line).trim_end(),
                );
            }
            line += word;
        }
        self.text([MARGIN, self.next_line()], attributes, &line);
    }

    pub fn skip(&mut self, height: f64) {
        self.extent[1] += height;
    }

    pub fn circle(&mut self, [x, y]: Position, radius: f64) {
        self.elements += &format!(
            "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\" fill=\"white\" stroke=\"black\"/>\n"
        );
    }

    /// A quadratic Bézier curve.
    pub fn curve(&mut self, [[x0, y0], [x1, y1], [x2, y2]]: [Position; 3], pen: Pen) {
        let Pen { colour, dashes, width } = pen;
        self.elements += &format!(
            "<path d=\"M{x0:.1} {y0:.1}Q{x1:.1} {y1:.1} {x2:.1} {y2:.1}\" fill=\"none\" \
             stroke=\"{colour}\" stroke-width=\"{width}\" stroke-dasharray=\"{dashes}\"/>\n"
        );
    }

    pub fn line(&mut self, from: Position, to: Position, pen: Pen) {
        self.curve([from, from, to], pen);
    }

    pub fn arrow(&mut self, [from, control, tip]: [Position; 3], pen: Pen) {
        let (length, half) = (6.0 + 1.6 * pen.width, 2.2 + pen.width);
        let base = toward(tip, control, length);
        self.curve([from, control, base], pen);
        let side = [(tip[1] - base[1]) / length * half, (base[0] - tip[0]) / length * half];
        let corners =
            [tip, [base[0] + side[0], base[1] + side[1]], [base[0] - side[0], base[1] - side[1]]];
        let corners = corners.map(|[x, y]| format!("{x:.1},{y:.1}")).join(" ");
        self.elements += &format!("<polygon points=\"{corners}\" fill=\"{}\"/>\n", pen.colour);
    }

    pub fn finish(self) -> String {
        let [width, height] = self.extent.map(|length| (length + MARGIN).ceil());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"Helvetica, Arial, sans-serif\" font-size=\"13\">\n\
             <rect width=\"{width}\" height=\"{height}\" fill=\"white\"/>\n{}</svg>\n",
            self.elements
        )
    }
}

pub(super) fn distance(from: Position, to: Position) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

/// The position that is `length` from `from`, on the way to `to`.
pub(super) fn toward(from: Position, to: Position, length: f64) -> Position {
    let share = length / distance(from, to);
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}
