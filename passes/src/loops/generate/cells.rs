//! Loads and stores, and keeping array cells in registers (scalar replacement).
//!
//! A cell stays in a register in three ways: through a straight run of code, so that it is loaded
//! and stored once; through a whole innermost loop that does not move it; and from one iteration to
//! the next, as `a[j - 1]` does after `a[j]` was written. Each needs a proof that no other access is
//! to the same cell. See Callahan, Carr and Kennedy, "Improving Register Allocation for Subscripted
//! Variables" (1990).

use loupec_ir::{Opcode, Operands, Type, Value};

use super::lockstep::{Copy, shifted};
use super::{Generator, Register};
use crate::loops::code::{Code, For, Instance};
use crate::loops::math::{Affine, Symbol, System};
use crate::loops::model::Cell;

/// A cell in terms of the generated counters. In a vector loop, it is that of the first lane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    pub(super) array: usize,
    subscripts: Vec<Affine>,
}

pub(super) struct Cached {
    address: Address,
    value: Value,
    /// Whether memory has yet to get the value.
    is_dirty: bool,
}

/// An access by a statement in a loop.
struct Use {
    array: usize,
    /// None if a subscript is computed.
    address: Option<Address>,
    is_write: bool,
    /// Whether the cell is known to exist once the loop is entered.
    is_certain: bool,
}

impl Address {
    fn moves_with(&self, counter: usize) -> bool {
        self.subscripts.iter().any(|subscript| subscript.mentions(Symbol::Generated(counter)))
    }

    fn ahead(&self, counter: usize, offset: i64) -> Self {
        let subscripts =
            self.subscripts.iter().map(|form| shifted(form.clone(), &vec![(counter, offset)]));
        Self { array: self.array, subscripts: subscripts.collect() }
    }
}

impl<'a> Generator<'a> {
    pub(super) fn address(&self, cell: &Cell, instance: &Instance, copy: &Copy) -> Option<Address> {
        let subscripts =
            cell.forms()?.into_iter().map(|form| shifted(instance.rewritten(form), copy));
        Some(Address { array: cell.array, subscripts: subscripts.collect() })
    }

    pub(super) fn read_cell(&mut self, address: &Address) -> Value {
        let cached = self.cache.iter().find(|it| it.address == *address).map(|it| it.value);
        if let Some(value) =
            cached.or_else(|| self.registers.get(&Register::Promoted(address.clone())).copied())
        {
            return value;
        }
        self.flush(|this, other| this.may_meet(address, other, None));
        let value = self.load(address);
        self.cache.push(Cached { address: address.clone(), value, is_dirty: false });
        value
    }

    pub(super) fn write_cell(&mut self, address: Address, value: Value) {
        if let Some(&old) = self.registers.get(&Register::Promoted(address.clone())) {
            let value = self.as_type(value, self.builder.function.type_of(old));
            self.registers.insert(Register::Promoted(address), value);
            return;
        }
        self.cache.retain(|it| it.address != address);
        self.forget(|this, other| this.may_meet(&address, other, None));
        let value = self.as_type(value, self.cell_type(&address));
        self.cache.push(Cached { address, value, is_dirty: true });
    }

    /// Stores the waiting values of the cells that `test` accepts.
    pub(super) fn flush(&mut self, mut test: impl FnMut(&mut Self, &Address) -> bool) {
        let mut cache = std::mem::take(&mut self.cache);
        for cached in cache.iter_mut().filter(|cached| cached.is_dirty) {
            if test(self, &cached.address) {
                self.store(&cached.address, cached.value);
                cached.is_dirty = false;
            }
        }
        self.cache = cache;
    }

    /// Stores and drops the cells that `test` accepts.
    pub(super) fn forget(&mut self, mut test: impl FnMut(&mut Self, &Address) -> bool) {
        self.flush(&mut test);
        let mut cache = std::mem::take(&mut self.cache);
        cache.retain(|cached| !test(self, &cached.address));
        self.cache = cache;
    }

