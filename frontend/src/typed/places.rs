//! Places in memory, and pointers to them.

use std::rc::Rc;

use super::{Call, Expression, Origin, Program, VariableIndex};
use crate::span::Span;
use crate::types::{Struct, Type};

/// A variable or a part of one: C's *lvalue*.
pub(crate) struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
    pub ty: Type,
    pub span: Span,
}

pub(crate) enum Root {
    Variable(VariableIndex),
    /// The array that a pointer points into. The first step is a subscript, counted from there.
    Pointee(Box<Pointer>),
    /// A place, once this has been done. That is how a `struct` is the value of an expression.
    After(Box<Expression>, Box<Place>),
    /// The first `struct`, once the second has been assigned to it.
    Copy(Box<[Place; 2]>),
}

pub(crate) enum Step {
    Subscript(Subscript),
    /// The member of this number.
    Member(Rc<Struct>, usize),
}

pub(crate) struct Subscript {
    /// A `long` or an `unsigned long`; none for the element that `*p` means.
    pub index: Option<Expression>,
    pub span: Span,
}

impl Place {
    pub fn new(root: Root, ty: Type, span: Span) -> Box<Self> {
        Box::new(Self { root, steps: Vec::new(), ty, span })
    }

    /// The variable, if it is a whole one.
    pub fn as_variable(&self) -> Option<VariableIndex> {
        match self.root {
            Root::Variable(variable) if self.steps.is_empty() => Some(variable),
            _ => None,
        }
    }

    /// This place, once `first` has been done.
    pub fn after(self: Box<Self>, first: Expression) -> Box<Self> {
        let (ty, span) = (self.ty.clone(), self.span);
        Self::new(Root::After(Box::new(first), self), ty, span)
    }

    /// An element or a row of this array.
    pub fn subscripted(mut self: Box<Self>, subscript: Subscript) -> Box<Self> {
        self.steps.push(Step::Subscript(subscript));
        self.ty.extents.remove(0);
        self
    }

    /// A member of this `struct`.
    pub fn member(mut self: Box<Self>, structure: Rc<Struct>, number: usize) -> Box<Self> {
        let own = structure.members()[number].ty.clone();
        let (is_const, is_volatile) =
            (own.is_const | self.ty.is_const, own.is_volatile | self.ty.is_volatile);
        self.ty = Type { is_const, is_volatile, ..own };
        self.steps.push(Step::Member(structure, number));
        self
    }
}

/// An expression whose value is a pointer.
pub(crate) struct Pointer {
    pub kind: PointerKind,
    /// What it points to. That is `void` for `NULL` and `malloc` until they meet a type.
    pub target: Rc<Type>,
    /// Whether it is the library's `void *`, and so fits rows of any shape.
    pub is_generic: bool,
    pub span: Span,
}

pub(crate) enum PointerKind {
    Null,
    Read(Box<Place>),
    /// `&place`.
    Address(Box<Place>),
    /// The first element or row of an array.
    Decay(Box<Place>),
    /// So many elements or rows further on.
    Offset(Box<Pointer>, Box<Expression>),
    /// The same address, with the rows of this pointer's own type.
    Reshape(Box<Pointer>),
    Assign(Box<Place>, Box<Pointer>),
    /// `place += distance`.
    Update {
        place: Box<Place>,
        distance: Box<Expression>,
        yields_old_value: bool,
    },
    Conditional(Box<Expression>, [Box<Pointer>; 2]),
    After(Box<Expression>, Box<Pointer>),
    Call(Box<Call>),
    /// A new block of as many bytes as the factors' product, from the `malloc` of this number.
    Allocate {
        factors: Vec<Expression>,
        number: usize,
    },
}

impl Pointer {
    pub fn new(kind: PointerKind, target: impl Into<Rc<Type>>, span: Span) -> Box<Self> {
        Box::new(Self { kind, target: target.into(), is_generic: false, span })
    }

    /// A pointer of the same type, whose kind is made from this one.
    pub fn wrapped(self: Box<Self>, kind: impl FnOnce(Box<Self>) -> PointerKind) -> Box<Self> {
        let (target, is_generic, span) = (self.target.clone(), self.is_generic, self.span);
        Box::new(Self { kind: kind(self), target, is_generic, span })
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, PointerKind::Null)
    }

    /// The element or row that is `subscript` past the one that it points to.
    pub fn subscripted(self: Box<Self>, subscript: Subscript) -> Box<Place> {
        let (ty, span) = (Type::clone(&self.target), self.span);
        let mut place = Place::new(Root::Pointee(self), ty, span);
        place.steps.push(Step::Subscript(subscript));
        place
    }
}

/// Names for messages. They leave the subscripts out.
impl Program<'_> {
    pub fn name_of_place(&self, root: &Root, steps: &[Step]) -> String {
        let mut name = match root {
            Root::Variable(index) => match &self.variables[*index].origin {
                Origin::Source => self.variables[*index].name.into(),
                Origin::Literal => "\"...\"".into(),
                Origin::Hidden(name) => name.clone(),
            },
            Root::Pointee(pointer) => self.name_of_pointer(pointer),
            Root::After(_, place) => self.name_of_place(&place.root, &place.steps),
            Root::Copy(places) => self.name_of_place(&places[0].root, &places[0].steps),
        };
        for (position, step) in steps.iter().enumerate() {
            if let Step::Member(structure, number) = step {
                name += if position == 1 && matches!(root, Root::Pointee(_)) { "->" } else { "." };
                name += &structure.members()[*number].name;
            }
        }
        name
    }

    pub fn name_of_pointer(&self, pointer: &Pointer) -> String {
        use PointerKind::*;
        match &pointer.kind {
            Null => "NULL".into(),
            Read(place)
            | Address(place)
            | Decay(place)
            | Assign(place, _)
            | Update { place, .. } => self.name_of_place(&place.root, &place.steps),
            Offset(inner, _) | Reshape(inner) | After(_, inner) => self.name_of_pointer(inner),
            Conditional(..) => "... ? ... : ...".into(),
            Call(call) => format!("{}(...)", self.functions[call.callee].name),
            Allocate { .. } => "malloc(...)".into(),
        }
    }
}
