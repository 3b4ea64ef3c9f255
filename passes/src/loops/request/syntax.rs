//! The notation of `--transform`.

use std::str::FromStr;

use super::RequestError;
use crate::loops::math::Matrix;

/// Larger factors would teach nothing, and could overflow the new bounds.
const LARGEST_FACTOR: i64 = 1000;
const LARGEST_TILE: i64 = 1 << 20;

const FORMS: [&str; 9] = [
    "interchange(i,j)",
    "reverse(j)",
    "skew(j,i,2)",
    "matrix([[0,1],[1,0]])",
    "tile(32,32)",
    "shift(S2,i,1)",
    "fuse(i@4,i@7)",
    "distribute(j)",
    "partition()",
];

/// One step of a [`Request`](super::Request). Parse it from text such as `skew(j,i,2)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Transformation(pub(super) Step);

/// Loops are named by their counters, with `@LINE` where that is ambiguous.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Interchange(String, String),
    Reverse(String),
    /// The first loop's counter grows by a multiple of the second's.
    Skew(String, String, i64),
    Matrix(Matrix),
    Tile(Vec<i64>),
    /// A statement, by its label, runs so many iterations of a loop later.
    Shift(String, String, i64),
    Fuse(String, String),
    Distribute(String),
    /// The nest's affine partition: one chain at a time, or blocks of so many.
    Partition(Option<i64>),
}

impl Step {
    /// The first loop that it names.
    pub(super) fn first_loop(&self) -> Option<&str> {
        use Step::*;
        match self {
            Interchange(name, _) | Skew(name, ..) | Fuse(name, _) | Shift(_, name, _) => Some(name),
            Reverse(name) | Distribute(name) => Some(name),
            Matrix(_) | Tile(_) | Partition(_) => None,
        }
    }
}

impl FromStr for Transformation {
    type Err = RequestError;

    fn from_str(text: &str) -> Result<Self, RequestError> {
        let text: String = text.split_whitespace().collect();
        let wrong = |problem: String| {
            RequestError::Usage(format!("cannot read the transformation `{text}`: {problem}"))
        };
        let (name, rest) = text.split_once('(').unwrap_or((&text, ""));
        let Some(form) = FORMS.iter().find(|form| form.split('(').next() == Some(name)) else {
            return Err(wrong(format!("the forms are {}", FORMS.join(", "))));
        };
        let misshapen = || wrong(format!("write it like `{form}`"));
        let inside = rest.strip_suffix(')').ok_or_else(misshapen)?;
        let number = |text: &str, least: i64, most: i64| {
            let value = text.parse().ok().filter(|value| (least..=most).contains(value));
            value.ok_or_else(|| wrong(format!("`{text}` is not an integer from {least} to {most}")))
        };
        let factor = |text: &str| number(text, -LARGEST_FACTOR, LARGEST_FACTOR);
        Ok(Self(match (name, &inside.split(',').collect::<Vec<_>>()[..]) {
            ("partition", &[""]) => Step::Partition(None),
            ("partition", &[size]) => Step::Partition(Some(number(size, 1, LARGEST_TILE)?)),
            (_, arguments) if arguments.contains(&"") => return Err(misshapen()),
            ("interchange", &[first, second]) => Step::Interchange(first.into(), second.into()),
            ("reverse", &[only]) => Step::Reverse(only.into()),
            ("skew", &[name, other]) => Step::Skew(name.into(), other.into(), 1),
            ("skew", &[name, other, by]) => Step::Skew(name.into(), other.into(), factor(by)?),
            ("shift", &[statement, along, by]) => {
                Step::Shift(statement.into(), along.into(), factor(by)?)
            }
            ("fuse", &[first, second]) => Step::Fuse(first.into(), second.into()),
            ("distribute", &[only]) => Step::Distribute(only.into()),
            ("tile", sizes) => Step::Tile(
                sizes.iter().map(|size| number(size, 1, LARGEST_TILE)).collect::<Result<_, _>>()?,
            ),
            ("matrix", _) => {
                let rows = inside.strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]"));
                let rows = rows.ok_or_else(misshapen)?.split("],[");
                let rows = rows.map(|row| row.split(',').map(factor).collect());
                let rows: Vec<Vec<_>> = rows.collect::<Result<_, _>>()?;
                if rows.iter().any(|row| row.len() != rows.len()) {
                    return Err(wrong("the matrix must be square".into()));
                }
                Step::Matrix(Matrix { rows })
            }
            _ => return Err(misshapen()),
        }))
    }
}
