//! Whether two instructions may touch the same memory.
//!
//! Three things tell accesses apart: the type of their elements, the object that their pointers
//! lead into, and subscripts that differ by a constant. `ssa` takes local pointers out of memory, so
//! following a pointer back to its object needs no points-to sets.

use loupec_ir::Opcode::*;
use loupec_ir::{Access, Definition, Function, GlobalId, Opcode, Type, Value};

use super::{Effects, Footprint, Globals};

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Object {
    /// A global.
    Global(GlobalId),
    /// A slot or an allocation of this call.
    Local(Value),
    /// Whatever the caller passed for this parameter, which is none of this call's locals.
    Argument(Value),
    /// Anything at all: this pointer is a choice between others, or was loaded or returned.
    Unknown(Value),
    /// A block or a lock that this call took from the heap.
    Heap(Value),
}

impl Object {
    /// Whether the two may share memory, as far as one function can tell.
    pub(crate) fn may_overlap(self, other: Self) -> bool {
        use Object::*;
        match (self, other) {
            (Unknown(_), _) | (_, Unknown(_)) => true,
            (Argument(_), Argument(_) | Global(_)) | (Global(_), Argument(_)) => true,
            _ => self == other,
        }
    }
}

/// The pointer that `pointer` was derived from by subscripts.
pub(crate) fn root_pointer(function: &Function, mut pointer: Value) -> Value {
    while let Some((Element(_), &[base, ..])) = function.operation(pointer) {
        pointer = base;
    }
    pointer
}

/// The object that `pointer` points into.
pub(crate) fn object_of(function: &Function, pointer: Value) -> Object {
    let pointer = root_pointer(function, pointer);
    match function[pointer].definition {
        Definition::Global(global) => Object::Global(global),
        Definition::Slot { .. } => Object::Local(pointer),
        _ if matches!(function.opcode(pointer), Some(Allocate(_))) => Object::Local(pointer),
        _ if matches!(function.opcode(pointer), Some(Malloc(_) | Reserve)) => Object::Heap(pointer),
        Definition::Parameter if function.parameters().contains(&pointer) => {
            Object::Argument(pointer)
        }
        _ => Object::Unknown(pointer),
    }
}

/// Whether the instruction may read through a pointer that it is given. Calls are another matter.
pub(crate) fn reads_through_operands(opcode: Opcode) -> bool {
    matches!(opcode, Load | MaskedLoad | Gather | Print | PrintTo | PrintInto | ScanFrom)
}

/// Whether it may write through one.
pub(crate) fn writes_through_operands(opcode: Opcode) -> bool {
    opcode.is_store() || matches!(opcode, Zero(_) | Scan | ScanFrom | PrintInto)
}

/// How the memory of two accesses is related.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alias {
    /// It is the same.
    Must,
    /// It may overlap.
    May,
    /// It does not overlap, for this reason.
    No(&'static str),
}

/// Answers questions about the accesses of one function.
///
/// A value that two accesses share is taken to be the same in both: the answers are about one
/// iteration of any loop that defines it.
#[derive(Clone, Copy)]
pub struct Aliases<'a> {
    function: &'a Function,
    effects: &'a Effects,
}

impl<'a> Aliases<'a> {
    /// The aliases in `function`, which belongs to the module that `effects` is about.
    pub fn new(function: &'a Function, effects: &'a Effects) -> Self {
        Self { function, effects }
    }

    /// The relation between two instructions that each load or store.
    pub fn relation(self, first: Value, second: Value) -> Alias {
        let function = self.function;
        let (Some(left), Some(right)) = (function.access(first), function.access(second)) else {
            return Alias::May;
        };
        let types = [first, second].map(|value| accessed_type(function, value));
        if types[0].scalar != types[1].scalar {
            Alias::No("their elements are of different types")
        } else if !self.may_overlap(self.object(first), self.object(second)) {
            Alias::No("they are in different objects")
        } else if left == right && types[0] == types[1] {
            Alias::Must
        } else if self.subscripts_differ(left, right, types) {
            Alias::No("their subscripts differ")
        } else {
            Alias::May
        }
    }

    /// Whether `instruction` may change the memory of the load or store `access`.
    pub fn may_write(self, instruction: Value, access: Value) -> bool {
        match self.function.opcode(instruction) {
            Some(Store) => !matches!(self.relation(instruction, access), Alias::No(_)),
            Some(opcode) if writes_through_operands(opcode) => self.is_passed(instruction, access),
            Some(Free) => !matches!(self.object(access), Object::Global(_) | Object::Local(_)),
            Some(Call(callee) | Parallel(callee)) => {
                self.call_touches(instruction, &self.effects[callee].writes, access)
            }
            // The memory of an allocation is gone once it, or any before it, is released.
            Some(Release) => match self.object(access) {
                Object::Local(local) => self.function.instruction(local).is_some(),
                object => matches!(object, Object::Unknown(_)),
            },
            _ => false,
        }
    }

    /// Whether `instruction` may read the memory of the load or store `access`.
    pub fn may_read(self, instruction: Value, access: Value) -> bool {
        match self.function.opcode(instruction) {
            Some(Load) => !matches!(self.relation(instruction, access), Alias::No(_)),
            Some(opcode) if reads_through_operands(opcode) => self.is_passed(instruction, access),
            Some(Call(callee) | Parallel(callee)) => {
                self.call_touches(instruction, &self.effects[callee].reads, access)
            }
            _ => false,
        }
    }

