//! The type checker: from the syntax tree to the typed tree.
//!
//! A function that finds a mistake reports it and returns [`Reported`], which its callers pass on
//! in silence up to the statement. A name whose declaration was faulty is silent in the same way.

mod builtins;
mod calls;
mod constants;
mod declarations;
mod expressions;
mod flow;
mod functions;
mod initializers;
mod overloads;
mod places;
mod scopes;
mod sizes;
mod specifiers;
mod statements;
mod warnings;
mod writes;

use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostics, Report, Reported};
use crate::span::Span;
use crate::syntax::ast::Item;
use crate::typed::{FunctionIndex, Program};
use crate::{Dialect, Options, limits};
use scopes::Scopes;
use writes::Writes;

type Checked<T> = Result<T, Reported>;

pub(crate) fn check<'a>(
    items: Vec<Item<'a>>,
    text: &'a str,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Checked<Program<'a>> {
    let mut checker = Checker {
        program: Program::default(),
        scopes: Scopes::default(),
        definitions: FxHashMap::default(),
        functions: FxHashMap::default(),
        writes: Writes::default(),
        current_function: 0,
        loop_depth: 0,
        too_deep: None,
        dialect: options.dialect,
        text,
        diagnostics,
    };
    for item in &items {
        checker.note_definition(item);
    }
    for item in items {
        match item {
            Item::Declaration(declaration) => _ = checker.declaration(&declaration),
            Item::Function { specifiers, declarator, body } => {
                _ = checker.function_definition(&specifiers, &declarator, &body);
            }
        }
    }
    checker.refuse_writes_to_constants();
    checker.diagnostics.status().map(|()| checker.program)
}

struct Checker<'a, 'd> {
    program: Program<'a>,
    scopes: Scopes<'a>,
    /// Where each function has its body, even if that is further down.
    definitions: FxHashMap<&'a str, Span>,
    /// The functions that have been declared so far, in any scope.
    functions: FxHashMap<&'a str, FunctionIndex>,
    writes: Writes,
    current_function: FunctionIndex,
    loop_depth: usize,
    too_deep: Option<Reported>,
    dialect: Dialect,
    text: &'a str,
    diagnostics: &'d mut Diagnostics,
}

impl Checker<'_, '_> {
    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Report {
        self.diagnostics.error(span, message)
    }

    fn refuse_depth<T>(&mut self, span: Span) -> Checked<T> {
        let message = format!("this nests deeper than the limit of {} levels", limits::TREE_HEIGHT);
        let start = span.before();
        let report = || {
            self.diagnostics.error(start, message).hint("split it into several statements").done()
        };
        Err(*self.too_deep.get_or_insert_with(report))
    }
}

/// Like collecting into a `Result`, but goes on after a failure so that every mistake is reported.
fn all<T>(results: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}
