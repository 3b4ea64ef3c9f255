//! Pointers, as the scalars that they consist of.
//!
//! A pointer is a *base* that stays the same, an *offset* from there, and the bounds of that offset.
//! So `p++` is integer arithmetic, `*p` is `base[offset]` behind an ordinary bounds check, and the
//! passes see a walk through an array as the subscripts that it amounts to.

use loupec_ir::{Definition, Flags, Opcode, Scalar, Type as IrType, Value};
use smallvec::smallvec;

use super::heap::Lock;
use super::places::{Bases, Cell, Leniency, Values};
use super::variables::Home;
use super::{Lowering, edge};
use crate::typed::{Expression, Pointer, PointerKind as Kind};
use crate::types::{Leaf, Type};

/// The value of a pointer.
#[derive(Clone)]
pub(super) struct View {
    pub bases: Bases,
    /// In rows, if it points to rows.
    pub offset: Value,
    /// The range of the offset. It is empty for `NULL`, and for a pointer that dangles.
    pub rows: [Value; 2],
    /// The extents of a row.
    pub inner: Values,
    /// The same range in elements, if that is at hand. It may end in a part of a row.
    pub whole: Option<[Value; 2]>,
    /// The operands of an access that the offset was made from, if it was.
    pub subscripts: Values,
    /// Whether the offset is known to lie in its range, or just past it.
    pub is_within: bool,
    pub lock: Option<Lock>,
}

impl View {
    /// The pointer to the start of `bases`.
    pub fn new(bases: Bases, zero: Value, rows: [Value; 2], inner: Values) -> Self {
        Self {
            bases,
            offset: zero,
            rows,
            inner,
            whole: None,
            subscripts: Values::new(),
            is_within: true,
            lock: None,
        }
    }

    fn moved_to(self, offset: Value) -> Self {
        Self { offset, subscripts: Values::new(), is_within: false, ..self }
    }
}

