//! The type checker: from the syntax tree to the typed tree.
//!
//! A function that finds a mistake reports it and returns [`Reported`], which its callers pass on
//! in silence up to the statement. A name whose declaration was faulty is silent in the same way.

mod assignments;
mod builtins;
mod calls;
mod constants;
mod conversions;
mod declarations;
mod declarators;
mod expansion;
mod expressions;
mod flow;
mod formats;
mod functions;
mod globals;
mod initializers;
mod jumps;
mod lifetimes;
mod overloads;
mod places;
mod pointers;
mod points_to;
mod scopes;
mod sizes;
mod specifiers;
mod statements;
mod tagged;
mod warnings;
mod writes;

use bumpalo::Bump;
use rustc_hash::FxHashMap;

use crate::diagnostic::{Diagnostics, Report, Reported};
use crate::span::Span;
use crate::syntax::ast::Item;
use crate::typed::{FILE_SCOPE, FunctionIndex, Program, Scope, ScopeIndex};
use crate::types::Type;
use crate::{Dialect, Options, Texts, limits};
use expansion::Expansion;
use globals::Globals;
use jumps::Jumps;
use points_to::Flows;
use scopes::{Scopes, Symbol};

type Checked<T> = Result<T, Reported>;

pub(crate) fn check<'a>(
    items: Vec<Item<'a>>,
    texts: Texts<'a>,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Checked<Program<'a>> {
    let file = Scope { parent: None, end: usize::MAX, function: None, barrier: None };
    let mut checker = Checker {
        program: Program { scopes: vec![file], ..Program::default() },
        scopes: Scopes::default(),
        definitions: FxHashMap::default(),
        functions: FxHashMap::default(),
        globals: Globals::default(),
        named_types: Vec::new(),
        library_symbols: FxHashMap::default(),
        flows: Flows::default(),
        current_function: 0,
        scope: FILE_SCOPE,
        jumps: Jumps::default(),
        expansion: None,
        too_deep: None,
        dialect: options.dialect,
        text: texts.whole,
        arena: texts.arena,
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
    checker.finish_globals();
    let graph = checker.flows.graph(&checker.program);
    checker.refuse_writes_to_constants(&graph);
    checker.refuse_stored_pointers(&graph);
    checker.diagnostics.status()?;
    checker.program.lifetimes = lifetimes::find(&checker.program, &checker.flows, &graph);
    Ok(checker.program)
}

struct Checker<'a, 'd> {
    program: Program<'a>,
    scopes: Scopes<'a>,
    /// Where each function has its body, even if that is further down.
    definitions: FxHashMap<&'a str, Span>,
    /// The functions that have been declared so far, in any scope.
    functions: FxHashMap<&'a str, FunctionIndex>,
    globals: Globals<'a>,
    /// What each `typedef` and each tag stands for.
    named_types: Vec<Type>,
    /// The structs and `static` variables of the library, once they have been needed.
    library_symbols: FxHashMap<&'a str, Symbol>,
    flows: Flows,
    current_function: FunctionIndex,
    scope: ScopeIndex,
    jumps: Jumps<'a>,
    /// The function of the library whose body is being checked.
    expansion: Option<Expansion>,
    too_deep: Option<Reported>,
    dialect: Dialect,
    text: &'a str,
    arena: &'a Bump,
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
