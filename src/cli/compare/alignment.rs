//! Pairing the lines of two modules.
//!
//! Passes number their new values as they go, so one extra value on the left renames all later
//! ones. Lines are therefore paired with those numbers left out, and a pair counts as the same if
//! one renaming, kept throughout the function, turns the left line into the right.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::time::Instant;

use loupec_ir::{Function, Location, Module, Printer};
use serde::Serialize;
use similar::{Algorithm, capture_diff_slices_deadline};

use crate::cli::dump::DIFF_PATIENCE;
use crate::host;
use crate::selection::Selection;

/// A line of each side, or of only one.
#[derive(Serialize)]
pub(super) struct Row {
    pub left: Option<String>,
    pub right: Option<String>,
    pub same: bool,
    /// Whether this is the heading of a function that differs.
    #[serde(skip)]
    pub is_landmark: bool,
}

/// A line's text, and its place in the source, which tells it from others that look like it.
type Line = (String, Location);

/// The globals, then each function beside its namesake.
pub(super) fn align(modules: [&Module; 2], selection: Selection) -> Vec<Row> {
    let deadline = host::diff_deadline(DIFF_PATIENCE);
    let mut rows = Vec::new();
    if selection.0.is_none() {
        rows = pair(modules.map(globals), deadline);
    }
    let by_name = modules.map(|module| {
        let functions = selection.functions(module);
        functions
            .map(|function| (&function.name, lines(module, function)))
            .collect::<HashMap<_, _>>()
    });
    let mut seen = HashSet::new();
    let functions = modules.into_iter().flat_map(|module| selection.functions(module));
    for Function { name, .. } in functions.filter(|function| seen.insert(&function.name)) {
        let sides = by_name.each_ref().map(|side| side.get(name).cloned().unwrap_or_default());
        let mut paired = pair(sides, deadline);
        paired[0].is_landmark = paired.iter().any(|row| !row.same);
        rows.append(&mut paired);
    }
    rows
}

fn globals(module: &Module) -> Vec<Line> {
    let text: String = module.globals.values().map(|global| format!("{global}\n")).collect();
    text.lines().map(|line| (line.to_owned(), Location::UNKNOWN)).collect()
}

fn lines(module: &Module, function: &Function) -> Vec<Line> {
    let lines = Printer::new(module).without_locations().lines(function);
    lines.into_iter().map(|line| (line.text, line.location)).collect()
}

fn pair([left, right]: [Vec<Line>; 2], deadline: Option<Instant>) -> Vec<Row> {
    let shape = |(text, location): &Line| (split(text).0, *location);
    // A changed instruction keeps its place in the source. A `jump` or `return` has none.
    let origin = |(text, location): &Line| {
        let first_word = text.split_whitespace().next().map(str::to_owned);
        (*location, first_word.filter(|_| !location.is_known()))
    };
    let (mut rows, mut renaming) = (Vec::new(), Renaming::default());
    let by_shape = stretches([&left, &right], shape, deadline);
    for sides in by_shape.into_iter().flat_map(|sides| stretches(sides, origin, deadline)) {
        for index in 0..sides[0].len().max(sides[1].len()) {
            let [left, right] = sides.map(|lines| lines.get(index).map(|(text, _)| text.as_str()));
            let same = left.zip(right).is_some_and(|(left, right)| renaming.unifies(left, right));
            let [left, right] = [left, right].map(|text| text.map(str::to_owned));
            rows.push(Row { left, right, same, is_landmark: false });
        }
    }
    rows
}

/// Cuts both sides into stretches in which the lines' keys agree, and those in between.
fn stretches<Key: Hash + Ord>(
    sides: [&[Line]; 2],
    key: impl Fn(&Line) -> Key,
    deadline: Option<Instant>,
) -> Vec<[&[Line]; 2]> {
    let [left, right] = sides.map(|lines| Vec::from_iter(lines.iter().map(&key)));
    let edits = capture_diff_slices_deadline(Algorithm::Patience, &left, &right, deadline);
    edits.iter().map(|edit| [&sides[0][edit.old_range()], &sides[1][edit.new_range()]]).collect()
}

/// A line with the numbers of its values left out, and those values' names. `%sum.2` leaves `%sum`.
fn split(line: &str) -> (String, Vec<&str>) {
    let (mut shape, mut names, mut rest) = (String::new(), Vec::new(), line);
    while let Some(start) = rest.find(['%', '"']) {
        shape += &rest[..start];
        rest = &rest[start..];
        let is_text = rest.starts_with('"');
        let word;
        (word, rest) = rest.split_at(if is_text { text_length(rest) } else { name_length(rest) });
        if is_text {
            shape += word;
        } else {
            shape += word.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
            names.push(word);
        }
    }
    (shape + rest, names)
}

fn name_length(from_sign: &str) -> usize {
    from_sign.find([' ', ',', ':', '(', ')', '[', ']']).unwrap_or(from_sign.len())
}

fn text_length(from_quote: &str) -> usize {
    let (bytes, mut length) = (from_quote.as_bytes(), 1);
    while let Some(&byte) = bytes.get(length).filter(|&&byte| byte != b'"') {
        length += if byte == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(length + 1)
}

/// Which value on the left is which on the right.
#[derive(Default)]
struct Renaming<'a> {
    to_right: HashMap<&'a str, &'a str>,
    to_left: HashMap<&'a str, &'a str>,
}

impl<'a> Renaming<'a> {
    /// Whether the lines are the same, once values that have no partner yet have been given one.
    fn unifies(&mut self, left: &'a str, right: &'a str) -> bool {
        let ((left_shape, left), (right_shape, right)) = (split(left), split(right));
        left_shape == right_shape
            && left.into_iter().zip(right).all(|(left, right)| self.joins(left, right))
    }

    fn joins(&mut self, left: &'a str, right: &'a str) -> bool {
        if !self.to_right.contains_key(left) && !self.to_left.contains_key(right) {
            self.to_right.insert(left, right);
            self.to_left.insert(right, left);
        }
        self.to_right.get(left) == Some(&right)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sameness(left: &[&str], right: &[&str]) -> Vec<bool> {
        let lines =
            |texts: &[&str]| texts.iter().map(|&text| (text.into(), Location::UNKNOWN)).collect();
        let rows = pair([lines(left), lines(right)], None);
        rows.iter().map(|row| row.same).collect()
    }

    #[test]
    fn a_renaming_must_hold_throughout() {
        let left = ["%1 = neg i32 %x", "%2 = not i32 %x", "%3 = sub i32 %1, %2"];
        let right = |last| ["%8 = neg i32 %x", "%7 = not i32 %x", last];
        assert_eq!(sameness(&left, &right("%9 = sub i32 %8, %7")), [true, true, true]);
        assert_eq!(sameness(&left, &right("%9 = sub i32 %7, %8")), [true, true, false]);
    }

    #[test]
    fn a_format_is_not_a_name() {
        let left = [r#"%1 = printf "\"%5 d", %2"#];
        assert_eq!(sameness(&left, &[r#"%3 = printf "\"%5 d", %4"#]), [true]);
        assert_eq!(sameness(&left, &[r#"%1 = printf "\"%6 d", %2"#]), [false]);
    }
}
