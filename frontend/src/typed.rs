//! The typed tree: a correct program, with every name resolved and every conversion spelt out.

use loupec_ir::{Constant, Flags, Opcode};

use crate::span::Span;
use crate::types::Primitive;

/// A position in [`Program::variables`].
pub(crate) type VariableIndex = usize;

/// A position in [`Program::functions`].
pub(crate) type FunctionIndex = usize;

#[derive(Default)]
pub(crate) struct Program<'a> {
    /// Every global, local and parameter.
    pub variables: Vec<Variable<'a>>,
    pub functions: Vec<Function<'a>>,
}

/// A scalar or an array.
pub(crate) struct Variable<'a> {
    pub name: &'a str,
    pub span: Span,
    pub element: Primitive,
    /// Outermost first; none for a scalar.
    pub extents: Vec<Extent>,
    pub storage: Storage,
    pub is_const: bool,
    /// For a variable that is not [`Storage::Local`], its non-zero elements by position.
    pub initial: Vec<(u64, Constant)>,
    /// Whether it is a `const` whose value is known, and so a constant expression.
    pub is_known: bool,
    /// Whether any code reads, writes or passes its memory.
    pub is_accessed: bool,
}

impl Variable<'_> {
    /// The extents, unless one is not a constant.
    pub fn fixed_extents(&self) -> Option<Vec<u64>> {
        self.extents.iter().map(Extent::fixed).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Global,
    /// A `static` local, or a local constant.
    Static,
    /// A local, or a parameter that is passed by value.
    Local,
    /// A parameter like `float &r`.
    Reference,
    /// A parameter like `int a[][8]` or `float *p`.
    ArrayParameter,
}

pub(crate) enum Extent {
    Fixed(u64),
    /// A `long` that is computed where the variable is declared.
    Computed(Expression),
    /// An array parameter's first extent.
    Open,
}

impl Extent {
    pub fn fixed(&self) -> Option<u64> {
        match *self {
            Self::Fixed(extent) => Some(extent),
            _ => None,
        }
    }
}

pub(crate) struct Function<'a> {
    pub name: &'a str,
    pub span: Span,
    pub result: Primitive,
    pub parameters: Vec<VariableIndex>,
    pub is_static: bool,
    pub body: Statement,
    pub closing_brace: Span,
    /// Whether control may reach the closing brace although a value is due.
    pub may_lack_result: bool,
    /// Whether some call ignores the result.
    pub is_ever_ignored: bool,
}

pub(crate) enum Statement {
    /// Gives a local its memory and its initial elements, by position. The others are zero.
    Declare {
        variable: VariableIndex,
        initial: Vec<(u64, Expression)>,
        /// Whether the initializer mentions the variable itself.
        reads_itself: bool,
    },
    Evaluate(Expression),
    /// Statements that make no scope of their own.
    Sequence(Vec<Statement>),
    /// A scope, with the liberties that a pragma grants it.
    Block(Option<Flags>, Vec<Statement>),
    If(Expression, Box<[Statement; 2]>),
    Loop(Box<Loop>),
    Break,
    Continue,
    Return(Option<Expression>),
}

impl Statement {
    pub const NOTHING: Self = Self::Sequence(Vec::new());
}

