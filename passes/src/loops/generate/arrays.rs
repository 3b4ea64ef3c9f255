//! Where the arrays lie, and loads and stores of their cells.
//!
//! Through a straight run of code, a cell is loaded and stored only once, as long as no other access
//! may be to the same cell.

use cranelift_entity::PrimaryMap;
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Operands, Type, Value};

use super::builder::NestBuilder;
use super::enclosing::{Enclosing, shifted};
use super::interleaving::InterleavedGroup;
use crate::loops::math::{Affine, CounterId};
use crate::loops::model::{Array, ArrayId, Memory};

/// A cell in terms of the generated counters. In a vector loop, it is that of the first lane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Address {
    pub(super) array: ArrayId,
    pub(super) subscripts: Vec<Affine>,
}

impl Address {
    pub(super) fn moves_with(&self, counter: CounterId) -> bool {
        self.subscripts.iter().any(|subscript| subscript.mentions(counter))
    }

    pub(super) fn ahead(&self, counter: CounterId, offset: i64) -> Self {
        let subscripts =
            self.subscripts.iter().map(|form| shifted(form.clone(), &[(counter, offset)]));
        Self { array: self.array, subscripts: subscripts.collect() }
    }

    /// Whether two cells may be one, in any lanes.
    pub(super) fn may_meet(&self, other: &Self, enclosing: &Enclosing) -> bool {
        let reach = |form: &Affine| {
            enclosing
                .vector()
                .map_or(0, |strip| form.coefficient(strip.level.counter) * (strip.width - 1))
        };
        let are_apart = |(a, b): (&Affine, &Affine)| {
            let overlap = [reach(b).min(0) - reach(a).max(0), reach(b).max(0) - reach(a).min(0)];
            // `a[2 * i]` and `a[2 * i + 1]` take turns.
            let stride = enclosing.vector().map_or(0, |strip| a.coefficient(strip.level.counter));
            a.offset_from(b).is_some_and(|gap| stride != 0 && gap % stride != 0)
                || enclosing.lies_outside(a.clone() - b.clone(), overlap)
        };
        self.array == other.array && !self.subscripts.iter().zip(&other.subscripts).any(are_apart)
    }

    fn lanes(&self, enclosing: &Enclosing) -> u8 {
        enclosing.lanes(|level| self.moves_with(level.counter))
    }
}

pub(super) struct Layout {
    pub(super) array: Array,
    base: Value,
    inner_extents: Vec<Value>,
    /// The first subscript of each dimension, where that is not zero.
    origins: Vec<Value>,
}

/// A cell that this straight run of code has read or written.
struct Cached {
    address: Address,
    value: Value,
    /// Whether memory has yet to get the value.
    is_dirty: bool,
}

#[derive(Default)]
pub(super) struct Arrays {
    pub(super) layouts: PrimaryMap<ArrayId, Layout>,
    cache: Vec<Cached>,
    /// The cells that every iteration of the present loop touches.
    pub(super) neighbours: Vec<Address>,
    /// The arrays that other tasks may be writing.
    pub(super) shared: Vec<ArrayId>,
}

impl Arrays {
    /// Lays out the next array, allocating it if it is a temporary, and returns its base.
    pub(super) fn add(&mut self, builder: &mut NestBuilder, array: &Array) -> Value {
        let (base, inner_extents, origins) = match &array.memory {
            Memory::Given { base, inner_extents } => {
                let inner_extents =
                    inner_extents.iter().map(|extent| builder.form(extent)).collect();
                (builder.invariant(*base), inner_extents, Vec::new())
            }
            Memory::Temporary { ranges } => {
                let ranges: Vec<_> = ranges.iter().map(|range| builder.bounds(range)).collect();
                let extents: Vec<_> = ranges.iter().map(|&range| builder.length(range)).collect();
                let count = builder.reduce(Multiply, extents.clone()).expect("it has a dimension");
                let base = builder.instruction(Allocate(array.element), Type::POINTER, &[count]);
                builder.function.rename(base, &array.name);
                (base, extents[1..].to_vec(), ranges.iter().map(|&[first, _]| first).collect())
            }
        };
        self.layouts.push(Layout { array: array.clone(), base, inner_extents, origins });
        base
    }

    /// The address in bytes at which a row starts.
    pub(super) fn start_of_row(
        &self,
        builder: &mut NestBuilder,
        array: ArrayId,
        row: Value,
    ) -> Value {
        let layout = &self.layouts[array];
        let elements =
            layout.inner_extents.iter().fold(row, |x, &y| builder.binary(Multiply, x, y));
        let bytes = builder.binary_with(Multiply, elements, layout.array.element.bytes().into());
        let base = builder.instruction(Opcode::Address, Type::I64, &[layout.base]);
        builder.binary(Add, base, bytes)
    }

    pub(super) fn cached(&self, address: &Address) -> Option<Value> {
        self.cache.iter().find(|cached| cached.address == *address).map(|cached| cached.value)
    }

    /// Notes that memory has `value` at `address`.
    pub(super) fn remember(&mut self, address: Address, value: Value) -> Value {
        self.cache.push(Cached { address, value, is_dirty: false });
        value
    }

