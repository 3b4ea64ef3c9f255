//! Run-time checks. Each is a comparison and a branch, not taken, to a cold block that never
//! returns, so that no register has to survive the call that reports the failure.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, TrapCode, types};
use loupec_ir::{Opcode, Value};

use super::Translator;
use super::memory::FLAGS;
use crate::jit::helpers::Helper;
use crate::jit::stack::STACK_MASK;
use crate::jit::symbol::Symbol;
use crate::site::Poll;

impl Translator<'_> {
    pub(super) fn check(&mut self, value: Value, opcode: Opcode, operands: &[Value]) {
        // The helper finds the constants in the IR, and has no use for a condition.
        let function = self.function;
        let is_shown = |&&operand: &&Value| {
            function.type_of(operand).scalar.is_integer() && function.as_constant(operand).is_none()
        };
        let shown: Vec<_> =
            operands.iter().filter(is_shown).map(|&operand| self.single(operand)).collect();
        let failing = self.builder.create_block();
        let has_failed = match (opcode, operands) {
            (Opcode::CheckBounds | Opcode::CheckAddress, &[index, low, high, _]) => {
                self.out_of_range(index, [low, high], opcode == Opcode::CheckAddress, failing)
            }
            (Opcode::CheckDivisor | Opcode::CheckExtent, &[tested, _]) => {
                let code = if opcode == Opcode::CheckExtent {
                    IntCC::SignedLessThan
                } else {
                    IntCC::Equal
                };
                let tested = self.single(tested);
                self.ins().icmp_imm_u(code, tested, 0)
            }
            _ => self.test(operands[0], false),
        };
        self.leave_if(has_failed, failing);
        // The values go through memory: as arguments, they would tie hot code to fixed registers.
        self.fill_failing(failing, Helper::CheckFailed, |this| {
            vec![this.site(value), this.spill_words(&shown)]
        });
    }

    /// Whether the index lies outside its range, unless this has already left for `failing`.
    fn out_of_range(
        &mut self,
        index: Value,
        bounds: [Value; 2],
        allows_end: bool,
        failing: clif::Block,
    ) -> clif::Value {
        // One unsigned comparison tests both ends: below `low`, the difference wraps and is huge.
        let beyond =
            if allows_end { Opcode::UnsignedGreater } else { Opcode::UnsignedGreaterOrEqual };
        match bounds.map(|bound| self.function.as_integer(bound)) {
            [Some(0), _] => self.compare_values(beyond, index, bounds[1], true),
            [Some(low), Some(high)] => {
                let (index, minus_low) =
                    (self.single(index), self.bits(types::I64, low.wrapping_neg() as u64));
                let (offset, length) = (
                    self.ins().iadd(index, minus_low),
                    self.bits(types::I64, high.wrapping_sub(low) as u64),
                );
                self.compare(beyond, offset, length, true)
            }
            // Two comparisons are cheaper than two subtractions, and need no more registers.
            _ => {
                let is_below = self.compare_values(Opcode::SignedLess, index, bounds[0], true);
                self.leave_if(is_below, failing);
                let beyond =
                    if allows_end { Opcode::SignedGreater } else { Opcode::SignedGreaterOrEqual };
                self.compare_values(beyond, index, bounds[1], true)
            }
        }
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
            self.poll_deadline();
        }
    }

    pub(super) fn poll_deadline(&mut self) {
        if self.compiler.polls {
            let symbol = self.data_symbol(Symbol::Deadline);
            let flag = self.ins().symbol_value(types::I64, symbol);
            let has_passed = self.ins().load(types::I8, FLAGS, flag, 0);
            self.fail_if(has_passed, Helper::TimeIsUp, |this| {
                vec![this.word(Poll::new(this.function, this.block).0)]
            });
        }
    }

    fn fail_if(
        &mut self,
        condition: clif::Value,
        helper: Helper,
        arguments: impl FnOnce(&mut Self) -> Vec<clif::Value>,
    ) {
        let failing = self.builder.create_block();
        self.leave_if(condition, failing);
        self.fill_failing(failing, helper, arguments);
    }

    fn leave_if(&mut self, condition: clif::Value, failing: clif::Block) {
        let passing = self.builder.create_block();
        if self.is_hasty {
            let passes = self.ins().icmp_imm_u(IntCC::Equal, condition, 0);
            self.ins().brif(passes, passing, &[], failing, &[]);
        } else {
            self.ins().brif(condition, failing, &[], passing, &[]);
        }
        self.builder.switch_to_block(passing);
    }

    /// Comes back to the current block, which must still be empty.
    fn fill_failing(
        &mut self,
        failing: clif::Block,
        helper: Helper,
        arguments: impl FnOnce(&mut Self) -> Vec<clif::Value>,
    ) {
        let (passing, globals) =
            (self.builder.current_block().expect("there is one"), self.recent_globals);
        self.builder.set_cold_block(failing);
        self.builder.switch_to_block(failing);
        let arguments = arguments(self);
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