    /// Whether two cells may be one, in any lanes. The lanes of `inner` are not counted.
    fn may_meet(&mut self, own: &Address, other: &Address, inner: Option<usize>) -> bool {
        let lanes = self.vector().filter(|it| Some(it.of.counter) != inner);
        let reach = |form: &Affine| {
            lanes.map_or(0, |it| {
                form.coefficient(Symbol::Generated(it.of.counter)) * (i64::from(it.count) - 1)
            })
        };
        let mut dimensions = own.subscripts.iter().zip(&other.subscripts);
        own.array == other.array
            && !dimensions.any(|(own, other)| {
                let (low, high) = (
                    reach(other).min(0) - reach(own).max(0),
                    reach(other).max(0) - reach(own).min(0),
                );
                self.lies_outside(own.clone() - other.clone(), low, high)
            })
    }

    fn lies_outside(&mut self, gap: Affine, low: i64, high: i64) -> bool {
        if let Some(gap) = gap.as_constant() {
            return gap < low || gap > high;
        }
        let (facts, lockstep) = (&self.facts, &self.lockstep);
        *self.verdicts.entry((gap, low, high)).or_insert_with_key(|(gap, ..)| {
            // A fact holds in each of the iterations that run together, so in the least favourable.
            let least = |fact: &&Affine| {
                let worst = lockstep
                    .iter()
                    .filter(|it| fact.coefficient(Symbol::Generated(it.of.counter)) < 0);
                shifted(
                    (*fact).clone(),
                    &worst.map(|it| (it.of.counter, i64::from(it.count) - 1)).collect(),
                )
            };
            System::new(facts.iter().map(least).chain([gap.clone() - low, -gap.clone() + high]))
                .is_empty()
        })
    }

    fn cell_type(&self, address: &Address) -> Type {
        let lanes =
            self.vector().filter(|it| address.moves_with(it.of.counter)).map_or(1, |it| it.count);
        Type::of(self.nest.arrays[address.array].element).with_lanes(lanes)
    }

    /// The operands of an access with these subscripts.
    pub(super) fn access(&mut self, array: usize, subscripts: &[Value]) -> Operands {
        let layout = &self.layouts[array];
        let mut operands = Operands::from_slice(&[layout.base]);
        for (dimension, &subscript) in subscripts.iter().enumerate() {
            let origin = layout.origins.get(dimension);
            operands.push(origin.map_or(subscript, |&origin| {
                self.builder.binary(Opcode::Subtract, subscript, origin)
            }));
            operands.extend(dimension.checked_sub(1).map(|inner| layout.inner_extents[inner]));
        }
        operands
    }

    /// The accesses that make up the cell's lanes: one, which may be backward, if they are neighbours.
    fn lane_accesses(&mut self, address: &Address) -> (Vec<Operands>, bool) {
        let (counter, lanes) =
            (self.vector().map_or(0, |it| it.of.counter), i64::from(self.cell_type(address).lanes));
        let strides: Vec<_> = address
            .subscripts
            .iter()
            .map(|it| it.coefficient(Symbol::Generated(counter)))
            .collect();
        let (wanted, is_backward) = match &strides[..] {
            [outer @ .., 1] if outer.iter().all(|&it| it == 0) => (0..1, false),
            [outer @ .., -1] if outer.iter().all(|&it| it == 0) => (lanes - 1..lanes, lanes > 1),
            _ => (0..lanes, false),
        };
        let access = |lane| {
            let subscripts: Vec<_> =
                address.ahead(counter, lane).subscripts.iter().map(|it| self.form(it)).collect();
            self.access(address.array, &subscripts)
        };
        (wanted.map(access).collect(), is_backward)
    }

    fn load(&mut self, address: &Address) -> Value {
        let ty = self.cell_type(address);
        let (accesses, is_backward) = self.lane_accesses(address);
        if let [access] = &accesses[..] {
            let value = self.builder.load(ty, access);
            return if is_backward { self.builder.unary(Opcode::Reverse, value) } else { value };
        }
        let lanes: Vec<_> =
            accesses.iter().map(|access| self.builder.load(ty.with_lanes(1), access)).collect();
        self.builder.instruction(Opcode::Pack, ty, &lanes)
    }

    fn store(&mut self, address: &Address, value: Value) {
        let (accesses, is_backward) = self.lane_accesses(address);
        for (lane, access) in (0..).zip(&accesses) {
            let part = match accesses.len() {
                1 if is_backward => self.builder.unary(Opcode::Reverse, value),
                1 => value,
                _ => self.lane(value, lane),
            };
            self.builder.store(part, access);
        }
    }

