//! SysY has no `const` parameters, so it may pass a `const` array to any function that does not
//! write to it. A function may write through a parameter if it has a statement that does, or if it
//! passes the parameter on to one that may.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Checker;
use crate::span::Span;
use crate::typed::{FunctionIndex, Storage, Variable, VariableIndex};

/// What is done to the memory of parameters and constants, in the whole file.
#[derive(Default)]
pub(super) struct Writes {
    /// Each place where a parameter is written through.
    direct: Vec<(VariableIndex, Span)>,
    loans: Vec<Loan>,
}

/// An argument that lets the callee reach the memory of `variable`.
pub(super) struct Loan {
    pub variable: VariableIndex,
    pub callee: FunctionIndex,
    /// Which of its parameters it is for. The variable may as yet be that of a prototype.
    pub position: usize,
    pub span: Span,
}

impl Checker<'_, '_> {
    pub(super) fn note_write(&mut self, variable: VariableIndex, span: Span) {
        let storage = self.program.variables[variable].storage;
        if matches!(storage, Storage::ArrayParameter | Storage::Reference) {
            self.writes.direct.push((variable, span));
        }
    }

    pub(super) fn note_loan(&mut self, loan: Loan) {
        self.writes.loans.push(loan);
    }

    /// Reports each constant that is passed to a function that may write to it.
    pub(super) fn refuse_writes_to_constants(&mut self) {
        let mut loans_to: FxHashMap<VariableIndex, Vec<&Loan>> = FxHashMap::default();
        for loan in &self.writes.loans {
            let parameter = self.program.functions[loan.callee].parameters[loan.position];
            loans_to.entry(parameter).or_default().push(loan);
        }
        // Each write flows back from a parameter to its arguments, the nearest first.
        let mut written = FxHashMap::default();
        let mut pending: VecDeque<_> = self.writes.direct.iter().copied().collect();
        while let Some((variable, write)) = pending.pop_front() {
            if let Entry::Vacant(entry) = written.entry(variable)
                && !self.program.variables[variable].is_const
            {
                entry.insert(write);
                let loans = loans_to.get(&variable).into_iter().flatten();
                pending.extend(loans.map(|loan| (loan.variable, write)));
            }
        }
        for loan in &self.writes.loans {
            let Variable { name, is_const, .. } = self.program.variables[loan.variable];
            let callee = &self.program.functions[loan.callee];
            if is_const && let Some(&write) = written.get(&callee.parameters[loan.position]) {
                let message = format!("`{name}` is `const`, but `{}` may write to it", callee.name);
                (self.diagnostics.error(loan.span, message))
                    .related(write, "written here")
                    .hint(format!("pass a copy, or declare `{name}` without `const`"));
            }
        }
    }
}