pub(crate) struct Loop {
    pub kind: LoopKind,
    pub keyword: Span,
    /// None if it is always true.
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Statement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoopKind {
    For,
    While,
    Do,
}

pub(crate) struct Expression {
    pub kind: ExpressionKind,
    pub ty: Primitive,
    /// Its operator, if it has one.
    pub span: Span,
}

/// Every condition has type `bool`, and so has every comparison until it is used as a number.
pub(crate) enum ExpressionKind {
    Constant(Constant),
    /// A format or a message, as an operand of an instruction.
    Text(Vec<u8>),
    Read(Place),
    /// From the operand's type to this expression's, which may be `void`.
    Convert(Box<Expression>),
    /// One instruction of the IR.
    Instruction(Opcode, Vec<Expression>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    Comma(Box<[Expression; 2]>),
    Assign(Place, Box<Expression>),
    /// `place op= operand`, computed in the operand's type.
    Update {
        place: Place,
        opcode: Opcode,
        operand: Box<Expression>,
        yields_old_value: bool,
    },
    Call {
        callee: FunctionIndex,
        arguments: Vec<Argument>,
        is_ignored: bool,
    },
    /// The bytes in an array or a row that has a run-time extent.
    Size(Place),
    /// The bytes in an array type that has a run-time extent.
    SizeOfType(Primitive, Vec<Extent>),
    /// `std::min` or `std::max` of floats: the first, unless a later one beats it in this comparison.
    Extreme(Opcode, Vec<Expression>),
    Swap(Box<[Place; 2]>),
    IsNan(Box<Expression>),
    IsInfinite(Box<Expression>),
    Scan(Vec<u8>, Vec<ScanTarget>),
    /// SysY's `getint` or `getfloat`.
    Get,
    /// SysY's `getarray` or `getfarray`.
    GetArray(Address),
    /// SysY's `putarray` or `putfarray`, with the count.
    PutArray(Box<Expression>, Address),
}

/// A variable with some subscripts: an element if there are enough, and otherwise a row.
pub(crate) struct Place {
    pub variable: VariableIndex,
    pub subscripts: Vec<Subscript>,
    pub span: Span,
}

pub(crate) struct Subscript {
    /// A `long` or an `unsigned long`; none for the element that `*p` means.
    pub index: Option<Expression>,
    pub span: Span,
}

/// Where `scanf` stores an item.
pub(crate) struct ScanTarget {
    pub place: Place,
    /// Whether it is for `%n`, which the result does not count.
    pub is_position: bool,
}

/// What is passed for an array parameter.
pub(crate) struct Address {
    pub place: Place,
    /// Whether it was written with `&`, so that the last subscript may be one past the end.
    pub is_taken: bool,
}

pub(crate) enum Argument {
    Value(Expression),
    Reference(Place),
    /// A value for a `const` reference, which needs memory of its own.
    Temporary(Expression),
    Array(Address),
}

impl Expression {
    pub fn new(kind: ExpressionKind, ty: Primitive, span: Span) -> Self {
        Self { kind, ty, span }
    }

    pub fn constant(value: Constant, ty: Primitive, span: Span) -> Self {
        Self::new(ExpressionKind::Constant(value), ty, span)
    }

    pub fn integer(value: i64, ty: Primitive, span: Span) -> Self {
        Self::constant(Constant::integer(Primitive::Long.ir(), value), Primitive::Long, span)
            .converted(ty)
    }

    pub fn text(bytes: impl Into<Vec<u8>>, span: Span) -> Self {
        Self::new(ExpressionKind::Text(bytes.into()), Primitive::Void, span)
    }

    pub fn instruction(opcode: Opcode, operands: Vec<Self>, ty: Primitive, span: Span) -> Self {
        Self::new(ExpressionKind::Instruction(opcode, operands), ty, span)
    }

    pub fn as_constant(&self) -> Option<Constant> {
        match self.kind {
            ExpressionKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// This value as a `target`. A converted literal is a literal; other folding is left to the passes.
    pub fn converted(self, target: Primitive) -> Self {
        let span = self.span;
        match self.kind {
            _ if self.ty == target => self,
            ExpressionKind::Constant(value) if target != Primitive::Void => {
                Self::constant(self.ty.convert(value, target), target, span)
            }
            // Every type holds 0 and 1, so a truth value need not pass through `int`.
            ExpressionKind::Convert(truth) if truth.ty == Primitive::Bool => {
                truth.converted(target)
            }
            _ => Self::new(ExpressionKind::Convert(Box::new(self)), target, span),
        }
    }
}