    /// The accesses of an innermost loop; none for another.
    fn uses(&self, generated: &For) -> Vec<Use> {
        if Code::all(&generated.body)
            .iter()
            .any(|code| matches!(code, Code::For(_) | Code::Threads(_)))
        {
            return Vec::new();
        }
        let (copies, mut uses) = (self.copies(), Vec::new());
        for code in &generated.body {
            for instance in Code::instances(std::slice::from_ref(code)) {
                let statement = &self.nest.statements[instance.statement];
                let always_may_run = statement.condition.is_none() || statement.is_speculatable;
                let is_reached = matches!(code, Code::Run(_)) && always_may_run;
                for (position, place) in self.nest.places(statement).into_iter().enumerate() {
                    let Some(cell) = place.cell() else { continue };
                    let is_proved = statement.is_target_proved && *place == statement.target;
                    let is_certain = is_reached && (statement.after_checks.is_empty() || is_proved);
                    let of_copy = |copy| Use {
                        array: cell.array,
                        address: self.address(cell, instance, copy),
                        is_write: position == 0,
                        is_certain,
                    };
                    uses.extend(copies.iter().map(of_copy));
                }
            }
        }
        uses
    }

    /// Loads the cells that an innermost loop does not move, and says of each whether it is written.
    pub(super) fn promote(&mut self, generated: &For) -> Vec<(Register, bool)> {
        let uses = self.uses(generated);
        let mut promoted = Vec::new();
        self.settle();
        for address in uses.iter().filter(|it| it.is_certain).filter_map(|it| it.address.as_ref()) {
            let register = Register::Promoted(address.clone());
            if address.moves_with(generated.counter) || self.registers.contains_key(&register) {
                continue;
            }
            let is_written =
                uses.iter().any(|it| it.is_write && it.address.as_ref() == Some(address));
            let mut rivals =
                uses.iter().filter(|it| it.array == address.array && (is_written || it.is_write));
            let is_disturbed = rivals.any(|rival| {
                rival.address.as_ref().is_none_or(|other| {
                    other != address && self.may_meet(address, other, Some(generated.counter))
                })
            });
            if !is_disturbed {
                let value = self.load(address);
                self.registers.insert(register.clone(), value);
                promoted.push((register, is_written));
            }
        }
        promoted
    }

    pub(super) fn write_back(&mut self, promoted: Vec<(Register, bool)>) {
        for (register, is_written) in promoted {
            if let (Some(value), Register::Promoted(address), true) =
                (self.registers.remove(&register), register, is_written)
            {
                self.store(&address, value);
            }
        }
    }

    /// Loads, for the iteration `first`, the cells that each iteration reads and the one before wrote.
    pub(super) fn start_carrying(&mut self, generated: &For, first: Value) -> Vec<Address> {
        let is_straight = |code: &Code| match code {
            Code::Run(it) => self.nest.statements[it.statement].condition.is_none(),
            _ => false,
        };
        let mut uses = if generated.body.iter().all(is_straight) && !self.is_leftover {
            self.uses(generated)
        } else {
            Vec::new()
        };
        uses.retain(|it| it.is_certain);
        let written: Vec<_> =
            uses.iter().filter(|it| it.is_write).filter_map(|it| it.address.as_ref()).collect();
        let mut carried: Vec<Address> = Vec::new();
        self.settle();
        let outer = self.counters[generated.counter].replace(first);
        for address in uses.iter().filter(|it| !it.is_write).filter_map(|it| it.address.as_ref()) {
            let is_handed_on = address.moves_with(generated.counter)
                && written.contains(&&address.ahead(generated.counter, 1));
            if is_handed_on && !carried.contains(address) {
                let value = self.load(address);
                self.registers.insert(Register::Carried(address.clone()), value);
                carried.push(address.clone());
            }
        }
        self.counters[generated.counter] = outer;
        self.forms.clear();
        carried
    }

    pub(super) fn receive_carried(&mut self, carried: &[Address]) {
        for address in carried {
            let value = self.registers[&Register::Carried(address.clone())];
            self.cache.push(Cached { address: address.clone(), value, is_dirty: false });
        }
    }

    pub(super) fn pass_on_carried(&mut self, carried: &[Address], counter: usize) {
        for address in carried {
            let value = self.read_cell(&address.ahead(counter, 1));
            self.registers.insert(Register::Carried(address.clone()), value);
        }
    }
}
