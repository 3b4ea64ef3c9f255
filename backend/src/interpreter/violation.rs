//! The words for a broken rule about memory.

use loupec_ir::{Module, Scalar};

use super::memory::{Object, Source};

/// Why an access cannot be made.
pub(super) enum Misuse {
    Null,
    Freed,
    Miscounted,
    /// The object is accessed as this type.
    Type(Object, Scalar),
    /// The first element that is accessed, and their number.
    Outside(Object, i64, i64),
    Constant(Object),
    Unwritten(Object, usize),
    /// No rule is broken, but the host has no memory with which to keep track.
    Refused,
}

impl Misuse {
    /// What is wrong, unless nothing is.
    pub fn describe(&self, module: &Module) -> Option<String> {
        let name = |object: &Object| name_of(module, object);
        Some(match self {
            Self::Null => "an access goes through `null`".into(),
            Self::Freed => {
                "a pointer is used after its memory was freed, by a `release`, a `return` or a `free`".into()
            }
            Self::Miscounted => {
                "a pointer is used that an `element` of another type than its array's made".into()
            }
            Self::Type(object, accessed) => {
                format!("{} holds {}, but is accessed as {accessed}", name(object), object.element)
            }
            Self::Outside(object, first, count) => {
                let (name, length) = (name(object), object.count);
                let part = match count {
                    1 => format!("element {first}"),
                    _ => format!("{count} elements from element {first} on"),
                };
                format!("an unchecked access to {part} leaves {name}, whose length is {length}")
            }
            Self::Constant(object) => format!("{} is constant, but is written", name(object)),
            Self::Unwritten(object, position) => format!(
                "element {position} of {} is read before it is written, and the slot is `uncleared`",
                name(object)
            ),
            Self::Refused => return None,
        })
    }
}

/// The object's name in the IR, quoted.
pub(super) fn name_of(module: &Module, object: &Object) -> String {
    match object.source {
        Source::Null => "`null`".into(),
        Source::Lock => "a lock".into(),
        Source::Global(global) => format!("`@{}`", module.globals[global].name),
        Source::Local(function, value) => {
            let function = &module.functions[function];
            format!("`%{}` of `@{}`", function[value].name(), function.name)
        }
    }
}