    pub(super) fn read(
        &mut self,
        builder: &mut NestBuilder,
        at: &Enclosing,
        address: Address,
    ) -> Value {
        self.flush(builder, at, |other| address.may_meet(other, at));
        let value = self.load(builder, at, &address);
        self.remember(address, value)
    }

    pub(super) fn write(
        &mut self,
        builder: &mut NestBuilder,
        at: &Enclosing,
        address: Address,
        value: Value,
    ) {
        self.cache.retain(|cached| cached.address != address);
        self.forget(builder, at, |other| address.may_meet(other, at));
        let value = builder.with_lanes(value, address.lanes(at));
        self.cache.push(Cached { address, value, is_dirty: true });
    }

    /// Stores the waiting values of the cells that `test` accepts.
    pub(super) fn flush(
        &mut self,
        builder: &mut NestBuilder,
        at: &Enclosing,
        test: impl Fn(&Address) -> bool,
    ) {
        while let Some(cached) = self.cache.iter().find(|it| it.is_dirty && test(&it.address)) {
            let waiting = self.cache.iter().filter(|other| other.is_dirty);
            let group = self.group(at, &cached.address, waiting.map(|other| &other.address));
            let stored = match group.filter(InterleavedGroup::is_whole) {
                Some(group) => {
                    let value = |member| self.cached(member).expect("it is waiting");
                    self.store_group(builder, &group, &Vec::from_iter(group.cells().map(value)));
                    group.cells().cloned().collect()
                }
                None => {
                    self.store(builder, at, &cached.address, cached.value);
                    vec![cached.address.clone()]
                }
            };
            self.cache.iter_mut().for_each(|it| it.is_dirty &= !stored.contains(&it.address));
        }
    }

    /// Stores and drops the cells that `test` accepts.
    pub(super) fn forget(
        &mut self,
        builder: &mut NestBuilder,
        at: &Enclosing,
        test: impl Fn(&Address) -> bool,
    ) {
        self.flush(builder, at, &test);
        self.cache.retain(|cached| !test(&cached.address));
    }

    /// Loads past the cache.
    pub(super) fn load(
        &self,
        builder: &mut NestBuilder,
        at: &Enclosing,
        address: &Address,
    ) -> Value {
        let ty = Type::of(self.layouts[address.array].array.element).with_lanes(address.lanes(at));
        if let Some(value) = self.load_from_group(builder, at, address, ty) {
            return value;
        }
        let (accesses, is_backward) = self.lane_accesses(builder, at, address);
        if let [access] = &accesses[..] {
            let value = builder.load(ty, access);
            return if is_backward { builder.unary(Reverse, value) } else { value };
        }
        let lanes = accesses.iter().map(|access| builder.load(ty.with_lanes(1), access));
        let lanes: Vec<_> = lanes.collect();
        builder.instruction(Pack, ty, &lanes)
    }

    /// Stores past the cache.
    pub(super) fn store(
        &self,
        builder: &mut NestBuilder,
        at: &Enclosing,
        address: &Address,
        value: Value,
    ) {
        let (accesses, is_backward) = self.lane_accesses(builder, at, address);
        for (lane, access) in (0..).zip(&accesses) {
            let part = match accesses.len() {
                1 if is_backward => builder.unary(Reverse, value),
                1 => value,
                _ => builder.lane(value, lane),
            };
            builder.store(part, access);
        }
    }

    /// The accesses that make up the cell's lanes: one, which may be backward, if they are neighbours.
    fn lane_accesses(
        &self,
        builder: &mut NestBuilder,
        at: &Enclosing,
        address: &Address,
    ) -> (Vec<Operands>, bool) {
        let stride =
            |form: &Affine| at.vector().map_or(0, |strip| form.coefficient(strip.level.counter));
        let (strides, lanes) =
            (Vec::from_iter(address.subscripts.iter().map(stride)), address.lanes(at));
        let (wanted, is_backward) = match &strides[..] {
            [outer @ .., _] if outer.iter().any(|&stride| stride != 0) => (0..lanes, false),
            [.., 1] => (0..1, false),
            [.., -1] => (lanes - 1..lanes, true),
            _ => (0..lanes, false),
        };
        let access = |lane: u8| {
            let in_lane =
                |form: &Affine| builder.form(&(form.clone() + stride(form) * i64::from(lane)));
            let subscripts: Vec<_> = address.subscripts.iter().map(in_lane).collect();
            self.access(builder, address.array, &subscripts)
        };
        (wanted.map(access).collect(), is_backward)
    }

    /// The operands of an access with these subscripts.
    pub(super) fn access(
        &self,
        builder: &mut NestBuilder,
        array: ArrayId,
        subscripts: &[Value],
    ) -> Operands {
        let Layout { base, inner_extents, origins, .. } = &self.layouts[array];
        let mut operands = Operands::from_slice(&[*base]);
        for (dimension, &subscript) in subscripts.iter().enumerate() {
            let origin = origins.get(dimension);
            operands.push(
                origin.map_or(subscript, |&origin| builder.binary(Subtract, subscript, origin)),
            );
            operands.extend(dimension.checked_sub(1).map(|inner| inner_extents[inner]));
        }
        operands
    }
}
