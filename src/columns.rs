//! Padding text into columns, by the width that it has on a terminal.

use anstream::adapter::strip_str;
use unicode_width::UnicodeWidthStr;

use crate::style::{BOLD, styled};

/// A cell that is wider than this sticks out of its column, so that no other row is padded to it.
const WIDEST_COLUMN: usize = 100;

/// A line for each row of cells, padded into columns of text.
pub(crate) fn aligned(rows: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    in_columns(&rows.collect::<Vec<_>>(), |_| false)
}

/// Rows in aligned columns under a heading. The first column is text and the others are numbers.
pub(crate) fn table(heading: &[&str], rows: &[Vec<String>]) -> String {
    let heading = heading.iter().map(|&title| title.to_owned()).collect();
    let mut lines = in_columns(&[&[heading], rows].concat(), |column| column > 0);
    lines[0] = styled(BOLD, &lines[0]);
    lines.join("\n") + "\n"
}

fn in_columns(rows: &[Vec<String>], is_flush_right: fn(usize) -> bool) -> Vec<String> {
    let width_of = |cell: &String| strip_str(cell).map(UnicodeWidthStr::width).sum::<usize>();
    let column_width = |column: usize| {
        let widths = rows.iter().filter_map(|row| row.get(column)).map(width_of);
        widths.filter(|&width| width <= WIDEST_COLUMN).max().unwrap_or(0)
    };
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widths: Vec<_> = (0..columns).map(column_width).collect();
    let padded = |(column, cell): (usize, &String)| {
        let padding = " ".repeat(widths[column].saturating_sub(width_of(cell)));
        if is_flush_right(column) { padding + cell } else { cell.clone() + &padding }
    };
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row.iter().enumerate().map(padded).collect();
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
