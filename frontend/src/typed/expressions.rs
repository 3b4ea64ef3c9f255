//! Expressions whose values are scalars, or that have none.

use loupec_ir::{Constant, Opcode};

use super::{FunctionIndex, Place, Pointer, PointerKind, Statement, VariableIndex};
use crate::span::Span;
use crate::types::{Primitive, Type};

/// An expression of any type.
pub(crate) enum Operand {
    Scalar(Expression),
    Pointer(Box<Pointer>),
    /// Once it is wanted for its value, this is a `struct`.
    Place(Box<Place>),
}

impl Operand {
    pub fn ty(&self) -> Type {
        match self {
            Self::Scalar(scalar) => scalar.ty.into(),
            Self::Pointer(pointer) => Type::pointer_to(pointer.target.clone()),
            Self::Place(place) => place.ty.clone(),
        }
    }

    /// This, once `first` has been done.
    pub fn after(self, first: Expression, span: Span) -> Self {
        match self {
            Self::Scalar(then) => Self::Scalar(Expression { span, ..first.followed_by(then) }),
            Self::Pointer(then) => {
                Self::Pointer(then.wrapped(|then| PointerKind::After(Box::new(first), then)))
            }
            Self::Place(then) => Self::Place(then.after(first)),
        }
    }

    /// The expression that does the same, and has no value unless it is a scalar.
    pub fn discarded(self, span: Span) -> Expression {
        match self {
            Self::Scalar(scalar) => scalar,
            other => {
                Expression::new(ExpressionKind::Discard(Box::new(other)), Primitive::Void, span)
            }
        }
    }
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
    Read(Box<Place>),
    /// From the operand's type to this expression's, which may be `void`.
    Convert(Box<Expression>),
    /// One instruction of the IR.
    Instruction(Opcode, Vec<Expression>),
    And(Box<[Expression; 2]>),
    Or(Box<[Expression; 2]>),
    Conditional(Box<[Expression; 3]>),
    Comma(Box<[Expression; 2]>),
    Assign(Box<Place>, Box<Expression>),
    /// `place op= operand`, computed in the operand's type.
    Update {
        place: Box<Place>,
        opcode: Opcode,
        operand: Box<Expression>,
        yields_old_value: bool,
    },
    Call(Box<Call>),
    /// The bytes in a type that has a run-time extent.
    Size(Box<Type>),
    /// `std::min` or `std::max` of floats: the first, unless a later one beats it in this comparison.
    Extreme(Opcode, Vec<Expression>),
    Swap([Box<Place>; 2]),
    IsNan(Box<Expression>),
    IsInfinite(Box<Expression>),
    /// `printf`, `scanf` or one of their kin.
    Formatted(Opcode, Vec<Formatted>),
    /// SysY's `getint` or `getfloat`.
    Get,
    /// SysY's `getarray` or `getfarray`.
    GetArray(Box<Pointer>),
    /// SysY's `putarray` or `putfarray`, with the count.
    PutArray(Box<Expression>, Box<Pointer>),
    IsNull(Box<Pointer>),
    /// Whether two pointers point to the same element.
    Coincide([Box<Pointer>; 2]),
    /// A comparison or the difference of two pointers' positions in their arrays.
    Positions(Opcode, [Box<Pointer>; 2]),
    /// The number of elements that a pointer's array has from there on.
    Room(Box<Pointer>),
    /// The `free` of this number.
    Free(Box<Pointer>, usize),
    Discard(Box<Operand>),
    /// A statement within an expression, such as the body of one of the library's functions.
    Run(Box<Statement>),
}

pub(crate) struct Call {
    pub callee: FunctionIndex,
    pub arguments: Vec<Argument>,
    /// Where a `struct` that it returns is put.
    pub result: Option<VariableIndex>,
    pub is_ignored: bool,
}

pub(crate) enum Argument {
    Value(Operand),
    Reference(Box<Place>),
}

/// An operand of `printf`, `scanf` or one of their kin.
pub(crate) enum Formatted {
    Value(Expression),
    /// Characters to read, or room for them. It is an item if the result of `scanf` counts it.
    String {
        pointer: Box<Pointer>,
        is_item: bool,
    },
    /// Where `scanf` stores a number. Its result does not count the position that `%n` stores.
    Target {
        place: Box<Place>,
        is_position: bool,
    },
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

    /// `test ? first : second`.
    pub fn choice(test: Self, first: Self, second: Self, span: Span) -> Self {
        let is_void = first.ty == Primitive::Void || second.ty == Primitive::Void;
        let ty = if is_void { Primitive::Void } else { first.ty.common(second.ty) };
        let parts = Box::new([test, first.converted(ty), second.converted(ty)]);
        Self::new(ExpressionKind::Conditional(parts), ty, span)
    }

    /// `then`, once `self` has been done.
    pub fn followed_by(self, then: Self) -> Self {
        let (ty, span) = (then.ty, then.span);
        Self::new(ExpressionKind::Comma(Box::new([self, then])), ty, span)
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
