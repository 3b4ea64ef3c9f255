//! The values from outside a nest.
//!
//! A value of the IR is named after the variable that first held it. At the nest that variable may
//! hold another value, or be out of scope. Then the value goes by a copy that the source has made, or
//! by what it is computed from. The last resort is `n_old`, or `old(a[0])` for a cell.

use std::ops::RangeInclusive;

use loupec_ir::{Block, Declaration, Location, Opcode, Terminator, Value};

use super::Speller;
use super::typed::{CType, Typed};
use crate::analysis::c_syntax::Spelled;
use crate::loops::math::{Affine, Symbol};
use crate::loops::model::{Memory, Place, Start};

/// The most operations that are written out for one invariant.
const LARGEST_INVARIANT: u32 = 60;

impl Speller<'_> {
    pub(super) fn invariant(&self, value: Value) -> Typed {
        self.remembered(value).0
    }

    /// A form for a parameter that has lost its name: after `next = n + 1; n = 0;` it is `next - 1`.
    pub(super) fn stand_in(&self, symbol: Symbol) -> Option<Affine> {
        let (Symbol::Parameter(value), function) = (symbol, self.vocabulary.function) else {
            return None;
        };
        let form = |user: Value| {
            let (sign, constant) = match function.operation(user)? {
                (Opcode::Add, &[left, right]) if left == value => (-1, right),
                (Opcode::Subtract, &[left, right]) if left == value => (1, right),
                _ => return None,
            };
            let form = Affine::from(Symbol::Parameter(user)).combined(
                1,
                &function.as_integer(constant)?.into(),
                sign,
            );
            form.filter(|_| self.remembered(user).1)
        };
        // The step of an enclosing loop stands before the nest in the source, but runs after it.
        let header = self.nest.outermost().header;
        let mut earlier = self.vocabulary.values().take_while(|&(block, _)| block != header);
        if self.remembered(value).1 { None } else { earlier.find_map(|(_, user)| form(user)) }
    }

    fn remembered(&self, value: Value) -> (Typed, bool) {
        if let Some(known) = self.vocabulary.known.borrow().get(&value) {
            return known.clone();
        }
        let typed = self.outside(value, &mut { LARGEST_INVARIANT });
        self.vocabulary.known.borrow_mut().insert(value, typed.clone());
        typed
    }

    /// The text for `value`, and whether it would mean that anywhere in the nest.
    fn outside(&self, value: Value, budget: &mut u32) -> (Typed, bool) {
        let (vocabulary, function) = (&self.vocabulary, self.vocabulary.function);
        if let Some(constant) = function.as_constant(value) {
            return (Typed::literal(constant), true);
        }
        let scalar = function.type_of(value).scalar;
        let variable = |name: &str, declared: &str| {
            let places = [vocabulary.position(value), self.nest.location()];
            Typed::new(Spelled::atom(name), vocabulary.type_of(declared, scalar, &places))
        };
        let Some(name) = vocabulary.stem(value).or_else(|| self.loaded_scalar(value)) else {
            let made_up = function[value].name().to_string().replace('.', "_");
            let unknown = || (variable(&format!("_{made_up}"), ""), false);
            return self.definition(value, budget).unwrap_or_else(unknown);
        };
        // A subscript that is shown as it was written has the nest's own variables in it.
        if vocabulary.inside(self.nest).contains(&value) && !self.nest.invariants.contains(&value) {
            return (variable(name, name), true);
        }
        let is_taken = self.nest.loops.values().any(|source| source.name == name)
            || self.nest.variables.iter().any(|(id, x)| x.name == name && self.is_declared(id));
        let is_taken = is_taken && !vocabulary.is_ahead;
        let (is_visible, is_current) = (self.is_visible(value, name), self.is_current(value, name));
        let is_right = is_visible && is_current && !is_taken;
        // An assignment under a condition may or may not be on the way to the nest.
        let is_certain = self.next_assignment(value, name, |_| true).is_none();
        if let Some(copy) =
            self.copy_of(value, name).filter(|_| is_visible && !(is_right && is_certain))
        {
            let ty = CType { scalar, is_unsigned: copy.is_unsigned };
            return (Typed::new(Spelled::atom(&copy.name), ty), true);
        }
        if is_right {
            return (variable(name, name), is_certain || function.instruction(value).is_some());
        }
        match self.definition(value, budget) {
            Some((typed, lasts)) if lasts || !is_visible && !is_taken => (typed, lasts),
            _ => {
                let suffix = if is_current { "start" } else { "old" };
                (variable(&self.unused(&format!("{name}_{suffix}")), name), false)
            }
        }
    }

    /// The name of the scalar in memory that `value` is a load of.
    fn loaded_scalar(&self, value: Value) -> Option<&str> {
        let function = self.vocabulary.function;
        let (Opcode::Load, &[base]) = function.operation(value)? else { return None };
        self.vocabulary.stem(base).filter(|_| self.vocabulary.rank(base) == Some(0))
    }

    fn definition(&self, value: Value, budget: &mut u32) -> Option<(Typed, bool)> {
        let function = self.vocabulary.function;
        let Some((opcode, operands)) = function.operation(value) else {
            let (fork, join) = self.vocabulary.fork_of(value)?;
            return self.choice(fork, (join, value), budget);
        };
        let to = function.type_of(value).scalar;
        let Some(rest) = budget.checked_sub(1) else {
            return Some((Typed::new(Spelled::atom("..."), CType::signed(to)), false));
        };
        let mut lasts = true;
        *budget = rest;
        let mut part = |operand: Value| {
            let (typed, part_lasts) = self.outside(operand, budget);
            lasts &= part_lasts;
            typed
        };
        let Some(access) = function.access(value) else {
            let typed = match opcode.is_pure() {
                true => {
                    let from = function.type_of(*operands.last()?).scalar;
                    Typed::operation(opcode, from, to, operands.iter().copied().map(part).collect())
                }
                false => return None,
            };
            return Some((typed, lasts));
        };
        let subscripts: Vec<_> = access.indices().map(|index| part(index).spelled.text).collect();
        let extents: Vec<_> = access.inner().map(|inner| part(inner.extent).spelled).collect();
        let cell = self.cell_at(access.base(), &subscripts, &extents);
        let is_written = self.nest.statements.values().any(|statement| match &statement.target {
            Place::Cell(cell) => {
                matches!(self.nest.arrays[cell.array].memory, Memory::Given { base, .. } if base == access.base())
            }
            Place::Variable(id) => self.nest.variables[*id].start == Start::Memory(access.base()),
        });
        let is_store = |other| {
            function.opcode(other) == Some(Opcode::Store)
                && function.access(other).is_some_and(|store| store.base() == access.base())
        };
        let is_kept = (self.vocabulary.is_ahead || !is_written)
            && !self.vocabulary.is_followed(value, self.nest.preheader, is_store);
        // A load that has come out of the nest reads a cell that the nest leaves alone.
        let cell = match is_kept || function[value].location > self.nest.location() {
            true => cell,
            false => Spelled::call("old", &[cell]),
        };
        Some((Typed::new(cell, self.element_type(access.base(), to)), lasts && is_kept))
    }

    /// What the ways from `block` pass for a parameter of `join`, as a `?:`.
    fn choice(
        &self,
        block: Block,
        (join, merge): (Block, Value),
        budget: &mut u32,
    ) -> Option<(Typed, bool)> {
        let function = self.vocabulary.function;
        let position = function[join].parameters.iter().position(|&other| other == merge)?;
        *budget = budget.checked_sub(1)?;
        let mut parts = Vec::new();
        if let Terminator::Branch { condition, .. } = function[block].terminator {
            parts.push(self.outside(condition, budget));
        }
        for edge in function[block].terminator.edges() {
            parts.push(match edge.target == join {
                true => self.outside(edge.arguments[position], budget),
                false => self.choice(edge.target, (join, merge), budget)?,
            });
        }
        if parts.len() < 3 {
            return parts.pop();
        }
        let (lasts, scalar) = (parts.iter().all(|part| part.1), function.type_of(merge).scalar);
        let operands = parts.into_iter().map(|part| part.0).collect();
        Some((Typed::operation(Opcode::Select, scalar, scalar, operands), lasts))
    }

    /// Whether `name` means, at the nest, the variable that `value` was given to before it.
    fn is_visible(&self, value: Value, name: &str) -> bool {
        let (vocabulary, start) = (&self.vocabulary, self.nest.location());
        let (position, own) = (vocabulary.position(value), vocabulary.function.location);
        let is_load = vocabulary.stem(value).is_none();
        let meant = vocabulary.declaration(name, start).map(std::ptr::from_ref);
        match vocabulary.declaration(name, position) {
            _ if is_load || vocabulary.function.instruction(value).is_none() => true,
            _ if self.nest.invariants.contains(&value) => false,
            Some(declared) if meant == Some(declared) => position < start || start < own,
            // A nest that was inlined from an earlier function is shown in its caller's words.
            Some(_) => start < own && own <= position && meant.is_none(),
            None => position < start,
        }
    }

    /// Whether nothing has been assigned to `name` between `value` and the nest.
    fn is_current(&self, value: Value, name: &str) -> bool {
        let (vocabulary, function) = (&self.vocabulary, self.vocabulary.function);
        if vocabulary.stem(value).is_none() {
            let is_store = |other| matches!(function.operation(other), Some((Opcode::Store, &[_, base])) if [base] == function.operands(value));
            return !vocabulary.is_followed(value, self.nest.preheader, is_store);
        }
        let declared = |value| vocabulary.declaration(name, vocabulary.position(value));
        let own = declared(value).map(std::ptr::from_ref);
        let is_version = |other| {
            vocabulary.stem(other) == Some(name)
                && declared(other).map(std::ptr::from_ref) == own
                && self.is_visible(other, name)
        };
        self.next_assignment(value, name, |reach| reach.contains(&self.nest.location())).is_none()
            && !vocabulary.is_followed(value, self.nest.preheader, is_version)
    }

    /// The first assignment to `name` between `value` and the nest whose reach `counts`.
    fn next_assignment(
        &self,
        value: Value,
        name: &str,
        counts: impl Fn(&RangeInclusive<Location>) -> bool,
    ) -> Option<Location> {
        let (position, start) = (self.vocabulary.position(value), self.nest.location());
        let assignments = &self.vocabulary.declaration(name, position)?.assignments;
        let reaches = assignments.iter().map(|known| &known.reach).filter(|reach| counts(reach));
        reaches.map(|reach| *reach.start()).filter(|&at| position < at && at < start).min()
    }

    /// A variable that is only ever a copy of `name`, made while that held `value`.
    fn copy_of(&self, value: Value, name: &str) -> Option<&Declaration> {
        let (vocabulary, start) = (&self.vocabulary, self.nest.location());
        let end = self.next_assignment(value, name, |_| true).unwrap_or(start);
        let held = vocabulary.position(value)..end;
        vocabulary.module.declarations.iter().find(|copy| match &copy.assignments[..] {
            [only] => {
                only.copied.as_deref() == Some(name)
                    && held.contains(only.reach.start())
                    && only.reach.contains(&start)
                    && copy.scope.contains(&start)
                    && copy.element == vocabulary.function.type_of(value).scalar
            }
            _ => false,
        })
    }
}
