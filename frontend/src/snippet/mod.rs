//! Snippets: statements as a slide shows them, with no function around them and few declarations
//! or none. Each is completed to the tree of an ordinary program.
//!
//! ```c
//! for (i = 0; i < n; i++) sum += 0.5 * a[i];
//! ```
//!
//! stands for this:
//!
//! ```c
//! double a[1000], sum.out;
//! void snippet(int i, int n, double sum) {
//!     for (i = 0; i < n; i++) sum += 0.5 * a[i];
//!     sum.out = sum;
//! }
//! ```
//!
//! Arrays are globals, so that no two overlap, and lowering does not check their bounds. Scalars are
//! parameters, so that nothing is known of their values. Those that are assigned are results.

mod enclose;
mod types;
mod uses;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Diagnostics, Reported};
use crate::lexer::Token;
use crate::syntax::ast::{
    Declaration, Declarator, Expression, ExpressionKind, Extent, Initializer, Item, Parameter,
    Specifiers, Statement, StatementKind, Word,
};
use crate::{Dialect, Texts, syntax};
use uses::{RETURNED, Usage, Uses};

/// The tree of the program that a snippet stands for.
pub(crate) fn parse<'a>(
    tokens: Vec<Token<'a>>,
    texts: Texts<'a>,
    dialect: Dialect,
    diagnostics: &mut Diagnostics,
) -> Result<Vec<Item<'a>>, Reported> {
    let mut functions =
        syntax::parse(enclose::enclose(&tokens, diagnostics)?, texts.whole, diagnostics)?;
    let Some(Item::Function { mut specifiers, mut declarator, mut body }) = functions.pop() else {
        unreachable!("the function around the statements comes last")
    };
    let Uses { usages, evidence, returns_value, .. } =
        Uses::of(&functions, &body.statements, dialect, diagnostics);
    diagnostics.status()?;
    let floats = evidence.floats();
    let inferred = |name| if floats.contains(name) { "double" } else { "int" };

    let mut outermost = Outermost::new(&usages);
    body.statements.iter_mut().for_each(|statement| outermost.sort(statement));
    let Outermost { mut globals, mut types, placed, .. } = outermost;
    let mut parameters = Vec::new();
    for usage in &usages {
        let name = Word { span: usage.name.span.before(), ..usage.name };
        let ty = types
            .remove(name.text)
            .unwrap_or(Specifiers::of(Word { text: inferred(name.text), ..name }));
        let rank = usage.rank.map_or(0, |(rank, _)| rank);
        match placed.get(name.text) {
            Some(Place::Global) => continue,
            Some(Place::Local) => {}
            None if rank > 0 || usage.is_shared => {
                globals.push(global(ty, name, rank));
                continue;
            }
            None => parameters.push(Parameter::Declared(ty.clone(), variable(name, 0))),
        }
        if usage.is_result() && rank == 0 {
            let result =
                Word { text: texts.arena.alloc_str(&format!("{}.out", name.text)), ..name };
            globals.push(global(ty, result, 0));
            body.statements.push(assignment(result, name));
        }
    }
    declarator.parameters = Some(parameters);
    if returns_value {
        specifiers.words[0].text = inferred(RETURNED);
    }
    let snippet = Item::Function { specifiers, declarator, body };
    Ok(globals.into_iter().chain(functions).chain([snippet]).collect())
}

/// Where a declaration that is kept stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Global,
    Local,
}

/// The declarations that no block encloses. One that leaves a value or an extent unknown, as `int n;`
/// and `double a[n];` do, only gives its name a type.
#[derive(Default)]
struct Outermost<'a> {
    shared: FxHashSet<&'a str>,
    constants: FxHashSet<&'a str>,
    globals: Vec<Item<'a>>,
    /// Without `const` and `static`.
    types: FxHashMap<&'a str, Specifiers<'a>>,
    placed: FxHashMap<&'a str, Place>,
}

impl<'a> Outermost<'a> {
    fn new(usages: &[Usage<'a>]) -> Self {
        let shared = usages.iter().filter(|usage| usage.is_shared).map(|usage| usage.name.text);
        Self { shared: shared.collect(), ..Self::default() }
    }

    /// If `statement` is a declaration, leaves only the locals in it.
    fn sort(&mut self, statement: &mut Statement<'a>) {
        let StatementKind::Declaration(declaration) = &mut statement.kind else { return };
        let defines_type = uses::defines_type(declaration);
        let Declaration { specifiers, declarators } = declaration;
        if defines_type {
            self.placed.extend(declarators.iter().map(|(it, _)| (it.name.text, Place::Global)));
            if let StatementKind::Declaration(whole) =
                std::mem::replace(&mut statement.kind, StatementKind::Empty)
            {
                self.globals.push(Item::Declaration(whole));
            }
            return;
        }
        let is_const = |word: &Word<'_>| matches!(word.text, "const" | "constexpr");
        let mut ty = specifiers.clone();
        ty.words.retain(|word| !is_const(word) && !matches!(word.text, "static" | "extern"));
        let is_const = specifiers.words.iter().any(is_const);
        for (declarator, initializer) in std::mem::take(declarators) {
            let name = declarator.name.text;
            let is_array = !declarator.extents.is_empty();
            let is_fixed = |extent: &Extent<'a>| {
                extent.size.as_ref().is_some_and(|size| self.is_constant(size))
            };
            let place = match &initializer {
                Some(Initializer::Value(value)) if is_const && self.is_constant(value) => {
                    self.constants.insert(name);
                    Some(Place::Global)
                }
                Some(_) if is_array || self.shared.contains(name) => Some(Place::Global),
                Some(_) => Some(Place::Local),
                None if declarator.parameters.is_some() => Some(Place::Global),
                None => {
                    let is_whole = is_array && declarator.extents.iter().all(is_fixed);
                    (is_whole && !is_const && !specifiers.has("extern")).then_some(Place::Global)
                }
            };
            self.types.extend((!ty.words.is_empty()).then(|| (name, ty.clone())));
            self.placed.extend(place.map(|place| (name, place)));
            match place {
                Some(Place::Global) => self.globals.push(Item::Declaration(Declaration {
                    specifiers: specifiers.clone(),
                    declarators: vec![(declarator, initializer)],
                })),
                Some(Place::Local) => declarators.push((declarator, initializer)),
                None => {}
            }
        }
    }

    fn is_constant(&self, expression: &Expression<'a>) -> bool {
        match &expression.kind {
            ExpressionKind::Name(name) => self.constants.contains(name),
            other => other.operands().all(|operand| self.is_constant(operand)),
        }
    }
}

fn global<'a>(specifiers: Specifiers<'a>, name: Word<'a>, rank: usize) -> Item<'a> {
    Item::Declaration(Declaration { specifiers, declarators: vec![(variable(name, rank), None)] })
}

/// The extents bound no subscript. They only give the rows a length, and the array a modest size.
fn variable(name: Word<'_>, rank: usize) -> Box<Declarator<'_>> {
    let length = match rank {
        ..=2 => "1000",
        3 => "100",
        4..=6 => "10",
        _ => "1",
    };
    let size = || Some(Expression::new(ExpressionKind::Number(length), name.span));
    let extents = (0..rank).map(|_| Extent { size: size(), span: name.span }).collect();
    Declarator::new(Vec::new(), name, extents)
}

fn assignment<'a>(target: Word<'a>, source: Word<'a>) -> Statement<'a> {
    let (span, parts) = (target.span, Box::new([target, source].map(Expression::name)));
    let assignment = Expression::new(ExpressionKind::Assign(None, span, parts), span);
    Statement::new(StatementKind::Expression(assignment), span)
}
