//! What each name means at the current point.

use loupec_ir::Constant;
use rustc_hash::FxHashMap;

use super::{Checked, Checker};
use crate::diagnostic::{Reported, suggestion};
use crate::library::{self, Builtin, headers};
use crate::span::Span;
use crate::syntax::ast::Word;
use crate::syntax::keywords;
use crate::typed::{FunctionIndex, Scope, ScopeIndex, VariableIndex};
use crate::types::Primitive;

#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Variable(VariableIndex),
    Function(FunctionIndex),
    /// A function with a prototype, here, but no body anywhere.
    Bodiless(Span),
    Builtin(Builtin),
    Constant(Primitive, Constant),
    Null,
    /// A `typedef`, or under a name like `struct point` a tag: a position in `named_types`.
    Type(usize),
    /// Something that an error has been reported about.
    Faulty(Reported),
}

struct Binding {
    symbol: Symbol,
    span: Span,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Scopes<'a> {
    /// Each name's bindings, the innermost last.
    bindings: FxHashMap<&'a str, Vec<Binding>>,
    /// The names that each open scope has bound. The file's scope is not among them.
    open: Vec<Vec<&'a str>>,
    /// The last local of each name whose scope has ended.
    ended: FxHashMap<&'a str, Span>,
    /// The names that were reported as undeclared.
    unknown: FxHashMap<&'a str, Reported>,
}

impl<'a> Scopes<'a> {
    pub fn is_at_top_level(&self) -> bool {
        self.open.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<Symbol> {
        Some(self.bindings.get(name)?.last()?.symbol)
    }

    /// What the innermost scope itself says of `name`.
    pub fn get_here(&self, name: &str) -> Option<Symbol> {
        let binding = self.bindings.get(name)?.last()?;
        (binding.depth == self.open.len()).then_some(binding.symbol)
    }

    /// Changes what a name that was just declared means.
    pub fn replace(&mut self, name: &str, symbol: Symbol) {
        if let Some(binding) = self.bindings.get_mut(name).and_then(|all| all.last_mut()) {
            binding.symbol = symbol;
        }
    }
}

impl<'a> Checker<'a, '_> {
    /// Begins a scope for variables within the current one. It lasts as long as the current block.
    pub(super) fn open_scope(&mut self, barrier: Option<Span>) -> ScopeIndex {
        let (parent, function) = (Some(self.scope), Some(self.current_function));
        self.scope = self.program.scopes.len();
        self.program.scopes.push(Scope { parent, end: usize::MAX, function, barrier });
        self.scope
    }

