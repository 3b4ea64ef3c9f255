//! The answer of `loupec deps`. The loop optimizer finds the facts, and this folder words them.

mod as_written;
mod json;
mod partition;
mod picture;
mod text;

use std::fmt;

use annotate_snippets::normalize_untrusted_str;
use loupec_passes::loops::{Interval, NestReport, describe};

use crate::document::{Document, Notation};
use crate::selection::Selection;
use crate::{Error, Options, Program, Source, host};

/// Finds the dependences of each loop nest in `source`, and judges the transformation that
/// [`Options::request`] asks for, if any. With `shows_steps`, the answer also has the tests behind
/// them, from the GCD test to the Omega test.
///
/// ```
/// use loupec::{Options, Source};
///
/// let text = "int a[9]; int main(void) { for (int i = 1; i < 9; i++) a[i] = a[i - 1] + i; }";
/// let answer = loupec::dependences(Source::new("sums.c", text), &Options::default(), false)?;
/// assert!(answer.to_string().contains("carried by i"));
/// assert!(answer.json().contains(r#""kind": "flow""#));
/// # Ok::<(), loupec::Error>(())
/// ```
pub fn dependences(
    source: Source,
    options: &Options,
    shows_steps: bool,
) -> Result<Dependences, Error> {
    host::with_large_stack(|| {
        let program = Program::translate(source, options)?;
        Dependences::of(&program, options, Selection::ALL, View { shows_steps, ..View::default() })
    })
}

/// Which answer is wanted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct View {
    /// With the tests behind the dependences.
    pub shows_steps: bool,
    /// With directions in place of distances.
    pub shows_directions: bool,
    /// About the source's own statements, and in the textbook's terms.
    pub is_as_written: bool,
}

/// The dependences of a program's loop nests. Its `Display` is the text of `loupec deps` without
/// colour, which is empty if there is no loop.
#[derive(Debug)]
pub struct Dependences {
    /// Where each nest starts.
    places: Vec<String>,
    nests: Vec<NestReport>,
    view: View,
}

impl Dependences {
    /// Those of a program that has been through no pass.
    pub(crate) fn of(
        program: &Program,
        options: &Options,
        selection: Selection,
        mut view: View,
    ) -> Result<Self, Error> {
        let describe = || describe(program.module(), &options.request, view.shows_steps);
        let mut nests = if view.is_as_written { Vec::new() } else { describe()? };
        // Of bare statements with no loop, forwarding would leave nothing to say.
        view.is_as_written |= options.is_snippet && nests.is_empty();
        if view.is_as_written {
            nests = as_written::nests(program, options, view.shows_steps)?;
        }
        nests.retain(|nest| selection.has_name(&nest.function));
        // A book's integers never overflow.
        for nest in
            nests.iter_mut().filter(|nest| options.is_snippet && nest.assumes_only_no_overflow)
        {
            nest.assumptions.clear();
        }
        let place = |nest: &NestReport| normalize_untrusted_str(&program.place(nest.location));
        Ok(Self { places: nests.iter().map(place).collect(), nests, view })
    }

    /// What `loupec deps --format json` prints.
    pub fn json(&self) -> String {
        let nests: Vec<_> = self.nests.iter().map(json::of).collect();
        format!("{:#}\n", serde_json::json!({ "nests": nests }))
    }

    pub(crate) fn document(&self) -> Document {
        let nests = self.places.iter().zip(&self.nests);
        nests.flat_map(|(place, nest)| text::of(place, nest, self.view)).collect()
    }

    /// The iteration spaces, as SVG.
    pub(crate) fn picture(&self) -> String {
        picture::of(&self.places, &self.nests, self.view)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.nests.is_empty()
    }
}

impl fmt::Display for Dependences {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&self.document().render(Notation::Terminal)).fmt(formatter)
    }
}

/// How the earlier iteration compares with the later one, in a loop with this entry in the vector.
fn direction(entry: &Interval) -> &'static str {
    match (entry.distance(), &*entry.to_string()) {
        (Some(0), _) => "=",
        (Some(1..), _) | (_, "+") => "<",
        (Some(_), _) | (_, "-") => ">",
        (_, "0+") => "<=",
        (_, "0-") => ">=",
        _ => "*",
    }
}

fn is_identity(rows: &[Vec<i64>]) -> bool {
    let is_unit = |(row, entries): (usize, &Vec<i64>)| {
        entries.iter().enumerate().all(|(column, &entry)| entry == i64::from(row == column))
    };
    rows.iter().enumerate().all(is_unit)
}

/// The names of the loops at these positions in the nest.
fn loop_names<'a>(nest: &'a NestReport, positions: &[usize]) -> Vec<&'a str> {
    positions.iter().map(|&position| nest.loops[position].as_str()).collect()
}
