//! Running the program between passes, for the page's chart of what it costs.

use std::io;

use loupec_backend::Measuring;
use serde_json::{Value, json};

use crate::score::Score;
use crate::{Error, Program, RunOptions};

/// How to run the program. Each stage gets the same limits and the same input.
pub(crate) struct Trial {
    pub options: RunOptions,
    pub input: Vec<u8>,
}

impl Trial {
    /// The score of a run, and why it was cut short if it was.
    pub(super) fn cost(&self, program: &Program) -> Result<Value, Error> {
        let (status, statistics) =
            program.measure(&self.options, &mut self.input.as_slice(), &mut io::sink());
        let stopped = match status {
            Ok(_) => None,
            Err(Error::Fault(diagnostic) | Error::Limit(diagnostic)) => Some(diagnostic.message),
            Err(other) => return Err(other),
        };
        let is_out_of_steps = stopped.as_deref() == Some(Measuring::SPENT);
        let score = Score::of(&statistics);
        Ok(json!({ "score": score, "stopped": stopped, "isOutOfSteps": is_out_of_steps }))
    }
}
