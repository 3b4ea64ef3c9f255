//! The verifier. Every pass may assume these invariants, and must keep them.
//!
//! **The module** (this file)
//! 1. Functions and globals have distinct names that the textual IR can spell.
//! 2. A global holds elements or pointers, its size fits an `i64`, and its initial values lie within it, in
//!    order of position, and are not zero. A pointer starts as `null`.
//! 3. `main`, if there is one, takes nothing and returns an `i32`.
//!
//! **Each function's structure** ([`structure`])
//!
//! 4. Whatever is referred to exists.
//! 5. The layout is the reachable blocks in reverse postorder, and no edge leads to the entry.
//! 6. Each slot, parameter and instruction is listed exactly once, under a name of its own.
//! 7. A definition dominates its uses.
//! 8. The graph is reducible: an edge that leads backward leads to a dominator. The analyses
//!    can do without this one.
//!
//! **Types** ([`types`])
//!
//! 9. A vector's lanes are elements, and their number is a power of two up to 32.
//! 10. Each operation has the operands and the result that its opcode demands. That covers a call
//!     against its callee, and `printf` and `scanf` against their formats.
//! 11. An edge supplies its target's parameters, and `return` the function's result.
//! 12. A `text` is always a literal: never a parameter or a result.
//! 13. A global or slot that is accessed by name is accessed as its own type, and a constant
//!     global is not written.
//!
//! What depends on values is not verified: that a subscript is in range, or a divisor not zero.
//! The interpreter tests those rules as it runs; `docs/ir.md` lists them.

mod structure;
mod types;

use std::fmt;

use rustc_hash::FxHashSet;

use crate::name::is_name_character;
use crate::{Block, Function, Global, Module, Printer, Scalar, Type, Value};

/// The first invariant that a module was found to break.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VerifyError {
    /// The function or global at fault.
    pub name: String,
    /// The label of the block at fault, if one is.
    pub block: Option<String>,
    /// The text of the instruction or terminator at fault, if one is.
    pub instruction: Option<String>,
    /// What is wrong.
    pub message: String,
}

impl VerifyError {
    fn new(name: &str, message: impl Into<String>) -> Self {
        Self { name: name.into(), block: None, instruction: None, message: message.into() }
    }

    fn in_block(function: &Function, block: Block, message: impl Into<String>) -> Self {
        let block = Some(function[block].name().to_string());
        Self { block, ..Self::new(&function.name, message) }
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "in `@{}`", self.name)?;
        if let Some(block) = &self.block {
            write!(formatter, ", block `{block}`")?;
        }
        if let Some(instruction) = &self.instruction {
            write!(formatter, ", at `{instruction}`")?;
        }
        write!(formatter, ": {}", self.message)
    }
}

impl std::error::Error for VerifyError {}

/// Checks that `module` is valid IR, which every pass and both back ends accept.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    verify_any_graph(module)?;
    module.functions.values().try_for_each(|function| Verifier { module, function }.check_loops())
}

/// The same, except that a graph may be irreducible. Such a module can be analyzed, and printed.
pub fn verify_any_graph(module: &Module) -> Result<(), VerifyError> {
    check_names(module)?;
    for global in module.globals.values() {
        check_global(global).map_err(|message| VerifyError::new(&global.name, message))?;
    }
    // A call is checked against its callee, so every function must be safe to look at first.
    for function in module.functions.values() {
        structure::check_references(module, function)?;
    }
    for function in module.functions.values() {
        if function.name == "main" {
            let is_right = function.parameters().is_empty() && function.result == Type::I32;
            require(is_right, || "`main` must take nothing and return an i32".into())
                .map_err(|message| VerifyError::new("main", message))?;
        }
        let verifier = Verifier { module, function };
        verifier.check_structure()?;
        verifier.check_types()?;
    }
    Ok(())
}

/// Success, or what is wrong. The caller knows where.
type Finding = Result<(), String>;

fn require(condition: bool, message: impl FnOnce() -> String) -> Finding {
    if condition { Ok(()) } else { Err(message()) }
}

#[derive(Clone, Copy)]
struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Verifier<'_> {
    fn show(self, value: Value) -> String {
        Printer::new(self.module).operand(self.function, value)
    }

    fn error(self, message: String) -> VerifyError {
        VerifyError::new(&self.function.name, message)
    }

    fn error_at(self, block: Block, value: Value, message: String) -> VerifyError {
        let instruction = Some(Printer::new(self.module).instruction(self.function, value));
        VerifyError { instruction, ..VerifyError::in_block(self.function, block, message) }
    }

    fn error_at_end(self, block: Block, message: String) -> VerifyError {
        let instruction = Some(Printer::new(self.module).terminator(self.function, block));
        VerifyError { instruction, ..VerifyError::in_block(self.function, block, message) }
    }
}

fn check_names(module: &Module) -> Result<(), VerifyError> {
    let globals = module.globals.values().map(|global| &global.name);
    let mut seen = FxHashSet::default();
    for name in globals.chain(module.functions.values().map(|function| &function.name)) {
        check_spelling(name).map_err(|message| VerifyError::new(name, message))?;
        if !seen.insert(name) {
            return Err(VerifyError::new(name, "two functions or globals have this name"));
        }
    }
    Ok(())
}

fn check_spelling(name: &str) -> Finding {
    require(!name.is_empty() && name.chars().all(is_name_character), || {
        format!("the name {name:?} must consist of letters, digits and `_.$-`")
    })
}

fn check_global(global: &Global) -> Finding {
    let count = global.count();
    check_array(global.element, count)?;
    let is_ordered = global.initial.is_sorted_by(|(first, _), (second, _)| first < second);
    require(is_ordered, || "the initial values are not in order of position".into())?;
    global.initial.iter().try_for_each(|&(position, bits)| {
        require(position < count, || format!("the initial value at {position} is past the end"))?;
        require(global.element != Scalar::Pointer, || "a ptr must start as `null`".into())?;
        require(bits != 0 && bits <= global.element.mask(), || {
            format!("the initial value at {position} is zero, or too wide for {}", global.element)
        })
    })
}

fn check_array(element: Scalar, count: u64) -> Finding {
    require(element.is_storable(), || format!("memory cannot hold {element}"))?;
    let bytes = count.saturating_mul(element.bytes().into());
    require(i64::try_from(bytes).is_ok(), || "the array's size does not fit an i64".into())
}
