//! Run-time checks. Each is a comparison and a branch, not taken, to a cold block that never
//! returns, so that no register has to survive the call that reports the failure.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, TrapCode, types};
use loupec_ir::{Definition, Location, Opcode, Value};

use super::Translator;
use super::memory::FLAGS;
use crate::jit::helpers::Helper;
use crate::jit::host::STACK_MASK;
use crate::jit::symbol::Symbol;

impl Translator<'_> {
    pub(super) fn check(&mut self, value: Value, opcode: Opcode, operands: &[Value]) {
        let has_failed = match (opcode, operands) {
            (Opcode::CheckBounds, &[index, low, high, _]) => {
                self.out_of_range(IntCC::UnsignedGreaterThanOrEqual, index, low, high)
            }
            (Opcode::CheckAddress, &[index, low, high, _]) => {
                self.out_of_range(IntCC::UnsignedGreaterThan, index, low, high)
            }
            (Opcode::CheckDivisor | Opcode::CheckExtent, &[tested, _]) => {
                let failing = if opcode == Opcode::CheckExtent {
                    IntCC::SignedLessThan
                } else {
                    IntCC::Equal
                };
                let tested = self.single(tested);
                self.ins().icmp_imm_u(failing, tested, 0)
            }
            _ => self.test(operands[0], false),
        };
        // The helper finds the constants in the IR, and has no use for a condition.
        let is_shown = |&&operand: &&Value| {
            let is_number = self.type_of(operand).scalar.is_integer();
            is_number && !matches!(self.function[operand].definition, Definition::Constant(_))
        };
        let shown: Vec<_> = operands.iter().filter(is_shown).collect();
        let shown: Vec<_> = shown.into_iter().map(|&operand| self.single(operand)).collect();
        // They go through memory: as arguments, they would be tied to fixed registers in hot code.
        self.fail_if(has_failed, Helper::CheckFailed, |this| {
            vec![this.site(value), this.spill_words(&shown)]
        });
    }

    /// One unsigned comparison tests both ends: below `low`, the difference wraps and is huge.
    fn out_of_range(
        &mut self,
        failing: IntCC,
        index: Value,
        low: Value,
        high: Value,
    ) -> clif::Value {
        let (index, length) = match [low, high].map(|bound| self.function.as_integer(bound)) {
            [Some(0), _] => (self.single(index), self.single(high)),
            [Some(low), Some(high)] => {
                let (index, minus_low) =
                    (self.single(index), self.bits(types::I64, low.wrapping_neg() as u64));
                (
                    self.ins().iadd(index, minus_low),
                    self.bits(types::I64, high.wrapping_sub(low) as u64),
                )
            }
            _ => {
                let [index, low, high] = [index, low, high].map(|operand| self.single(operand));
                (self.ins().isub(index, low), self.ins().isub(high, low))
            }
        };
        self.ins().icmp(failing, index, length)
    }

    /// A function that calls others makes sure that there is stack, and time, for them.
    pub(super) fn guard_recursion(&mut self) {
        let function = self.function;
        if function
            .instructions()
            .any(|value| function.opcode(value).and_then(Opcode::callee).is_some())
        {
            let pointer = self.ins().get_stack_pointer(types::I64);
            let room = self.ins().band_imm_u(pointer, STACK_MASK as i64);
            let is_exhausted = self.ins().icmp_imm_u(IntCC::Equal, room, 0);
            self.fail_if(is_exhausted, Helper::StackExhausted, |this| {
                vec![this.word(this.id.as_u32().into())]
            });
            self.poll_deadline(function.location);
        }
    }

    pub(super) fn poll_deadline(&mut self, location: Location) {
        if self.compiler.polls {
            let location = if location.is_known() { location } else { self.function.location };
            let symbol = self.data_symbol(Symbol::Deadline);
            let flag = self.ins().symbol_value(types::I64, symbol);
            let has_passed = self.ins().load(types::I8, FLAGS, flag, 0);
            self.fail_if(has_passed, Helper::TimeIsUp, |this| {
                vec![this.word(location.line.into()), this.word(location.column.into())]
            });
        }
    }

    fn fail_if(
        &mut self,
        condition: clif::Value,
        helper: Helper,
        arguments: impl FnOnce(&mut Self) -> Vec<clif::Value>,
    ) {
        let (failing, passing) = (self.builder.create_block(), self.builder.create_block());
        self.ins().brif(condition, failing, &[], passing, &[]);
        self.builder.set_cold_block(failing);
        self.builder.switch_to_block(failing);
        let (arguments, globals) = (arguments(self), self.recent_globals);
        self.fail(helper, &arguments);
        self.builder.switch_to_block(passing);
        self.recent_globals = globals;
    }

    /// Ends the block with a call that does not return.
    pub(super) fn fail(&mut self, helper: Helper, arguments: &[clif::Value]) {
        self.call_helper(helper, arguments, None);
        self.ins().trap(TrapCode::unwrap_user(1));
    }
}
