//! Variables and arrays: their memory, their elements and their bounds.

use loupec_ir::{Flags, Opcode, Operands, Type, Value};

use super::Lowering;
use crate::span::Span;
use crate::typed::{Address, Expression, Extent, Place, Storage, VariableIndex};
use crate::types::Primitive;

/// How a function sees a variable.
#[derive(Clone)]
pub(super) struct View {
    pub base: Value,
    /// The whole array that it lies in, as a range of elements counted from `base`.
    pub whole: [Value; 2],
    /// The range of the first subscript.
    pub rows: [Value; 2],
    /// The extents after the first.
    pub inner: Vec<Value>,
}

impl View {
    /// The operands that name the element with these indices.
    fn operands(&self, indices: &[Value]) -> Operands {
        let inner =
            indices.iter().skip(1).zip(&self.inner).flat_map(|(&index, &extent)| [index, extent]);
        [self.base].into_iter().chain(indices.first().copied()).chain(inner).collect()
    }
}

/// Declaring.
impl Lowering<'_> {
    pub(super) fn declare(
        &mut self,
        index: VariableIndex,
        initial: &[(u64, Expression)],
        reads_itself: bool,
    ) {
        let variable = &self.program.variables[index];
        let Some(extents) = variable.fixed_extents() else { return self.allocate(index) };
        let view = self.add_slot(index);
        self.at(variable.span);
        let count: u64 = extents.iter().product();
        let is_cleared = reads_itself || (initial.len() as u64) < count;
        if is_cleared && extents.is_empty() {
            let zero = self.zero(variable.element);
            self.builder.store(zero, &[view.base]);
        } else if is_cleared {
            self.builder
                .effect(Opcode::Zero(variable.element.scalar()), &[view.base, view.whole[1]]);
        }
        for (position, value) in initial {
            let value = self.value(value);
            let strides =
                (1..=extents.len()).map(|dimension| extents[dimension..].iter().product::<u64>());
            let indices: Vec<_> = strides
                .zip(&extents)
                .map(|(stride, extent)| self.index(position / stride % extent))
                .collect();
            self.at(variable.span);
            self.builder.store(value, &view.operands(&indices));
        }
    }

    /// Gives a local of fixed size its memory.
    pub(super) fn add_slot(&mut self, index: VariableIndex) -> View {
        let variable = &self.program.variables[index];
        let count = variable.extents.iter().filter_map(Extent::fixed).product();
        let slot = self.builder.function.add_slot(variable.name, variable.element.scalar(), count);
        self.builder.function[slot].location = self.lines.location(variable.span);
        self.bind_fixed(index, slot)
    }

    pub(super) fn bind_fixed(&mut self, index: VariableIndex, base: Value) -> View {
        let extents = self.program.variables[index].fixed_extents().unwrap_or_default();
        let [zero, count, rows] =
            [0, extents.iter().product(), extents.first().copied().unwrap_or(1)]
                .map(|number| self.index(number));
        let inner = extents.iter().skip(1).map(|&extent| self.index(extent)).collect();
        let view = View { base, whole: [zero, count], rows: [zero, rows], inner };
        self.views.insert(index, view.clone());
        view
    }

    /// Declares a local array that has a run-time extent.
    fn allocate(&mut self, index: VariableIndex) {
        let variable = &self.program.variables[index];
        let extents = self.extents(&variable.extents, variable.name);
        self.at(variable.span);
        let count = extents[1..]
            .iter()
            .fold(extents[0], |count, &extent| self.saturating_product(count, extent));
        let base = self.builder.instruction(
            Opcode::Allocate(variable.element.scalar()),
            Type::POINTER,
            &[count],
        );
        self.builder.function.rename(base, variable.name);
        self.allocations.push(base);
        let zero = self.index(0);
        self.views.insert(
            index,
            View {
                base,
                whole: [zero, count],
                rows: [zero, extents[0]],
                inner: extents[1..].to_vec(),
            },
        );
    }

    /// A product that wrapped would make a small array with large extents. `allocate` refuses this one.
    fn saturating_product(&mut self, left: Value, right: Value) -> Value {
        let (zero, greatest) = (self.index(0), self.index(u64::MAX));
        let lower = self.builder.binary(Opcode::Multiply, left, right);
        let upper = self.builder.binary(Opcode::UnsignedMultiplyHigh, left, right);
        let fits = self.builder.compare(Opcode::Equal, upper, zero);
        self.builder.select(fits, lower, greatest)
    }

    /// Evaluates and checks the extents of the array `name`.
    pub(super) fn extents(&mut self, extents: &[Extent], name: &str) -> Vec<Value> {
        let evaluated = extents.iter().filter_map(|extent| match extent {
            Extent::Open => None,
            Extent::Fixed(size) => Some(self.index(*size)),
            Extent::Computed(size) => {
                let operands = [self.value(size), self.text(name.as_bytes())];
                self.at(size.span);
                if self.has_checks {
                    self.builder.effect(Opcode::CheckExtent, &operands);
                }
                Some(operands[0])
            }
        });
        evaluated.collect()
    }
}

