//! Variables: their memory, their extents and their first values.

use std::borrow::Cow;

use loupec_ir::{LoopMark, Opcode, Scalar, Type as IrType, Value};

use super::places::{Bases, Cell, Life, Values};
use super::{Lowering, View};
use crate::typed::{Initial, Operand, Program, VariableIndex};
use crate::types::{Element, Extent, Leaf, Type};

/// Where a function finds a variable.
#[derive(Clone)]
pub(super) enum Home {
    Memory(Cell),
    /// A pointer parameter that never changes needs none.
    Unchanging(View),
}

/// A pointer that may dangle has two more than its type.
pub(super) fn leaves_of<'p>(program: &'p Program<'_>, variable: VariableIndex) -> Cow<'p, [Leaf]> {
    let mut leaves = program.variables[variable].ty.element.leaves();
    if program.lifetimes.keyed.contains_key(&variable) {
        leaves
            .to_mut()
            .extend([Leaf::new(".lock", Scalar::Pointer), Leaf::new(".key", Scalar::I64)]);
    }
    leaves
}

impl Lowering<'_> {
    /// A variable of fixed size gets its memory when it is first needed, since a jump may pass its
    /// declaration.
    pub(super) fn home(&mut self, index: VariableIndex) -> Home {
        if let Some(home) = self.homes.get(&index) {
            return home.clone();
        }
        let bases = match self.globals.get(&index) {
            Some(globals) => globals.iter().map(|&id| self.builder.function.global(id)).collect(),
            None => self.add_slots(index),
        };
        Home::Memory(self.bind(index, bases, None))
    }

    /// The memory of a variable that has some.
    pub(super) fn cell_of(&mut self, index: VariableIndex) -> Cell {
        match self.home(index) {
            Home::Memory(cell) => cell,
            Home::Unchanging(_) => unreachable!("it is only ever read"),
        }
    }

    pub(super) fn add_slots(&mut self, index: VariableIndex) -> Bases {
        leaves_of(self.program, index).iter().map(|leaf| self.add_slot(index, leaf)).collect()
    }

    pub(super) fn add_slot(&mut self, index: VariableIndex, leaf: &Leaf) -> Value {
        let variable = &self.program.variables[index];
        let (name, count) =
            ([variable.name, &leaf.suffix].concat(), variable.ty.count().unwrap_or(0));
        let slot = self.builder.function.add_slot(&name, leaf.scalar, count * leaf.count());
        self.builder.function[slot].location = self.lines.location(variable.span);
        slot
    }

    /// Makes `bases` the memory of a variable. Its `count` of elements may have been computed already.
    pub(super) fn bind(
        &mut self,
        index: VariableIndex,
        bases: Bases,
        count: Option<Value>,
    ) -> Cell {
        let variable = &self.program.variables[index];
        let (extents, zero) = (self.extents_of(&variable.ty), self.index(0));
        let mut cell = self.whole_cell(bases, extents);
        cell.set_whole(count.map(|count| [zero, count]));
        if self.program.lifetimes.locked.contains(&variable.scope) {
            cell.life = Life::Scope(variable.scope);
        }
        self.homes.insert(index, Home::Memory(cell.clone()));
        cell
    }

    pub(super) fn declare(&mut self, index: VariableIndex, initial: &[Initial], is_cleared: bool) {
        let variable = &self.program.variables[index];
        self.measure(&variable.ty);
        let Some(count) = variable.ty.count() else { return self.allocate(index) };
        let whole = self.cell_of(index);
        self.at(variable.span);
        for (leaf, &base) in
            leaves_of(self.program, index).iter().zip(&whole.bases).filter(|_| is_cleared)
        {
            if variable.ty.is_array() || !leaf.extents.is_empty() {
                let count = self.index(count * leaf.count());
                self.builder.effect(Opcode::Zero(leaf.scalar), &[base, count]);
            } else {
                let zero = self.zero(leaf.scalar);
                self.builder.store(zero, &[base]);
            }
        }
        for Initial { path, value } in initial {
            let part = self.part_at(whole.clone(), &variable.ty, path);
            match value {
                Operand::Scalar(value) => {
                    let value = self.value(value);
                    self.at(variable.span);
                    self.store(&part, value, variable.ty.is_volatile);
                }
                Operand::Pointer(pointer) => {
                    let view = self.pointer(pointer);
                    self.at(variable.span);
                    self.store_pointer(&part, &view);
                }
                Operand::Place(place) => {
                    let source = self.cell(place);
                    self.at(variable.span);
                    self.copy(&part, &source, &place.ty);
                }
            }
        }
    }

    /// The part of a variable that an initializer's path leads to.
    fn part_at(&mut self, mut cell: Cell, mut ty: &Type, path: &[u64]) -> Cell {
        for &number in path {
            match &ty.element {
                Element::Struct(structure) if cell.extents.is_empty() => {
                    ty = &structure.members()[number as usize].ty;
                    self.enter_member(&mut cell, structure, number as usize);
                }
                _ => _ = cell.subscript(self.index(number)),
            }
        }
        cell
    }

    /// Assigns one `struct` to another.
    pub(super) fn copy(&mut self, to: &Cell, from: &Cell, ty: &Type) {
        for (number, leaf) in ty.element.leaves().iter().enumerate() {
            let [to, from] = [to, from].map(|cell| self.operands(cell, number));
            self.copy_leaf(&to, &from, leaf);
        }
    }

    /// `to` and `from` are the operands that name the leaf within its `struct`.
    pub(super) fn copy_leaf(&mut self, to: &[Value], from: &[Value], leaf: &Leaf) {
        if leaf.extents.is_empty() {
            let value = self.builder.load(leaf.scalar.into(), from);
            self.builder.store(value, to);
            return;
        }
        let count = self.index(leaf.count());
        let header = self.count_up_to(count, |lowering, index| {
            let [to, from] = [to, from].map(|start| match start {
                [base] => vec![*base, index],
                _ => [start, &[index, count]].concat(),
            });
            let value = lowering.builder.load(leaf.scalar.into(), &from);
            lowering.builder.store(value, &to);
        });
        if leaf.count() <= SHORT_COPY {
            self.builder.function[header].mark = LoopMark::Spare;
        }
    }

    /// Declares a local array that has a run-time extent.
    fn allocate(&mut self, index: VariableIndex) {
        let variable = &self.program.variables[index];
        let extents = self.extents_of(&variable.ty);
        self.at(variable.span);
        let count = self.saturating_product(&extents);
        let allocate = |leaf: &Leaf| {
            let own = self.index(leaf.count());
            let count = if leaf.extents.is_empty() {
                count
            } else {
                self.saturating_product(&[count, own])
            };
            let base =
                self.builder.instruction(Opcode::Allocate(leaf.scalar), IrType::POINTER, &[count]);
            self.builder.function.rename(base, &[variable.name, &leaf.suffix].concat());
            base
        };
        let bases: Bases = variable.ty.element.leaves().iter().map(allocate).collect();
        self.allocations.insert(self.scope, bases[0]);
        self.bind(index, bases, Some(count));
    }

    /// A product that wrapped would make a small array with large extents. No memory has room for this one.
    pub(super) fn saturating_product(&mut self, factors: &[Value]) -> Value {
        let (zero, greatest) = (self.index(0), self.index(u64::MAX));
        factors[1..].iter().fold(factors[0], |left, &right| {
            let lower = self.builder.binary(Opcode::Multiply, left, right);
            let upper = self.builder.binary(Opcode::UnsignedMultiplyHigh, left, right);
            let fits = self.builder.compare(Opcode::Equal, upper, zero);
            self.builder.select(fits, lower, greatest)
        })
    }

    /// Computes the run-time extents of a type, and of what it points to.
    pub(super) fn measure(&mut self, ty: &Type) {
        self.extents_of(ty);
        if let Element::Pointer(target) = &ty.element {
            self.extents_of(target);
        }
    }

    /// A run-time extent is computed and checked when it is first met, which is where it is written.
    pub(super) fn extents_of(&mut self, ty: &Type) -> Values {
        let value = |extent: &Extent| match *extent {
            Extent::Fixed(size) => self.index(size),
            Extent::Computed(index) if let Some(&known) = self.extents.get(&index) => known,
            Extent::Computed(index) => {
                let (size, name) = &self.program.extents[index];
                let operands = [self.value(size), self.text(name.as_bytes())];
                self.at(size.span);
                if self.has_checks {
                    self.builder.effect(Opcode::CheckExtent, &operands);
                }
                *self.extents.entry(index).or_insert(operands[0])
            }
            Extent::Open => unreachable!("the checker has completed it"),
        };
        ty.extents.iter().map(value).collect()
    }
}

/// A copy of no more elements than this is not worth the loop optimizer's time.
const SHORT_COPY: u64 = 16;
