//! Expressions. Operands are evaluated from left to right.

use loupec_ir::{Edge, Flags, Opcode, Terminator, Type, Value};

use super::{Lowering, edge};
use crate::typed::{Expression, ExpressionKind as Kind, Place};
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
                let access = self.access(place);
                self.at(span);
                self.builder.load(ty.ir(), &access)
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
                let (access, value) = (self.access(place), self.value(value));
                self.at(place.span);
                self.builder.store(value, &access);
                value
            }
            Kind::Update { place, opcode, operand, yields_old_value } => {
                let [old, new] = self.update(expression, place, *opcode, operand);
                if *yields_old_value { old } else { new }
            }
            Kind::Call { callee, arguments, is_ignored } => {
                self.call(*callee, arguments, *is_ignored, span)
            }
            Kind::Size(place) => self.size_of_place(place, span),
            Kind::SizeOfType(element, extents) => {
                let extents = self.extents(extents, &format!("{element}[]"));
                self.size(*element, &extents, span)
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
                let element = self.program.variables[places[0].variable].element.ir();
                let accesses = places.each_ref().map(|place| self.access(place));
                self.at(span);
                let values = accesses.each_ref().map(|access| self.builder.load(element, access));
                self.builder.store(values[1], &accesses[0]);
                self.builder.store(values[0], &accesses[1]);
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
            Kind::Scan(format, targets) => self.scan(format, targets, span),
            Kind::Get => {
                self.at(span);
                self.get(ty)
            }
            Kind::GetArray(array) => self.get_array(array, span),
            Kind::PutArray(length, array) => {
                self.put_array(length, array, span);
                return None;
            }
        })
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
        let (access, right) = (self.access(place), self.value(operand));
        self.at(place.span);
        let old = self.builder.load(whole.ty.ir(), &access);
        self.at(whole.span);
        let left = self.convert(old, whole.ty, operand.ty);
        let result = self.instruction(opcode, operand.ty, &[left, right]);
        let new = self.convert(result, operand.ty, whole.ty);
        self.at(place.span);
        self.builder.store(new, &access);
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
                let zero = self.zero(from);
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