/// Using.
impl Lowering<'_> {
    fn view(&mut self, index: VariableIndex) -> &View {
        if !self.views.contains_key(&index) {
            let base = self.builder.function.global(self.globals[&index]);
            self.bind_fixed(index, base);
        }
        &self.views[&index]
    }

    /// Evaluates and checks the subscripts of an element, and returns the operands that name it.
    pub(super) fn access(&mut self, place: &Place) -> Operands {
        let indices = self.indices(place, |_| Opcode::CheckBounds);
        self.operands(place, &indices)
    }

    /// The operands that name an element whose subscripts have the values `indices`.
    pub(super) fn operands(&mut self, place: &Place, indices: &[Value]) -> Operands {
        // `*p` has no subscript, so that once `p` is known to be `&x`, it is a plain use of `x`.
        let is_dereference = matches!(&place.subscripts[..], [only] if only.index.is_none());
        let is_parameter =
            self.program.variables[place.variable].storage == Storage::ArrayParameter;
        self.view(place.variable).operands(if is_dereference && is_parameter {
            &[]
        } else {
            indices
        })
    }

    /// Evaluates the subscripts, each followed by the check that `check_for` gives its dimension.
    pub(super) fn indices(
        &mut self,
        place: &Place,
        check_for: impl Fn(usize) -> Opcode,
    ) -> Vec<Value> {
        let indices = place.subscripts.iter().enumerate().map(|(dimension, subscript)| {
            let index = match &subscript.index {
                Some(index) => self.value(index),
                None => self.index(0),
            };
            self.check_subscript(check_for(dimension), place, dimension, index);
            index
        });
        indices.collect()
    }

    pub(super) fn check_subscript(
        &mut self,
        check: Opcode,
        place: &Place,
        dimension: usize,
        index: Value,
    ) {
        let (subscript, zero) = (&place.subscripts[dimension], self.index(0));
        let view = self.view(place.variable);
        let range = if dimension == 0 { view.rows } else { [zero, view.inner[dimension - 1]] };
        let mut flags = Flags::default();
        flags.unsigned =
            subscript.index.as_ref().is_some_and(|index| index.ty == Primitive::UnsignedLong);
        self.at(subscript.span);
        self.check_range(check, flags, index, range, place.variable);
    }

    /// Checks an index, unless it is a literal within a fixed range.
    pub(super) fn check_range(
        &mut self,
        check: Opcode,
        flags: Flags,
        index: Value,
        [low, high]: [Value; 2],
        array: VariableIndex,
    ) {
        let known = [index, low, high].map(|value| self.builder.function.as_integer(value));
        let is_within =
            matches!(known, [Some(index), Some(low), Some(high)] if (low..high).contains(&index));
        if self.has_checks && !is_within {
            let name = self.text(self.program.variables[array].name.as_bytes());
            self.builder.flagged(check, flags, Type::VOID, &[index, low, high, name]);
        }
    }

    /// The address of one element, for a reference.
    pub(super) fn pointer_to(&mut self, place: &Place) -> Value {
        let element = self.program.variables[place.variable].element.scalar();
        match self.access(place)[..] {
            [base] => base,
            ref operands => {
                self.builder.instruction(Opcode::Element(element), Type::POINTER, operands)
            }
        }
    }

    /// The three values of an array argument: a pointer, and the whole array's range from there.
    pub(super) fn array_argument(&mut self, address: &Address) -> [Value; 3] {
        let (place, view) = (&address.place, self.view(address.place.variable).clone());
        let mut indices = self.indices(place, |dimension| {
            let may_be_past_end = address.is_taken && dimension + 1 == place.subscripts.len();
            if may_be_past_end { Opcode::CheckAddress } else { Opcode::CheckBounds }
        });
        let zero = self.index(0);
        if indices.iter().all(|&index| index == zero) {
            return [view.base, view.whole[0], view.whole[1]];
        }
        indices.resize(view.inner.len() + 1, zero);
        let element = Opcode::Element(self.program.variables[place.variable].element.scalar());
        let pointer = self.builder.instruction(element, Type::POINTER, &view.operands(&indices));
        let offset =
            indices[1..].iter().zip(&view.inner).fold(indices[0], |offset, (&index, &extent)| {
                let scaled = self.builder.binary(Opcode::Multiply, offset, extent);
                if index == zero { scaled } else { self.builder.binary(Opcode::Add, scaled, index) }
            });
        let [low, high] = view.whole.map(|end| self.builder.binary(Opcode::Subtract, end, offset));
        [pointer, low, high]
    }

    /// The `sizeof` of an array with run-time extents, or of one of its rows. The subscripts are
    /// evaluated but not checked, since every row has that size and none is touched.
    pub(super) fn size_of_place(&mut self, place: &Place, span: Span) -> Value {
        for index in place.subscripts.iter().flat_map(|subscript| &subscript.index) {
            self.value(index);
        }
        let view = self.view(place.variable);
        let extents = [&view.rows[1..], &view.inner].concat();
        let element = self.program.variables[place.variable].element;
        self.size(element, &extents[place.subscripts.len()..], span)
    }

    pub(super) fn size(&mut self, element: Primitive, extents: &[Value], span: Span) -> Value {
        let bytes = self.index(element.bytes());
        self.at(span);
        extents
            .iter()
            .fold(bytes, |size, &extent| self.builder.binary(Opcode::Multiply, extent, size))
    }
}
