//! Expressions. Operands are evaluated from left to right.

use loupec_ir::{Edge, Flags, Opcode, Terminator, Type, Value};

use super::{Lowering, edge};
use crate::span::Span;
use crate::typed::{Expression, ExpressionKind as Kind, Operand, Place};
use crate::types::{Conversion, Primitive};

impl Lowering<'_> {
    pub(super) fn value(&mut self, expression: &Expression) -> Value {
        self.expression(expression).expect("the checker allows no `void` here")
    }

    /// Emits the code for an expression, and returns its value if it has one.
    pub(super) fn expression(&mut self, expression: &Expression) -> Option<Value> {
        let Expression { ty, span, .. } = *expression;
        Some(match &expression.kind {
            Kind::Constant(constant) => self.builder.function.constant(*constant),
            Kind::Text(bytes) => self.text(bytes),
            Kind::Read(place) => {
                let cell = self.cell(place);
                self.at(span);
                self.load(&cell, ty, place.ty.is_volatile)
            }
            Kind::Convert(operand) => {
                let value = self.expression(operand).filter(|_| ty != Primitive::Void)?;
                self.at(span);
                self.convert(value, operand.ty, ty)
            }
            Kind::Instruction(opcode, operands) => {
                let operands: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                self.at(span);
                self.instruction(*opcode, ty, &operands)
            }
            Kind::And(both) | Kind::Or(both) => {
                self.logical(both, matches!(expression.kind, Kind::Or(_)))
            }
            Kind::Conditional(parts) => self.conditional(parts, ty)?,
            Kind::Comma(both) => {
                self.expression(&both[0]);
                self.expression(&both[1])?
            }
            Kind::Assign(place, value) => {
                let (cell, value) = (self.cell(place), self.value(value));
                self.at(place.span);
                self.store(&cell, value, place.ty.is_volatile);
                value
            }
            Kind::Update { place, opcode, operand, yields_old_value } => {
                let [old, new] = self.update(expression, place, *opcode, operand);
                if *yields_old_value { old } else { new }
            }
            Kind::Call(call) => self.call(call, span).0,
            Kind::Size(measured) => {
                let (extents, bytes) =
                    (self.extents_of(measured), self.index(measured.element.bytes()?));
                self.at(span);
                let times = |size, &extent| self.builder.binary(Opcode::Multiply, extent, size);
                extents.iter().fold(bytes, times)
            }
            Kind::Extreme(beats, operands) => {
                let values: Vec<_> = operands.iter().map(|operand| self.value(operand)).collect();
                self.at(span);
                values.into_iter().reduce(|best, value| {
                    let is_better = self.builder.compare(*beats, value, best);
                    self.builder.select(is_better, value, best)
                })?
            }
            Kind::Swap(places) => {
                self.swap(places, span);
                return None;
            }
            Kind::IsNan(operand) => {
                let value = self.value(operand);
                self.at(span);
                self.builder.compare(Opcode::FloatNotEqual, value, value)
            }
            Kind::IsInfinite(operand) => {
                let value = self.value(operand);
                self.at(span);
                self.sign_of_infinity(value, operand.ty)
            }
            Kind::Formatted(opcode, operands) => self.formatted(*opcode, operands, span),
            Kind::Get => {
                self.at(span);
                self.get(ty)
            }
            Kind::GetArray(array) => self.get_array(array, span),
            Kind::PutArray(length, array) => {
                self.put_array(length, array, span);
                return None;
            }
            _ => return self.pointer_expression(expression),
        })
    }

    /// The expressions that work on pointers, structs and statements.
    fn pointer_expression(&mut self, Expression { kind, ty, span }: &Expression) -> Option<Value> {
        match kind {
            Kind::IsNull(pointer) => {
                let view = self.pointer(pointer);
                self.at(*span);
                return Some(self.is_null(&view));
            }
            Kind::Coincide(pointers) => {
                let views = pointers.each_ref().map(|pointer| self.pointer(pointer));
                self.at(*span);
                return Some(self.coincide(&views, &pointers[0].target));
            }
            Kind::Positions(opcode, pointers) => {
                let views = pointers.each_ref().map(|pointer| self.pointer(pointer));
                self.at(*span);
                let operands = [views[0].offset, self.aligned_offset(&views)];
                return Some(self.builder.instruction(*opcode, ty.ir(), &operands));
            }
            Kind::Room(pointer) => {
                let view = self.pointer(pointer);
                self.require_within(&view, pointer);
                return Some(self.arithmetic(Opcode::Subtract, view.rows[1], view.offset));
            }
            Kind::Free(pointer, number) => self.free(pointer, *number, *span),
            Kind::Discard(operand) => match &**operand {
                Operand::Scalar(value) => _ = self.expression(value),
                Operand::Pointer(pointer) => _ = self.pointer(pointer),
                Operand::Place(place) => _ = self.cell(place),
            },
            Kind::Run(statement) => self.statement(statement),
            _ => unreachable!("`expression` has the others"),
        }
        None
    }

    fn swap(&mut self, places: &[Box<Place>; 2], span: Span) {
        let cells = places.each_ref().map(|place| self.cell(place));
        self.at(span);
        let ty = places[0].ty.primitive().expect("the checker has seen numbers");
        let values = [0, 1].map(|side| self.load(&cells[side], ty, places[side].ty.is_volatile));
        (0..2).for_each(|side| {
            self.store(&cells[side], values[1 - side], places[side].ty.is_volatile)
        });
    }

    /// Ends the block by testing `condition`. `&&`, `||` and `!` become edges, not values.
    pub(super) fn branch(&mut self, condition: &Expression, if_true: Edge, if_false: Edge) {
        match &condition.kind {
            Kind::And(both) => {
                let [right] = self.new_blocks(["and.right"]);
                self.branch(&both[0], edge(right), if_false.clone());
                self.builder.block = right;
                self.branch(&both[1], if_true, if_false);
            }
            Kind::Or(both) => {
                let [right] = self.new_blocks(["or.right"]);
                self.branch(&both[0], if_true.clone(), edge(right));
                self.builder.block = right;
                self.branch(&both[1], if_true, if_false);
            }
            Kind::Instruction(Opcode::Not, operand) => self.branch(&operand[0], if_false, if_true),
            _ => {
                let value = self.value(condition);
                self.at(condition.span);
                self.builder.branch(value, if_true, if_false);
            }
        }
    }

    /// The value of `&&` or `||`, which is `shortcut` if the left operand is.
    fn logical(&mut self, [left, right]: &[Expression; 2], shortcut: bool) -> Value {
        let [undecided, end] = self.new_blocks(if shortcut {
            ["or.right", "or.end"]
        } else {
            ["and.right", "and.end"]
        });
        let decided = Edge::new(end, &[self.builder.boolean(shortcut)]);
        match shortcut {
            true => self.branch(left, decided, edge(undecided)),
            false => self.branch(left, edge(undecided), decided),
        }
        self.builder.block = undecided;
        let value = self.value(right);
        self.builder.jump(end, &[value]);
        self.builder.block = end;
        self.builder.function.add_parameter(end, Type::BOOL, None)
    }

    fn conditional(
        &mut self,
        [condition, first, second]: &[Expression; 3],
        ty: Primitive,
    ) -> Option<Value> {
        let [then, otherwise, end] = self.new_blocks(["choice.true", "choice.false", "choice.end"]);
        self.branch(condition, edge(then), edge(otherwise));
        for (block, branch) in [(then, first), (otherwise, second)] {
            self.builder.block = block;
            let value = self.expression(branch).filter(|_| ty != Primitive::Void);
            self.builder.jump(end, value.as_slice());
        }
        self.builder.block = end;
        (ty != Primitive::Void).then(|| self.builder.function.add_parameter(end, ty.ir(), None))
    }

    /// Returns the values before and after. The target is read only once the operand is known.
    fn update(
        &mut self,
        whole: &Expression,
        place: &Place,
        opcode: Opcode,
        operand: &Expression,
    ) -> [Value; 2] {
        let (cell, right) = (self.cell(place), self.value(operand));
        self.at(place.span);
        let old = self.load(&cell, whole.ty, place.ty.is_volatile);
        self.at(whole.span);
        let left = self.convert(old, whole.ty, operand.ty);
        let result = self.instruction(opcode, operand.ty, &[left, right]);
        let new = self.convert(result, operand.ty, whole.ty);
        self.at(place.span);
        self.store(&cell, new, place.ty.is_volatile);
        [old, new]
    }

    /// Emits an instruction, with its check and its floating-point liberties.
    fn instruction(&mut self, opcode: Opcode, ty: Primitive, operands: &[Value]) -> Value {
        use Opcode::*;
        let mut flags = Flags::default();
        if opcode.is_division()
            && self.has_checks
            && self.builder.function.as_integer(operands[1]).is_none_or(|divisor| divisor == 0)
        {
            let mut shown = flags;
            shown.unsigned = ty.is_unsigned();
            self.builder.flagged(CheckDivisor, shown, Type::VOID, &[operands[1], operands[0]]);
        }
        let is_sum_or_product = matches!(opcode, FloatAdd | FloatSubtract | FloatMultiply);
        flags.reassociate = self.liberties.reassociate
            && (is_sum_or_product || matches!(opcode, FloatMinimum | FloatMaximum));
        flags.contract = self.liberties.contract && is_sum_or_product;
        flags.reciprocal = self.liberties.reciprocal && opcode == FloatDivide;
        let result = self.builder.flagged(opcode, flags, ty.ir(), operands);
        if opcode == Exit {
            self.leave(Terminator::Unreachable);
        }
        result
    }

    pub(super) fn convert(&mut self, value: Value, from: Primitive, to: Primitive) -> Value {
        match from.conversion(to) {
            Conversion::Nothing => value,
            Conversion::By(opcode) => self.builder.instruction(opcode, to.ir(), &[value]),
            Conversion::AgainstZero(comparison) => {
                let zero = self.zero(from.scalar());
                self.builder.compare(comparison, value, zero)
            }
            Conversion::ByWayOfInt => {
                let integer = self.convert(value, from, Primitive::Int);
                self.convert(integer, Primitive::Int, to)
            }
        }
    }

    /// `isinf` as gcc has it: 1, -1, or 0 for what is not infinite.
    fn sign_of_infinity(&mut self, value: Value, ty: Primitive) -> Value {
        let [above, below] = [f64::INFINITY, f64::NEG_INFINITY].map(|infinity| {
            let infinity = self.builder.float(ty.ir(), infinity);
            let is_equal = self.builder.compare(Opcode::FloatEqual, value, infinity);
            self.convert(is_equal, Primitive::Bool, Primitive::Int)
        });
        self.builder.binary(Opcode::Subtract, above, below)
    }
}
