//! What the tables call variables, values and instructions.

use std::borrow::Cow;

use loupec_ir::{Definition, Function, Module, Printer, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use crate::analysis::is_made_up;

/// The way that a table names things.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Naming {
    /// For a program to read: a value is `%n.1`, and a definition `n@3:5`.
    Exact,
    /// For a reader of the C source: a variable is `n`, and a definition `d1`.
    Source,
    /// For a reader of the IR: the same, but each version of a variable has a name, such as `n.1`.
    Versions,
}

impl Naming {
    /// The function, with each stem being all that a reader needs to tell its values apart.
    pub(super) fn apply<'a>(self, module: &Module, function: &'a Function) -> Cow<'a, Function> {
        let mut renamed = Cow::Borrowed(function);
        match self {
            Self::Exact => {}
            // The second variable that is called `i` is `i#2`.
            Self::Source => {
                let operands = function.instructions().flat_map(|value| function.operands(value));
                let globals = operands.filter_map(|&operand| match function[operand].definition {
                    Definition::Global(global) => Some(&*module.globals[global].name),
                    _ => None,
                });
                let mut counts: FxHashMap<_, _> = globals.map(|name| (name, 1)).collect();
                for &slot in &function.slots {
                    let Some(stem) = function[slot].name().stem.as_deref() else { continue };
                    let count = *counts.entry(stem).and_modify(|count| *count += 1).or_insert(1);
                    if count > 1 {
                        renamed.to_mut().rename(slot, &format!("{stem}#{count}"));
                    }
                }
            }
            Self::Versions => {
                let blocks = function.layout.iter().map(|&block| &function[block]);
                let values = blocks.flat_map(|it| it.parameters.iter().chain(&it.instructions));
                for &value in values.chain(&function.slots) {
                    if function[value].name().stem.is_some() {
                        renamed.to_mut().rename(value, &function[value].name().to_string());
                    }
                }
            }
        }
        renamed
    }
}

impl Subject<'_> {
    /// The name of a variable or a value, or else the expression that computes it.
    pub(super) fn name(&self, value: Value) -> String {
        match self.naming {
            Naming::Source => self.words().name(value),
            Naming::Versions if self.function[value].name().stem.is_some() => {
                self.words().name(value)
            }
            _ => Printer::new(self.module).operand(self.function, value),
        }
    }

    /// The names of some variables and values. A reader of C is not shown those that only the IR
    /// has: temporaries, the bounds of an array, and the arguments that variables start from.
    pub(super) fn names(&self, values: &[Value]) -> Vec<Option<String>> {
        let stem = |&value: &Value| self.function[value].name().stem.as_deref();
        let slots: FxHashSet<_> = self.function.slots.iter().filter_map(stem).collect();
        let written = self.function.instructions().filter(|&value| self.is_written(value));
        let mentioned: FxHashSet<_> = written.flat_map(|it| self.function.operands(it)).collect();
        let is_in_source = |value: &Value| match self.function[*value].definition {
            Definition::Slot { .. } => true,
            Definition::Global(_) => mentioned.contains(value),
            _ => stem(value).is_some_and(|it| !slots.contains(it) && !is_made_up(self.module, it)),
        };
        let is_shown = |value: &Value| self.naming != Naming::Source || is_in_source(value);
        values.iter().map(|value| is_shown(value).then(|| self.name(*value))).collect()
    }

    /// Whether the reader has an instruction before them. A snippet gets some that nobody wrote.
    pub(super) fn is_written(&self, value: Value) -> bool {
        self.naming != Naming::Source || self.function[value].location.is_known()
    }

    /// What an instruction computes or accesses, and where.
    pub(super) fn occurrence(&self, value: Value) -> String {
        let (text, location) = (self.words().expression(value), self.function[value].location);
        match self.naming {
            Naming::Exact => format!("{text}@{location}"),
            _ => format!("{text} ({})", self.place(value)),
        }
    }

    /// An instruction's line, or for a reader of the IR its block.
    pub(super) fn place(&self, value: Value) -> String {
        let location = self.function[value].location;
        match self.homes[value] {
            Some(home) if self.naming == Naming::Versions || !location.is_known() => {
                self.label(home)
            }
            _ => format!("line {}", location.line),
        }
    }
}
