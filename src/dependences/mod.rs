//! The answer of `loupec deps`. The loop optimizer finds the facts, and this folder words them.

mod json;
mod partition;
mod text;

use std::fmt;

use annotate_snippets::normalize_untrusted_str;
use loupec_passes::loops::{NestReport, Request, describe};

use crate::selection::Selection;
use crate::{Error, Options, Program, Source, host};

/// Finds the dependences of each loop nest in `source`, and judges the transformation that
/// [`Options::request`] asks for, if any. With `shows_steps`, the answer also has the GCD tests and
/// the Fourier-Motzkin eliminations.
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
        Dependences::of(&program, &options.request, Selection::ALL, shows_steps)
    })
}

/// The dependences of a program's loop nests. Its `Display` is the text of `loupec deps` without
/// colour, which is empty if there is no loop.
#[derive(Debug)]
pub struct Dependences {
    file: String,
    nests: Vec<NestReport>,
}

impl Dependences {
    /// Those of a program that has been through no pass.
    pub(crate) fn of(
        program: &Program,
        request: &Request,
        selection: Selection,
        shows_steps: bool,
    ) -> Result<Self, Error> {
        let mut nests = describe(program.module(), request, shows_steps)?;
        nests.retain(|nest| selection.has_name(&nest.function));
        Ok(Self { file: normalize_untrusted_str(&program.module().source_name), nests })
    }

    /// What `loupec deps --format json` prints.
    pub fn json(&self) -> String {
        let nests: Vec<_> = self.nests.iter().map(json::of).collect();
        format!("{:#}\n", serde_json::json!({ "nests": nests }))
    }

    /// The text, with a terminal's styles.
    pub(crate) fn styled(&self) -> String {
        let texts: Vec<_> = self.nests.iter().map(|nest| text::of(&self.file, nest)).collect();
        texts.join("\n")
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.nests.is_empty()
    }
}

impl fmt::Display for Dependences {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        anstream::adapter::strip_str(&self.styled()).fmt(formatter)
    }
}

/// The names of the loops at these positions in the nest.
fn loop_names<'a>(nest: &'a NestReport, positions: &[usize]) -> Vec<&'a str> {
    positions.iter().map(|&position| nest.loops[position].as_str()).collect()
}
