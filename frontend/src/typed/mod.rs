//! The typed tree: a correct program, with every name resolved and every conversion spelt out.

mod expressions;
mod lifetimes;
mod places;

use loupec_ir::{Constant, Flags};
use smallvec::SmallVec;

use crate::span::Span;
use crate::types::Type;
pub(crate) use expressions::{Argument, Call, Expression, ExpressionKind, Formatted, Operand};
pub(crate) use lifetimes::{Lifetimes, Site, Sites};
pub(crate) use places::{Place, Pointer, PointerKind, Root, Step, Subscript};

/// A position in [`Program::variables`].
pub(crate) type VariableIndex = usize;

/// A position in [`Program::functions`].
pub(crate) type FunctionIndex = usize;

/// A position in [`Program::scopes`].
pub(crate) type ScopeIndex = usize;

/// A position in [`Program::labels`].
pub(crate) type LabelIndex = usize;

pub(crate) const FILE_SCOPE: ScopeIndex = 0;

#[derive(Default)]
pub(crate) struct Program<'a> {
    /// Every global, local and parameter.
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
    /// Each run-time extent, as a `long`, with the name of its array.
    pub extents: Vec<(Expression, String)>,
    pub scopes: Vec<Scope>,
    pub labels: Vec<Label<'a>>,
    pub lifetimes: Lifetimes,
}

impl Program<'_> {
    /// `scope`, and those around it.
    pub fn scopes_around(&self, scope: ScopeIndex) -> impl Iterator<Item = ScopeIndex> {
        std::iter::successors(Some(scope), |&inner| self.scopes[inner].parent)
    }

    /// Whether `inner` is `outer`, or lies within it.
    pub fn encloses(&self, outer: ScopeIndex, inner: ScopeIndex) -> bool {
        (outer..self.scopes[outer].end).contains(&inner)
    }
}

pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub span: Span,
    pub ty: Type,
    pub storage: Storage,
    /// How long it lives.
    pub scope: ScopeIndex,
    pub origin: Origin,
    /// For a global or `static` variable, its non-zero scalars, by leaf and position.
    pub initial: Vec<((usize, u64), Constant)>,
    /// Whether it is a `const` whose value is known, and so a constant expression.
    pub is_known: bool,
    /// Whether any code reads, writes or passes its memory.
    pub is_accessed: bool,
    /// Whether code gives it a value, after any that its declaration gives it.
    pub is_assigned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Global,
    /// A `static` local, a local constant or a string literal.
    Static,
    Local,
    Parameter,
    /// A parameter like `float &r`, which is a pointer to one element.
    Reference,
}

/// Who made a variable.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Origin {
    Source,
    Literal,
    /// The compiler, or a function of the library. Messages call it by this name.
    Hidden(String),
}

/// A stretch of code that variables live in. They are numbered in the order in which they begin.
pub(crate) struct Scope {
    pub parent: Option<ScopeIndex>,
    /// The first that begins after its end.
    pub end: ScopeIndex,
    pub function: Option<FunctionIndex>,
    /// The declaration with a run-time extent that begins it, and that no jump may pass.
    pub barrier: Option<Span>,
}

/// The target of a `goto`, or a `case`.
pub(crate) struct Label<'a> {
    pub name: &'a str,
    /// There is none unless the program has given it its name.
    pub span: Option<Span>,
    /// There is none until the label has been met.
    pub scope: Option<ScopeIndex>,
}

pub(crate) struct Function<'a> {
    pub name: &'a str,
    pub span: Span,
    pub result: Type,
    /// Where a pointer or a `struct` that it returns is put.
    pub result_variable: Option<VariableIndex>,
    pub parameters: Vec<VariableIndex>,
    pub is_static: bool,
    /// The scope around that of its parameters and body.
    pub scope: ScopeIndex,
    pub body: Statement,
    pub closing_brace: Span,
    pub has_labels: bool,
    /// Whether control may reach the closing brace although a value is due.
    pub may_lack_result: bool,
    /// Whether some call ignores the result.
    pub is_ever_ignored: bool,
}

pub(crate) enum Statement {
    /// Gives a local its memory and its initial values.
    Declare {
        variable: VariableIndex,
        initial: Vec<Initial>,
        /// Whether it is set to zero first.
        is_cleared: bool,
    },
    /// Computes the run-time extents of a `typedef`.
    Measure(Box<Type>),
    Evaluate(Expression),
    /// Statements that make no scope of their own.
    Sequence(Vec<Statement>),
    /// A scope, with the liberties that a pragma grants it.
    Block(ScopeIndex, Option<Flags>, Vec<Statement>),
    /// Begins a scope that lasts to the end of the block.
    Open(ScopeIndex),
    If(Expression, Box<[Statement; 2]>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(LabelIndex),
    Goto(LabelIndex),
    Break,
    Continue,
    Return(Option<Expression>),
}

impl Statement {
    pub const NOTHING: Self = Self::Sequence(Vec::new());
}

/// The value of one part of a variable.
pub(crate) struct Initial {
    /// The way to that part: a subscript for each array, and a member's number for each `struct`.
    pub path: SmallVec<[u64; 2]>,
    pub value: Operand,
}

pub(crate) struct Loop {
    pub kind: LoopKind,
    pub keyword: Span,
    /// None if it is always true.
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Statement,
    /// Whether it is one of the library's that are not worth optimizing.
    pub is_brief: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoopKind {
    For,
    While,
    Do,
}

pub(crate) struct Switch {
    pub value: Expression,
    pub cases: Vec<(Constant, LabelIndex)>,
    pub default: Option<LabelIndex>,
    pub body: Statement,
}