    pub(super) fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self, ScopeIndex) -> T) -> T {
        self.scopes.open.push(Vec::new());
        let (outer, scope) = (self.scope, self.open_scope(None));
        let result = work(self, scope);
        while self.scope != outer {
            self.program.scopes[self.scope].end = self.program.scopes.len();
            self.scope = self.program.scopes[self.scope].parent.unwrap_or(outer);
        }
        for name in self.scopes.open.pop().into_iter().flatten() {
            if let Some(binding) = self.scopes.bindings.get_mut(name).and_then(Vec::pop) {
                self.scopes.ended.insert(name, binding.span);
            }
        }
        if self.scopes.is_at_top_level() {
            (self.scopes.ended, self.scopes.unknown) = Default::default();
        }
        result
    }

    pub(super) fn declare(&mut self, name: Word<'a>, symbol: Symbol) -> Checked<()> {
        let depth = self.scopes.open.len();
        let bindings = self.scopes.bindings.entry(name.text).or_default();
        if let Some(earlier) = bindings.last().filter(|earlier| earlier.depth == depth) {
            let is_function = |symbol| {
                matches!(symbol, Symbol::Function(_) | Symbol::Bodiless(_) | Symbol::Builtin(_))
            };
            return match (earlier.symbol, symbol) {
                (Symbol::Faulty(reported), _) | (_, Symbol::Faulty(reported)) => Err(reported),
                (old, new) if is_function(old) && is_function(new) => Ok(()),
                (Symbol::Variable(old), Symbol::Variable(new)) if old == new => Ok(()),
                (Symbol::Type(old), Symbol::Type(new))
                    if self.named_types[old].agrees_with(&self.named_types[new]) =>
                {
                    Ok(())
                }
                _ => (self
                    .diagnostics
                    .error(name.span, format!("`{}` is declared twice", name.text)))
                .related(earlier.span, "first declared here")
                .fail(),
            };
        }
        bindings.push(Binding { symbol, span: name.span, depth });
        if let Some(scope) = self.scopes.open.last_mut() {
            scope.push(name.text);
        }
        Ok(())
    }

    pub(super) fn resolve(&mut self, name: &'a str, span: Span) -> Checked<Symbol> {
        let in_library = || {
            let internal = self.expansion.as_ref().and_then(|_| library::internal_function(name));
            let function = internal.or_else(|| library::function(name, self.dialect));
            let null = matches!(name, "NULL" | "nullptr").then_some(Symbol::Null);
            let constant =
                || headers::constant(name).map(|(ty, value)| Symbol::Constant(ty, value));
            let is_own = self.expansion.is_none() && self.definitions.contains_key(name);
            function.map(Symbol::Builtin).or(null).or_else(constant).filter(|_| !is_own)
        };
        match self.scopes.get(name).or_else(in_library) {
            Some(Symbol::Faulty(reported)) => Err(reported),
            Some(symbol) => Ok(symbol),
            None => Err(self.scopes.unknown.get(name).copied().unwrap_or_else(|| {
                let reported = self.report_undeclared(name, span);
                self.scopes.unknown.insert(name, reported);
                reported
            })),
        }
    }

    fn report_undeclared(&mut self, name: &str, span: Span) -> Reported {
        if let Some(&definition) = self.definitions.get(name) {
            return (self.error(span, format!("`{name}` is used before it is declared")))
                .related(definition, "defined here")
                .hint("move the function up, or put its prototype above this use")
                .done();
        }
        let ended = self.scopes.ended.get(name).copied();
        // `cout` may well be a slip for a `count` that is in scope.
        let is_slip = || suggestion(name, self.own_names()).is_some();
        let substitute = library::substitute(name).filter(|_| name.len() < 4 || !is_slip());
        let hint = match substitute {
            _ if ended.is_some() || self.diagnostics.is_full() => None,
            Some(substitute) => Some(substitute.into()),
            None if self.scopes.get(&format!("struct {name}")).is_some() => {
                Some(format!("write `struct {name}`"))
            }
            None if library::function(name, crate::Dialect::SysY).is_some() => {
                Some("it belongs to SysY, whose files end in `.sy`".into())
            }
            None => suggestion(name, self.visible_names()),
        };
        let problem = match substitute {
            Some(_) if ended.is_none() => "is not supported",
            _ => "is not declared",
        };
        let report = self.error(span, format!("`{name}` {problem}")).maybe_hint(hint);
        if let Some(declaration) = ended {
            report.related(declaration, "this one's scope has ended");
        }
        report.done()
    }

    fn own_names(&self) -> impl Iterator<Item = &str> {
        let bound = self.scopes.bindings.iter().filter(|(_, bindings)| !bindings.is_empty());
        bound.map(|(&name, _)| name).filter(|name| !name.contains(' '))
    }

    fn visible_names(&self) -> impl Iterator<Item = &str> {
        let functions = library::functions(self.dialect).map(|(name, _)| name);
        let functions = functions.filter(|name| !name.starts_with("std::"));
        let fixed = functions.chain(library::source::names()).chain(["NULL"]);
        let fixed = fixed.chain(headers::macro_names()).chain(keywords::all());
        self.own_names().chain(fixed.map(|name| -> &str { name }))
    }
}
