//! Paired lines in two columns, with the marks of `diff --side-by-side` between them.

use annotate_snippets::renderer::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::alignment::Row;
use crate::style::{BAD, BOLD, FAINT, GOOD, styled};

/// The width of what stands between the columns.
const GUTTER: usize = " | ".len();

/// What the rest of a line starts with, if it is too long for its column.
const CONTINUATION: &str = "        ";

/// A page of at most `width` characters, which keeps `context` equal rows around each difference.
pub(super) fn side_by_side(
    titles: [&str; 2],
    rows: &[Row],
    context: usize,
    width: usize,
) -> String {
    let is_shown = shown(rows, context);
    let shown_rows = rows.iter().zip(&is_shown).filter(|(_, is_shown)| **is_shown);
    let left_lines = shown_rows.filter_map(|(row, _)| row.left.as_deref()).chain([titles[0]]);
    let left = left_lines.map(str::width).max().unwrap_or(0).min((width - GUTTER) / 2);
    let mut page = Page { text: String::new(), widths: [left, width - GUTTER - left] };

    page.add(titles, ' ', [BOLD; 2]);
    let rows: Vec<_> = rows.iter().zip(is_shown).collect();
    for stretch in rows.chunk_by(|(_, first), (_, second)| first == second) {
        match stretch {
            [(_, false), _, ..] => page.fold(stretch.len()),
            _ => stretch.iter().for_each(|(row, _)| page.add_row(row)),
        }
    }
    page.text
}

fn shown(rows: &[Row], context: usize) -> Vec<bool> {
    let differing: Vec<_> = (0..rows.len()).filter(|&index| !rows[index].same).collect();
    let is_near_difference = |index: usize| {
        let next = differing.partition_point(|&other| other < index.saturating_sub(context));
        differing.get(next).is_some_and(|&other| other.abs_diff(index) <= context)
    };
    (0..rows.len()).map(|index| rows[index].is_landmark || is_near_difference(index)).collect()
}

struct Page {
    text: String,
    widths: [usize; 2],
}

impl Page {
    fn add_row(&mut self, row: &Row) {
        let mark = match row {
            Row { same: true, .. } => ' ',
            Row { right: None, .. } => '<',
            Row { left: None, .. } => '>',
            _ => '|',
        };
        let cells = [&row.left, &row.right].map(|cell| cell.as_deref().unwrap_or_default());
        self.add(cells, mark, if row.same { [Style::new(); 2] } else { [BAD, GOOD] });
    }

    fn add(&mut self, cells: [&str; 2], mark: char, styles: [Style; 2]) {
        let [left, right] = [0, 1].map(|side| wrapped(cells[side], self.widths[side]));
        for index in 0..left.len().max(right.len()) {
            let left = left.get(index).map_or("", String::as_str);
            let padding = " ".repeat(self.widths[0].saturating_sub(left.width()));
            let right = right.get(index).map(|text| styled(styles[1], text)).unwrap_or_default();
            self.text += format!("{}{padding} {mark} {right}", styled(styles[0], left)).trim_end();
            self.text.push('\n');
        }
    }

    fn fold(&mut self, count: usize) {
        self.text += &styled(FAINT, format_args!("    ({count} equal lines)"));
        self.text.push('\n');
    }
}

/// `text` in lines of at most `width`, broken after a space where there is one.
fn wrapped(text: &str, width: usize) -> Vec<String> {
    let (mut lines, mut rest) = (Vec::new(), text);
    while !rest.is_empty() {
        let indent = if lines.is_empty() { "" } else { CONTINUATION };
        let mut used = indent.len();
        let overflow = rest.find(|letter: char| {
            used += letter.width().unwrap_or(1);
            used > width
        });
        let at_space = |end: usize| rest[..end].rfind(' ').filter(|&space| space > end / 2);
        let end = overflow.map_or(rest.len(), |end| at_space(end).map_or(end, |space| space + 1));
        lines.push(format!("{indent}{}", rest[..end].trim_end()));
        rest = &rest[end..];
    }
    lines
}
