//! The syntax tree: the program as it was written, before any name or type is looked at.
//!
//! It can hold more than the language allows, such as pointers to functions, so that the checker can
//! refuse those by name.

use std::rc::Rc;

use loupec_ir::{Flags, Opcode};

use crate::limits::TREE_HEIGHT;
use crate::span::Span;
use crate::types::Primitive;

/// A name or a keyword, where it was written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

/// What stands at the top level of a file.
pub(crate) enum Item<'a> {
    Declaration(Declaration<'a>),
    Function { specifiers: Specifiers<'a>, declarator: Box<Declarator<'a>>, body: Block<'a> },
}

/// `static const int n = 3, a[4];`
pub(crate) struct Declaration<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarators: Vec<(Box<Declarator<'a>>, Option<Initializer<'a>>)>,
}

/// What stands before the first declarator.
#[derive(Clone, Default)]
pub(crate) struct Specifiers<'a> {
    pub words: Vec<Word<'a>>,
    /// What follows the word `struct` or `enum`.
    pub tagged: Option<Rc<Tagged<'a>>>,
}

impl<'a> Specifiers<'a> {
    pub fn of(word: Word<'a>) -> Self {
        Self { words: vec![word], tagged: None }
    }

    pub fn has(&self, word: &str) -> bool {
        self.words.iter().any(|found| found.text == word)
    }
}

/// `struct point`, `struct { int x, y; }` or `enum colour { RED, GREEN }`.
pub(crate) struct Tagged<'a> {
    pub keyword: Word<'a>,
    pub tag: Option<Word<'a>>,
    pub body: Option<TaggedBody<'a>>,
}

pub(crate) enum TaggedBody<'a> {
    /// The width of a bit field stands in the place of an initializer.
    Members(Vec<Declaration<'a>>),
    Enumerators(Vec<(Word<'a>, Option<Expression<'a>>)>),
}

/// A name with what is written around it: `*p`, `&r`, `a[n][8]` or `f(int x)`.
///
/// It is kept in a box, since the largest node sets the size of each entry on the parser's stack.
pub(crate) struct Declarator<'a> {
    /// Each `*` and `&` before the name, and the qualifiers among them.
    pub prefixes: Vec<Word<'a>>,
    /// Empty in a cast, and for a parameter that has no name.
    pub name: Word<'a>,
    /// Whether it has the form `(*name)`.
    pub is_parenthesized: bool,
    pub extents: Vec<Extent<'a>>,
    /// The parameters, if it declares a function.
    pub parameters: Option<Vec<Parameter<'a>>>,
}

impl<'a> Declarator<'a> {
    pub fn new(prefixes: Vec<Word<'a>>, name: Word<'a>, extents: Vec<Extent<'a>>) -> Box<Self> {
        Box::new(Self { prefixes, name, is_parenthesized: false, extents, parameters: None })
    }

    /// The number of `*` and `&`.
    pub fn indirections(&self) -> usize {
        self.prefixes.iter().filter(|prefix| matches!(prefix.text, "*" | "&")).count()
    }

    /// Whether it declares a function, and not a pointer to one.
    pub fn is_function(&self) -> bool {
        self.parameters.is_some() && !self.is_parenthesized
    }
}

/// `[n]` or `[]`.
pub(crate) struct Extent<'a> {
    pub size: Option<Expression<'a>>,
    pub span: Span,
}

pub(crate) enum Parameter<'a> {
    Declared(Specifiers<'a>, Box<Declarator<'a>>),
    Ellipsis(Span),
}

pub(crate) enum Initializer<'a> {
    Value(Expression<'a>),
    List(Vec<ListItem<'a>>, Span),
}

/// `1`, `[2] = 1` or `.position.x = 1`.
pub(crate) struct ListItem<'a> {
    pub designators: Vec<Designator<'a>>,
    pub value: Initializer<'a>,
}

pub(crate) enum Designator<'a> {
    Element(Expression<'a>),
    Member(Word<'a>),
}

impl<'a> Initializer<'a> {
    pub fn span(&self) -> Span {
        let (Self::Value(Expression { span, .. }) | Self::List(_, span)) = self;
        *span
    }

    /// Its values and the subscripts of its designators, from left to right.
    pub fn expressions(&self) -> Vec<&Expression<'a>> {
        let (mut found, mut pending) = (Vec::new(), vec![(&[][..], self)]);
        while let Some((designators, value)) = pending.pop() {
            for designator in designators {
                if let Designator::Element(index) = designator {
                    found.push(index);
                }
            }
            match value {
                Self::Value(value) => found.push(value),
                Self::List(items, _) => pending
                    .extend(items.iter().rev().map(|item| (&item.designators[..], &item.value))),
            }
        }
        found
    }
}

