//! Writes that may reach a constant through a pointer that is not `const`.
//!
//! SysY has no `const` parameters, so it may pass a `const` array to any function that does not
//! write to it. In C, a cast or a function like `strchr` can drop the `const`, and a string literal
//! never had one.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::Checker;
use super::points_to::{Graph, Source};
use crate::span::Span;
use crate::typed::{FunctionIndex, Origin, VariableIndex};

impl Checker<'_, '_> {
    pub(super) fn refuse_writes_to_constants(&mut self, graph: &Graph) {
        // Each write flows back from a pointer to its sources, the nearest first.
        let mut written = FxHashMap::default();
        let mut pending: VecDeque<_> = std::mem::take(&mut self.flows.writes).into();
        for &(source, write) in &pending {
            if let Source::Object(variable) = source {
                self.report_write(variable, write, write, None);
            }
        }
        while let Some((source, write)) = pending.pop_front() {
            if let Source::Pointer(variable) = source
                && let Entry::Vacant(entry) = written.entry(variable)
            {
                entry.insert(write);
                pending.extend(graph.edges_into(variable).iter().map(|edge| (edge.from, write)));
            }
        }
        for edge in &graph.edges {
            if let (Source::Object(variable), Some(&write)) = (edge.from, written.get(&edge.to)) {
                self.report_write(variable, edge.span, write, edge.callee);
            }
        }
    }

    /// The address of `variable` is taken at `span`, perhaps for a callee, and may reach `write`.
    fn report_write(
        &mut self,
        variable: VariableIndex,
        span: Span,
        write: Span,
        callee: Option<FunctionIndex>,
    ) {
        let variable = &mut self.program.variables[variable];
        let name = variable.name;
        let report = if !variable.ty.is_const {
            return;
        } else if variable.origin == Origin::Literal {
            variable.ty.is_const = false;
            (self
                .diagnostics
                .warning(span, "this string literal may be written, which C does not allow"))
            .hint("make it an array, as in `char s[] = \"text\";`")
        } else {
            let writer = callee
                .map_or("a pointer".into(), |it| format!("`{}`", self.program.functions[it].name));
            (self
                .diagnostics
                .error(span, format!("`{name}` is `const`, but {writer} may write to it")))
            .hint(format!("pass a copy, or declare `{name}` without `const`"))
        };
        if write != span {
            report.related(write, "written here");
        }
    }
}