impl Lowering<'_> {
    pub(super) fn pointer(&mut self, pointer: &Pointer) -> View {
        let Pointer { kind, target, span, .. } = pointer;
        match kind {
            Kind::Null => {
                let (null, zero) = (self.zero(Scalar::Pointer), self.index(0));
                View::new(
                    smallvec![null; target.element.leaves().len()],
                    zero,
                    [zero; 2],
                    self.extents_of(target),
                )
            }
            Kind::Read(place)
                if let Some(Home::Unchanging(view)) =
                    place.as_variable().map(|it| self.home(it)) =>
            {
                view
            }
            Kind::Read(place) => {
                let cell = self.cell(place);
                self.at(*span);
                self.load_pointer(&cell, target)
            }
            Kind::Address(place) => {
                let cell = self.locate(place, Leniency::Last);
                self.address(cell)
            }
            Kind::Decay(place) => {
                let mut cell = self.cell(place);
                cell.subscript(self.index(0));
                self.address(cell)
            }
            Kind::Offset(start, distance) => {
                let (view, distance) = (self.pointer(start), self.value(distance));
                self.at(*span);
                let offset = self.arithmetic(Opcode::Add, view.offset, distance);
                view.moved_to(offset)
            }
            Kind::Reshape(original) => {
                let (inner, view) = (self.extents_of(target), self.pointer(original));
                self.reshaped(view, original, inner)
            }
            Kind::Assign(place, value) => {
                let (cell, view) = (self.cell(place), self.pointer(value));
                self.at(place.span);
                self.store_pointer(&cell, &view);
                view
            }
            Kind::Update { place, distance, yields_old_value } => {
                let (cell, distance) = (self.cell(place), self.value(distance));
                self.at(place.span);
                let old = self.load_pointer(&cell, target);
                self.at(*span);
                let offset = self.builder.binary(Opcode::Add, old.offset, distance);
                let access = self.operands(&cell, old.bases.len());
                self.at(place.span);
                self.builder.store(offset, &access);
                if *yields_old_value { old } else { old.moved_to(offset) }
            }
            Kind::Conditional(test, arms) => self.chosen_pointer(test, arms, target),
            Kind::After(first, then) => {
                self.expression(first);
                self.pointer(then)
            }
            Kind::Call(call) => {
                let (_, result) = self.call(call, *span);
                self.load_pointer(&result.expect("it returns a pointer"), target)
            }
            Kind::Allocate { factors, .. } => self.allocate_block(factors, target, *span),
        }
    }

    /// The pointer with these [leaves](crate::types::Element::leaves), and perhaps a lock and a key.
    fn assemble(&mut self, scalars: &[Value], target: &Type) -> View {
        let (bases, others) = scalars.split_at(target.element.leaves().len());
        let view =
            View::new(bases.into(), others[0], [others[1], others[2]], self.extents_of(target));
        let lock = others[3..].first_chunk().map(|&[address, key]| Lock {
            address,
            key,
            epoch: self.epoch,
        });
        View { is_within: false, lock, ..view }
    }

    /// The other way round, with a lock and a key.
    fn take_apart(&mut self, view: &View) -> Vec<Value> {
        self.require_alive(view.lock);
        [&view.bases[..], &[view.offset], &view.rows, &self.lock_and_key(view.lock)].concat()
    }

    pub(super) fn load_pointer(&mut self, cell: &Cell, target: &Type) -> View {
        let bases = target.element.leaves().len();
        let load = |number: usize| {
            let access = self.operands(cell, number);
            let is_address = number < bases || number == bases + 3;
            self.builder.load(if is_address { IrType::POINTER } else { IrType::I64 }, &access)
        };
        let scalars = Vec::from_iter((0..cell.bases.len()).map(load));
        self.assemble(&scalars, target)
    }

    pub(super) fn store_pointer(&mut self, cell: &Cell, view: &View) {
        for (number, scalar) in (0..cell.bases.len()).zip(self.take_apart(view)) {
            let access = self.operands(cell, number);
            self.builder.store(scalar, &access);
        }
    }

    fn chosen_pointer(
        &mut self,
        test: &Expression,
        arms: &[Box<Pointer>; 2],
        target: &Type,
    ) -> View {
        let inner = self.extents_of(target);
        let [then, otherwise, end] = self.new_blocks(["choice.true", "choice.false", "choice.end"]);
        self.branch(test, edge(then), edge(otherwise));
        let mut has_lock = false;
        let mut ends = [(then, &arms[0]), (otherwise, &arms[1])].map(|(block, arm)| {
            self.builder.block = block;
            let view = self.pointer(arm);
            has_lock |= view.lock.is_some();
            (self.take_apart(&view), self.builder.block)
        });
        for (scalars, block) in &mut ends {
            scalars.truncate(scalars.len() - if has_lock { 0 } else { 2 });
            self.builder.block = *block;
            self.builder.jump(end, scalars);
        }
        self.builder.block = end;
        let function = &mut *self.builder.function;
        let merged = ends[0]
            .0
            .iter()
            .map(|&scalar| function.add_parameter(end, function.type_of(scalar), None));
        let merged = Vec::from_iter(merged);
        View { inner, ..self.assemble(&merged, target) }
    }

    /// Requires that a pointer lies in its array or just past it, and does not dangle.
    pub(super) fn require_within(&mut self, view: &View, pointer: &Pointer) {
        self.require_alive(view.lock);
        if !view.is_within {
            let name = format!("*{}", self.program.name_of_pointer(pointer));
            self.check_index(Opcode::CheckAddress, view.offset, view.rows, (name, pointer.span));
        }
    }

    /// The range of a pointer's array, in elements from its bases.
    fn whole(&mut self, view: &View) -> [Value; 2] {
        view.whole.unwrap_or_else(|| view.rows.map(|end| self.product(end, &view.inner)))
    }

    /// The address of one leaf of the row that `subscripts` name.
    pub(super) fn start_of_row(
        &mut self,
        view: &View,
        subscripts: &[Value],
        (number, leaf): (usize, &Leaf),
    ) -> Value {
        let zero = self.index(0);
        if subscripts == [zero] {
            return view.bases[number];
        }
        let mut operands = [&[view.bases[number]], subscripts].concat();
        operands.extend(view.inner.iter().flat_map(|&extent| [zero, extent]));
        operands.extend(leaf.extents.iter().flat_map(|&extent| [zero, self.index(extent)]));
        self.builder.instruction(Opcode::Element(leaf.scalar), IrType::POINTER, &operands)
    }

    /// The addresses that a pointer stands for, and its array's range in elements from there.
    pub(super) fn rebased(&mut self, view: &View, pointer: &Pointer) -> (Bases, [Value; 2]) {
        self.require_within(view, pointer);
        let is_structured = !view.subscripts.is_empty() && view.offset != self.index(0);
        let subscripts = if is_structured { &view.subscripts[..] } else { &[view.offset] };
        let leaves = pointer.target.element.leaves();
        let bases = leaves
            .iter()
            .enumerate()
            .map(|leaf| self.start_of_row(view, subscripts, leaf))
            .collect();
        let distance = self.product(view.offset, &view.inner);
        (bases, self.whole(view).map(|end| self.arithmetic(Opcode::Subtract, end, distance)))
    }

    /// The pointer to the start of `bases`, whose array is cut into rows.
    pub(super) fn in_rows(&mut self, bases: Bases, whole: [Value; 2], inner: Values) -> View {
        // The first subscript reaches the rows that lie wholly inside the array. Dividing by one
        // extent at a time cannot overflow; an extent of zero fails its own bounds check.
        let (mut rows, mut flags, zero) = (whole, Flags::default(), self.index(0));
        flags.no_overflow = true;
        for &extent in &inner {
            let divisor = match self.builder.function.as_integer(extent) {
                Some(fixed) => self.builder.integer(IrType::I64, fixed.max(1)),
                None => self.builder.binary_with(Opcode::SignedMaximum, extent, 1),
            };
            rows = rows.map(|end| match end == zero {
                true => zero,
                false => {
                    self.builder.flagged(Opcode::SignedDivide, flags, IrType::I64, &[end, divisor])
                }
            });
        }
        View { whole: Some(whole), ..View::new(bases, zero, rows, inner) }
    }

    /// The value of `pointer`, with rows of other extents.
    pub(super) fn reshaped(&mut self, view: View, pointer: &Pointer, inner: Values) -> View {
        if view.inner == inner {
            return view;
        } else if !inner.is_empty() {
            let (bases, whole) = self.rebased(&view, pointer);
            return View { lock: view.lock, ..self.in_rows(bases, whole, inner) };
        }
        self.require_within(&view, pointer);
        let (offset, rows) = (self.product(view.offset, &view.inner), self.whole(&view));
        View { inner, rows, whole: None, is_within: true, ..view.moved_to(offset) }
    }

    pub(super) fn is_null(&mut self, view: &View) -> Value {
        if let Definition::Global(_) | Definition::Slot { .. } =
            self.builder.function[view.bases[0]].definition
        {
            return self.builder.boolean(false);
        }
        self.require_alive(view.lock);
        // A pointer that dangles has no base either, but its bounds differ.
        let (address, zero) = (
            self.builder.instruction(Opcode::Address, IrType::I64, &view.bases[..1]),
            self.index(0),
        );
        let [has_no_base, is_empty] =
            [address, view.rows[1]].map(|it| self.builder.compare(Opcode::Equal, it, zero));
        self.builder.binary(Opcode::And, has_no_base, is_empty)
    }

    /// The second pointer's offset as the first would count it, if both were in one array.
    pub(super) fn aligned_offset(&mut self, [first, second]: &[View; 2]) -> Value {
        let shift = self.arithmetic(Opcode::Subtract, first.rows[0], second.rows[0]);
        self.arithmetic(Opcode::Add, second.offset, shift)
    }

    /// Two pointers are equal if they have one position in one array. So the end of one array is
    /// never the start of the next, wherever they lie.
    pub(super) fn coincide(&mut self, views: &[View; 2], target: &Type) -> Value {
        let leaves = target.element.leaves();
        let [first, second] = views.each_ref().map(|view| {
            self.require_alive(view.lock);
            let start = self.start_of_row(view, &view.rows[..1], (0, &leaves[0]));
            self.builder.instruction(Opcode::Address, IrType::I64, &[start])
        });
        // In this form, a loop that tests `p != end` has a bound that stays the same.
        let share_array = self.builder.compare(Opcode::Equal, first, second);
        let (offset, nowhere) = (self.aligned_offset(views), self.index(1 << 63));
        let bound = self.builder.select(share_array, offset, nowhere);
        self.builder.compare(Opcode::Equal, views[0].offset, bound)
    }
}