    /// Whether `instruction` may change any memory.
    pub fn is_writer(self, instruction: Value) -> bool {
        match self.function.opcode(instruction) {
            Some(Call(callee) | Parallel(callee)) => !self.effects[callee].writes.is_empty(),
            Some(Release | Free) => true,
            opcode => opcode.is_some_and(writes_through_operands),
        }
    }

    /// The object that a load or store is in.
    pub fn object(self, access: Value) -> Object {
        let base = self.function.access(access).map(Access::base);
        base.map_or(Object::Unknown(access), |base| object_of(self.function, base))
    }

    fn call_touches(self, call: Value, footprint: &Footprint, access: Value) -> bool {
        let is_named = match self.object(access) {
            Object::Global(global) => {
                footprint.names(global) || footprint.is_unbounded && self.effects.is_exposed(global)
            }
            _ if footprint.is_unbounded => true,
            Object::Local(_) | Object::Heap(_) => false,
            Object::Argument(_) | Object::Unknown(_) => {
                let is_exposed = |&global: &GlobalId| self.effects.is_exposed(global);
                footprint.is_incomplete || footprint.globals.iter().any(is_exposed)
            }
        };
        is_named || footprint.has_arguments && self.is_passed(call, access)
    }

    /// Whether a pointer among the operands of `instruction` may lead to the memory of `access`.
    fn is_passed(self, instruction: Value, access: Value) -> bool {
        let function = self.function;
        let operands = function.operands(instruction).iter();
        (operands.filter(|&&operand| function.type_of(operand) == Type::POINTER))
            .any(|&pointer| self.may_overlap(object_of(function, pointer), self.object(access)))
    }

    fn may_overlap(self, first: Object, second: Object) -> bool {
        use Object::*;
        match (first, second) {
            (Global(global), Argument(_) | Unknown(_))
            | (Argument(_) | Unknown(_), Global(global)) => self.effects.is_exposed(global),
            _ => first.may_overlap(second),
        }
    }

    fn subscripts_differ(self, left: Access, right: Access, types: [Type; 2]) -> bool {
        let extents =
            |access: Access<'_>| access.inner().map(|inner| inner.extent).collect::<Vec<_>>();
        if left.base() != right.base()
            || left.rank() != right.rank()
            || extents(left) != extents(right)
        {
            return false;
        }
        let lanes = u64::from(types[0].lanes.max(types[1].lanes));
        // A vector may run on into the next row, so only a flat subscript says where it ends.
        (lanes == 1 || left.rank() == 1)
            && left.indices().zip(right.indices()).any(|(x, y)| self.distance(x, y) >= lanes)
    }

    /// A lower bound on how far apart two integers are.
    fn distance(self, x: Value, y: Value) -> u64 {
        let function = self.function;
        if let (Some((left @ (SignExtend | ZeroExtend), &[x])), Some((right, &[y]))) =
            (function.operation(x), function.operation(y))
            && left == right
            && function.type_of(x) == function.type_of(y)
        {
            return self.distance(x, y).min(1);
        }
        let ((x_root, x_offset), (y_root, y_offset)) =
            (split_offset(function, x), split_offset(function, y));
        if x_root == y_root { x_offset.wrapping_sub(y_offset).unsigned_abs() } else { 0 }
    }
}

/// `value` as a wrapping sum of another value, unless it is constant, and a constant.
pub(crate) fn split_offset(function: &Function, value: Value) -> (Option<Value>, i64) {
    match (function.as_integer(value), function.operation(value)) {
        (Some(constant), _) => (None, constant),
        (_, Some((Add, &[x, y]))) if let Some(offset) = function.as_integer(y) => (Some(x), offset),
        _ => (Some(value), 0),
    }
}

/// The type of what a load reads or a store writes.
pub(crate) fn accessed_type(function: &Function, access: Value) -> Type {
    match function.operation(access) {
        Some((opcode, &[stored, ..])) if opcode.is_store() => function.type_of(stored),
        _ => function.type_of(access),
    }
}

/// How many elements past its base an access is, if its subscripts are constant.
pub(crate) fn constant_position(
    access: Access,
    known: impl Fn(Value) -> Option<i64>,
) -> Option<u64> {
    let first = access.first().map_or(Some(0), &known)?;
    let position = access.inner().try_fold(first, |outer, inner| {
        outer.checked_mul(known(inner.extent)?)?.checked_add(known(inner.index)?)
    })?;
    position.try_into().ok()
}

/// The number of elements in the global or slot that `base` names.
pub(crate) fn element_count(function: &Function, globals: &Globals, base: Value) -> Option<u64> {
    match function[base].definition {
        Definition::Global(global) => Some(globals[global].count()),
        Definition::Slot { count, .. } => Some(count),
        _ => None,
    }
}

/// Whether a load or store is within its object wherever it runs.
pub(crate) fn is_always_in_bounds(function: &Function, globals: &Globals, value: Value) -> bool {
    let room = || {
        let access = function.access(value)?;
        let position = constant_position(access, |index| function.as_integer(index))?;
        let is_within = |index, extent| (0..extent).contains(&index);
        let inner_fit = access.inner().all(|inner| {
            let known = function.as_integer(inner.index).zip(function.as_integer(inner.extent));
            known.is_some_and(|(index, extent)| is_within(index, extent))
        });
        element_count(function, globals, access.base())?.checked_sub(position).filter(|_| inner_fit)
    };
    room().is_some_and(|room| room >= accessed_type(function, value).lanes.into())
}
