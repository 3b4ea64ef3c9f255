//! Types: a scalar, a pointer or a `struct`, or an array of one of those.

mod primitive;
mod structure;

use std::fmt;
use std::rc::Rc;

pub(crate) use primitive::{Conversion, Primitive};
pub(crate) use structure::{Layout, Leaf, Struct};

/// A position in [`Program::extents`](crate::typed::Program::extents).
pub(crate) type ExtentIndex = usize;

#[derive(Clone)]
pub(crate) struct Type {
    pub element: Element,
    /// Outermost first; none unless it is an array.
    pub extents: Vec<Extent>,
    pub is_const: bool,
    pub is_volatile: bool,
}

#[derive(Clone)]
pub(crate) enum Element {
    Primitive(Primitive),
    /// A pointer to this.
    Pointer(Rc<Type>),
    Struct(Rc<Struct>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Fixed(u64),
    /// One that is computed where its type is written.
    Computed(ExtentIndex),
    /// One that is left to an initializer, or to a later definition.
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

impl From<Element> for Type {
    fn from(element: Element) -> Self {
        Self { element, extents: Vec::new(), is_const: false, is_volatile: false }
    }
}

impl From<Primitive> for Type {
    fn from(primitive: Primitive) -> Self {
        Element::Primitive(primitive).into()
    }
}

impl Type {
    pub fn pointer_to(target: impl Into<Rc<Self>>) -> Self {
        Element::Pointer(target.into()).into()
    }

    pub fn is_array(&self) -> bool {
        !self.extents.is_empty()
    }

    pub fn primitive(&self) -> Option<Primitive> {
        self.element.primitive().filter(|_| !self.is_array())
    }

    /// What it points to, if it is a pointer.
    pub fn target(&self) -> Option<&Rc<Self>> {
        match &self.element {
            Element::Pointer(target) if !self.is_array() => Some(target),
            _ => None,
        }
    }

    pub fn structure(&self) -> Option<&Rc<Struct>> {
        match &self.element {
            Element::Struct(structure) if !self.is_array() => Some(structure),
            _ => None,
        }
    }

    pub fn is_void(&self) -> bool {
        self.primitive() == Some(Primitive::Void)
    }

    /// The same elements with other extents.
    pub fn shaped(&self, extents: &[Extent]) -> Self {
        Self { element: self.element.clone(), extents: extents.to_vec(), ..*self }
    }

    /// What one subscript makes of an array.
    pub fn row(&self) -> Self {
        self.shaped(&self.extents[1..])
    }

    /// The extents, unless one is not a constant.
    pub fn fixed_extents(&self) -> Option<Vec<u64>> {
        self.extents.iter().map(Extent::fixed).collect()
    }

    /// The number of elements, unless that is not a constant.
    pub fn count(&self) -> Option<u64> {
        self.extents.iter().map(Extent::fixed).product()
    }

    /// Whether it, or what it points to, has a run-time extent.
    pub fn is_variably_modified(&self) -> bool {
        self.extents.iter().any(|extent| matches!(extent, Extent::Computed(_)))
            || matches!(&self.element, Element::Pointer(target) if target.is_variably_modified())
    }

    /// Whether the two are the same, apart from their own qualifiers and from unknown extents.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.element.agrees_with(&other.element) && self.has_shape_of(other)
    }

    /// Whether the ranks are equal, and the extents wherever both are constants.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let agree = |(one, other): (&Extent, &Extent)| {
            one.fixed().zip(other.fixed()).is_none_or(|(one, other)| one == other)
        };
        self.extents.len() == other.extents.len()
            && self.extents.iter().zip(&other.extents).all(agree)
    }
}

impl Element {
    pub fn primitive(&self) -> Option<Primitive> {
        if let Self::Primitive(primitive) = self { Some(*primitive) } else { None }
    }

    pub fn is_character(&self) -> bool {
        matches!(self.primitive(), Some(Primitive::Char | Primitive::UnsignedChar))
    }

    /// Its size in C, unless it is `void` or a `struct` whose members are not known yet.
    pub fn bytes(&self) -> Option<u64> {
        match self {
            Self::Primitive(primitive) => Some(primitive.bytes()).filter(|&bytes| bytes > 0),
            Self::Pointer(_) => Some(8),
            Self::Struct(structure) => Some(structure.layout.get()?.bytes),
        }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Primitive(one), Self::Primitive(other)) => one == other,
            (Self::Pointer(one), Self::Pointer(other)) => one.agrees_with(other),
            (Self::Struct(one), Self::Struct(other)) => Rc::ptr_eq(one, other),
            _ => false,
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Primitive(primitive) => primitive.fmt(formatter),
            Self::Struct(structure) => formatter.write_str(&structure.name),
            Self::Pointer(target) => {
                let (constness, element) =
                    (if target.is_const { "const " } else { "" }, &target.element);
                match element {
                    _ if target.is_array() => {
                        write!(formatter, "{constness}{element} (*){}", brackets(&target.extents))
                    }
                    Self::Pointer(_) => write!(formatter, "{element}{constness}*"),
                    _ => write!(formatter, "{constness}{element} *"),
                }
            }
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", self.element, brackets(&self.extents))
    }
}

/// Extents as C writes them.
pub(crate) fn brackets(extents: &[Extent]) -> String {
    let written = extents.iter().map(|extent| match extent {
        Extent::Fixed(size) => format!("[{size}]"),
        Extent::Computed(_) => "[*]".into(),
        Extent::Open => "[]".into(),
    });
    written.collect()
}
