//! Structs, and the *leaves* that stand for them in the IR.
//!
//! A `struct` is its members. Each scalar in it, however deep, is a variable of its own, and an array
//! of structs is one array for each:
//!
//! ```c
//! struct body { struct { double x, y; } position; char name[8]; } b[100];
//! double b.position.x[100], b.position.y[100]; char b.name[100][8];
//! ```
//!
//! Without unions and casts no program can tell, except by `sizeof` and by the functions that work
//! on bytes. Those go by the [`Layout`] that C has.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use loupec_ir::Scalar;

use super::{Element, Primitive, Type};

pub(crate) struct Struct {
    /// How messages call it.
    pub name: String,
    /// There is none until its members have been declared.
    pub layout: OnceCell<Layout>,
}

pub(crate) struct Layout {
    pub members: Vec<Member>,
    pub leaves: Vec<Leaf>,
    pub bytes: u64,
    alignment: u64,
    /// The greatest [depth](Type::depth) of a member.
    depth: usize,
}

pub(crate) struct Member {
    pub name: String,
    pub ty: Type,
    /// In bytes.
    pub offset: u64,
    /// Which of the struct's leaves are its own.
    pub leaves: Range<usize>,
}

/// A scalar within an element, or an array of them.
#[derive(Clone)]
pub(crate) struct Leaf {
    /// What follows the variable's name, such as `.position.x`.
    pub suffix: String,
    pub scalar: Scalar,
    pub is_unsigned: bool,
    /// Those of the members on the way to it.
    pub extents: Vec<u64>,
}

impl Leaf {
    pub fn new(suffix: &str, scalar: Scalar) -> Self {
        Self { suffix: suffix.into(), scalar, is_unsigned: false, extents: Vec::new() }
    }

    pub fn count(&self) -> u64 {
        self.extents.iter().product()
    }
}

impl Struct {
    pub fn members(&self) -> &[Member] {
        self.layout.get().map_or(&[], |layout| &layout.members)
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self { members: Vec::new(), leaves: Vec::new(), bytes: 0, alignment: 1, depth: 0 }
    }
}

impl Layout {
    /// Adds a member whose size is known, at the next multiple of its alignment.
    pub fn add(&mut self, name: &str, ty: Type) {
        let size = |ty: &Type| ty.count().unwrap_or(0) * ty.element.bytes().unwrap_or(0);
        let alignment = match &ty.element {
            Element::Struct(inner) => inner.layout.get().map_or(1, |inner| inner.alignment),
            scalar => scalar.bytes().unwrap_or(1),
        };
        let end = self.members.last().map_or(0, |last| last.offset + size(&last.ty));
        let (offset, first) = (end.next_multiple_of(alignment), self.leaves.len());
        self.depth = self.depth.max(ty.depth());
        self.alignment = self.alignment.max(alignment);
        self.bytes = (offset + size(&ty)).next_multiple_of(self.alignment);
        self.leaves.extend(ty.element.leaves().iter().map(|leaf| Leaf {
            suffix: format!(".{name}{}", leaf.suffix),
            extents: [&ty.fixed_extents().unwrap_or_default()[..], &leaf.extents].concat(),
            ..*leaf
        }));
        self.members.push(Member {
            name: name.into(),
            ty,
            offset,
            leaves: first..self.leaves.len(),
        });
    }
}

impl Type {
    /// The most subscripts and members on the way to one of its scalars.
    pub fn depth(&self) -> usize {
        let layout =
            if let Element::Struct(inner) = &self.element { inner.layout.get() } else { None };
        self.extents.len() + layout.map_or(0, |layout| 1 + layout.depth)
    }
}

impl Element {
    /// A pointer's leaves are an address for each leaf of what it points to, its offset from those,
    /// and the bounds of that offset.
    pub fn leaves(&self) -> Cow<'_, [Leaf]> {
        match self {
            Self::Struct(structure) if let Some(layout) = structure.layout.get() => {
                Cow::Borrowed(&layout.leaves)
            }
            Self::Primitive(primitive) if *primitive != Primitive::Void => {
                let is_unsigned = primitive.is_unsigned();
                vec![Leaf { is_unsigned, ..Leaf::new("", primitive.scalar()) }].into()
            }
            Self::Pointer(target) => {
                let leaves = target.element.leaves();
                let bases = leaves.iter().map(|leaf| Leaf::new(&leaf.suffix, Scalar::Pointer));
                let numbers = [".offset", ".low", ".high"].map(|name| Leaf::new(name, Scalar::I64));
                bases.chain(numbers).collect()
            }
            // What has no size is only ever pointed to.
            _ => vec![Leaf::new("", Scalar::I8)].into(),
        }
    }
}
