//! Whether a program has one meaning that the passes must keep.
//!
//! IR can pass the verifier and still break a rule that passes rely on. The difference may show
//! many passes later, so the blame goes to whoever broke the rule: the file, or a user's pass.

use std::collections::HashSet;

use loupec_backend::{Audit, Resources};
use loupec_ir::{Function, Module, Opcode, Shape, Value};

use super::examine::INTERPRETER_PATIENCE;
use super::worker::{Step, announce};
use super::{Finding, Verdict};
use crate::cli::dump::difference;
use crate::{Error, RunOptions};

pub(super) struct Auditor<'a> {
    resources: Resources,
    input: &'a [u8],
    /// The programs that were too slow for a brief audit, oldest first.
    suspects: Vec<Suspect>,
}

struct Suspect {
    module: Module,
    /// The pass that made it, and the text of the IR that the pass was given.
    maker: Option<(String, String)>,
}

impl<'a> Auditor<'a> {
    pub fn new(options: &RunOptions, input: &'a [u8]) -> Self {
        let (timeout, memory) = (options.timeout, options.maximum_memory);
        Self {
            resources: Resources { threads: None, timeout, memory },
            input,
            suspects: Vec::new(),
        }
    }

    /// Briefly looks for a violation in the original program, or in what a pass made of `earlier`.
    pub fn audit(
        &mut self,
        module: &Module,
        maker: Option<(&str, &str)>,
    ) -> Result<Option<Finding>, Error> {
        let maker = maker.map(|(pass, earlier)| (pass.to_owned(), earlier.to_owned()));
        let suspect = Suspect { module: module.clone(), maker };
        let timeout = self.resources.timeout.map(|timeout| timeout.min(INTERPRETER_PATIENCE));
        let audit = suspect.audit(Resources { timeout, ..self.resources }, self.input)?;
        let finding = suspect.finding(&audit);
        if audit == Audit::Unfinished {
            self.suspects.push(suspect);
        }
        Ok(finding)
    }

    /// Gives each unfinished audit the whole timeout, now that some run has gone wrong.
    pub fn audit_suspects(&mut self) -> Result<Option<Finding>, Error> {
        for suspect in std::mem::take(&mut self.suspects) {
            if let Some(finding) = suspect.finding(&suspect.audit(self.resources, self.input)?) {
                return Ok(Some(finding));
            }
        }
        Ok(None)
    }
}

impl Suspect {
    fn audit(&self, resources: Resources, mut input: &[u8]) -> Result<Audit, Error> {
        announce(Step::Run(self.maker.as_ref().map(|(pass, _)| pass.clone())))?;
        Ok(loupec_backend::audit(&self.module, resources, &mut input))
    }

    fn finding(&self, audit: &Audit) -> Option<Finding> {
        let Audit::Violation(cause, location) = audit else { return None };
        let place = if location.is_known() { format!(" at {location}") } else { String::new() };
        let breach = format!("the program breaks a rule of the IR{place}: {cause}");
        Some(match &self.maker {
            None => Finding::new(Verdict::Inconclusive, None, format!("before any pass, {breach}")),
            Some((pass, earlier)) => {
                let message = format!("after the pass `{pass}`, {breach}");
                let diff = Some(difference(earlier, &self.module.to_string()));
                Finding { diff, ..Finding::new(Verdict::WrongOutput, Some(pass), message) }
            }
        })
    }
}

/// Why two runs of the program may differ with nobody at fault, if they may.
pub(super) fn leeway(module: &Module) -> Option<&'static str> {
    if module.functions.values().any(takes_liberties) {
        Some("its floating-point liberties may allow that")
    } else if module.functions.values().any(reveals_address) {
        Some("it computes with an `address`, which may be another in each run")
    } else {
        None
    }
}

fn takes_liberties(function: &Function) -> bool {
    let mut flags = function.instructions().map(|value| function.flags(value));
    flags.any(|flags| flags.reassociate || flags.contract || flags.reciprocal)
}

/// Whether an address is put to more than a test for overlap, which adds to it and compares it with
/// another.
fn reveals_address(function: &Function) -> bool {
    let mut addresses = HashSet::<Value>::new();
    for value in function.instructions() {
        let (opcode, operands) = function.operation(value).expect("it is in a block");
        let count = operands.iter().filter(|operand| addresses.contains(operand)).count();
        match (opcode, count) {
            (Opcode::Address, _) | (Opcode::Add | Opcode::Subtract, 1) => {
                _ = addresses.insert(value)
            }
            (_, 0) => {}
            (_, 2) if opcode.shape() == Shape::Compare => {}
            _ => return true,
        }
    }
    let mut passed_on = function.layout.iter().flat_map(|&block| function[block].terminator.uses());
    passed_on.any(|value| addresses.contains(&value))
}