/// The type in a cast or a `sizeof`.
pub(crate) struct TypeName<'a> {
    pub specifiers: Specifiers<'a>,
    pub declarator: Box<Declarator<'a>>,
}

pub(crate) struct Block<'a> {
    /// What a `#pragma loupec fp` at its start grants.
    pub liberties: Option<Flags>,
    pub statements: Vec<Statement<'a>>,
    pub closing_brace: Span,
}

pub(crate) struct Statement<'a> {
    pub kind: StatementKind<'a>,
    /// Its first token.
    pub span: Span,
    height: u32,
}

pub(crate) enum StatementKind<'a> {
    Empty,
    Declaration(Declaration<'a>),
    Expression(Expression<'a>),
    Block(Block<'a>),
    If(Expression<'a>, Box<Statement<'a>>, Option<Box<Statement<'a>>>),
    While(Expression<'a>, Box<Statement<'a>>),
    Do(Box<Statement<'a>>, Expression<'a>),
    For(Box<For<'a>>),
    Switch(Expression<'a>, Box<Statement<'a>>),
    /// A label stands alone, among the statements of a block.
    Label(Word<'a>),
    /// `case 1:`, or with no value `default:`.
    Case(Option<Expression<'a>>),
    Goto(Word<'a>),
    Break,
    Continue,
    Return(Option<Expression<'a>>),
    /// `[[name(argument)]];`
    Attribute(Word<'a>, Box<Expression<'a>>),
    /// Stands in for a tree that is too tall to walk.
    TooDeep,
}

pub(crate) struct For<'a> {
    pub start: Statement<'a>,
    pub condition: Option<Expression<'a>>,
    pub step: Option<Expression<'a>>,
    pub body: Statement<'a>,
}

impl<'a> Statement<'a> {
    /// A labelled statement where only one may stand, as a block of the two.
    pub fn labelled(label: Self, statement: Self) -> Self {
        let span = label.span;
        let block =
            Block { liberties: None, statements: vec![label, statement], closing_brace: span };
        Self::new(StatementKind::Block(block), span)
    }

    pub fn new(kind: StatementKind<'a>, span: Span) -> Self {
        use StatementKind::*;
        let below = match &kind {
            Block(block) => block.statements.iter().map(|inner| inner.height).max().unwrap_or(0),
            If(_, first, Some(second)) => first.height.max(second.height),
            If(_, body, None) | While(_, body) | Do(body, _) | Switch(_, body) => body.height,
            For(parts) => parts.body.height,
            _ => 0,
        };
        Self { kind: if below < TREE_HEIGHT { kind } else { TooDeep }, span, height: below + 1 }
    }
}

pub(crate) struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    pub span: Span,
    height: u32,
}

/// A [`Span`] in a variant is that of the operator.
pub(crate) enum ExpressionKind<'a> {
    Number(&'a str),
    Character(&'a str),
    /// String literals that stand side by side.
    Strings(Vec<Word<'a>>),
    Name(&'a str),
    Parenthesized(Box<Expression<'a>>),
    Unary(Unary, Box<Expression<'a>>),
    Binary(Binary, Span, Box<[Expression<'a>; 2]>),
    Conditional(Span, Box<[Expression<'a>; 3]>),
    /// `=`, or with an operator, `+=` and its kin.
    Assign(Option<Binary>, Span, Box<[Expression<'a>; 2]>),
    /// `++` or `--`.
    Step {
        operator: Binary,
        is_postfix: bool,
        span: Span,
        target: Box<Expression<'a>>,
    },
    Subscript(Span, Box<[Expression<'a>; 2]>),
    Call(Box<Expression<'a>>, Vec<Expression<'a>>),
    /// `.` or `->`, and the member's name.
    Member(Box<Expression<'a>>, Box<[Word<'a>; 2]>),
    /// `(struct point){1, 2}`
    CompoundLiteral(Box<TypeName<'a>>, Box<Initializer<'a>>),
    AddressOf(Box<Expression<'a>>),
    Dereference(Box<Expression<'a>>),
    Cast(Box<TypeName<'a>>, Box<Expression<'a>>),
    SizeOf(Box<Expression<'a>>),
    SizeOfType(Box<TypeName<'a>>),
    /// Stands in for a tree that is too tall to walk.
    TooDeep,
}

impl<'a> ExpressionKind<'a> {
    /// The expressions directly inside, from left to right.
    pub fn operands(&self) -> impl Iterator<Item = &Expression<'a>> {
        use ExpressionKind::*;
        let (first, others): (Option<&Expression<'a>>, &[Expression<'a>]) = match self {
            Number(_) | Character(_) | Strings(_) | Name(_) | SizeOfType(_)
            | CompoundLiteral(..) | TooDeep => (None, &[]),
            Parenthesized(only)
            | Unary(_, only)
            | Step { target: only, .. }
            | Member(only, _)
            | AddressOf(only)
            | Dereference(only)
            | Cast(_, only)
            | SizeOf(only) => (Some(only), &[]),
            Binary(_, _, both) | Assign(_, _, both) | Subscript(_, both) => (None, &both[..]),
            Conditional(_, parts) => (None, &parts[..]),
            Call(callee, arguments) => (Some(callee), arguments),
        };
        let mut in_type = Vec::new();
        if let SizeOfType(name) | Cast(name, _) | CompoundLiteral(name, _) = self {
            in_type.extend(name.declarator.extents.iter().flat_map(|extent| &extent.size));
        }
        if let CompoundLiteral(_, list) = self {
            in_type.extend(list.expressions());
        }
        in_type.into_iter().chain(first).chain(others)
    }
}

impl<'a> Expression<'a> {
    pub fn new(kind: ExpressionKind<'a>, span: Span) -> Self {
        let below = kind.operands().map(|operand| operand.height).max().unwrap_or(0);
        let kind = if below < TREE_HEIGHT { kind } else { ExpressionKind::TooDeep };
        Self { kind, span, height: below + 1 }
    }

    pub fn name(word: Word<'a>) -> Self {
        Self::new(ExpressionKind::Name(word.text), word.span)
    }

    pub fn without_parentheses(mut self: &Self) -> &Self {
        while let ExpressionKind::Parenthesized(inner) = &self.kind {
            self = inner;
        }
        self
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unary {
    Plus,
    Minus,
    Complement,
    Not,
}

impl Unary {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Complement => "~",
            Self::Not => "!",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binary {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    And,
    Or,
    Comma,
}

impl Binary {
    pub fn symbol(self) -> &'static str {
        const SYMBOLS: [&str; 19] = [
            "*", "/", "%", "+", "-", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "&", "^", "|",
            "&&", "||", ",",
        ];
        SYMBOLS[self as usize]
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub fn is_comparison(self) -> bool {
        use Binary::*;
        matches!(self, Less | LessOrEqual | Greater | GreaterOrEqual | Equal | NotEqual)
    }

    /// The instruction that does this to operands of type `ty`, if one does.
    pub fn opcode(self, ty: Primitive) -> Option<Opcode> {
        use Opcode::*;
        let on_integers = |signed, unsigned| {
            (!ty.is_float()).then_some(if ty.is_unsigned() { unsigned } else { signed })
        };
        Some(ty.choose(match self {
            Self::Add => [Add, Add, FloatAdd],
            Self::Subtract => [Subtract, Subtract, FloatSubtract],
            Self::Multiply => [Multiply, Multiply, FloatMultiply],
            Self::Divide => [SignedDivide, UnsignedDivide, FloatDivide],
            Self::Less => [SignedLess, UnsignedLess, FloatLess],
            Self::LessOrEqual => [SignedLessOrEqual, UnsignedLessOrEqual, FloatLessOrEqual],
            Self::Greater => [SignedGreater, UnsignedGreater, FloatGreater],
            Self::GreaterOrEqual => {
                [SignedGreaterOrEqual, UnsignedGreaterOrEqual, FloatGreaterOrEqual]
            }
            Self::Equal => [Equal, Equal, FloatEqual],
            Self::NotEqual => [NotEqual, NotEqual, FloatNotEqual],
            Self::Remainder => return on_integers(SignedRemainder, UnsignedRemainder),
            Self::ShiftLeft => return on_integers(ShiftLeft, ShiftLeft),
            Self::ShiftRight => return on_integers(SignedShiftRight, UnsignedShiftRight),
            Self::BitAnd => return on_integers(And, And),
            Self::BitXor => return on_integers(Xor, Xor),
            Self::BitOr => return on_integers(Or, Or),
            Self::And | Self::Or | Self::Comma => return None,
        }))
    }
}
