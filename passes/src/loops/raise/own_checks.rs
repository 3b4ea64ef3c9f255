//! Whether an operation that could fault has a check of its own.
//!
//! Dependences keep a statement behind the checks of its own iteration, and behind no others. But
//! range analysis may have removed a check on the strength of one in the iteration before:
//!
//! ```c
//! for (int i = 0; i < n; i++) { a[i] = 0; assert(i + 1 < length[i] % 10); }
//! ```
//!
//! If `a` has ten elements, `a[i]` needs no check here. Once the loop is distributed, it would.

use loupec_ir::Opcode::{self, CheckBounds, CheckDivisor, Load, Store};
use loupec_ir::Value;

use super::region::Region;
use super::{Refusal, refuse};
use crate::analysis::row_count;

impl Region<'_> {
    /// The checks of `operand` that an iteration passes on the way to `user`.
    pub(super) fn checks_of(&self, kind: Opcode, operand: Value, user: Value) -> Vec<Value> {
        let block = |value: Value| self.block_of(value).expect("it is in the nest");
        let is_wanted = |&check: &Value| {
            matches!(self.function.operation(check), Some((opcode, &[tested, ..]))
                if opcode == kind && tested == operand)
                && self.dominates(block(check), block(user))
        };
        self.instructions().take_while(|&value| value != user).filter(is_wanted).collect()
    }

    /// A `check` that stays in the nest may be what makes an operation without one of its own safe.
    pub(super) fn require_own_checks(&self, check: Value) -> Result<(), Refusal> {
        let Some(bare) = self.instructions().find(|&value| self.lacks_own_check(value)) else {
            return Ok(());
        };
        let what = if self.function.access(bare).is_some() { "subscript" } else { "division" };
        let reason = format!("a {what} may rely on a check that is not its own");
        refuse(self.function[check].location, reason)
    }

    /// Whether `instruction` may be safe only thanks to what an earlier iteration has checked.
    fn lacks_own_check(&self, instruction: Value) -> bool {
        match self.function.operation(instruction) {
            Some((Load | Store, _)) => !self.has_checked_subscripts(instruction),
            Some((opcode, &[_, divisor])) if opcode.is_division() => {
                !self.is_invariant(divisor)
                    && self.checks_of(CheckDivisor, divisor, instruction).is_empty()
            }
            _ => false,
        }
    }

    /// An invariant needs no check here, since no iteration can learn more of it than the first.
    fn has_checked_subscripts(&self, user: Value) -> bool {
        let function = self.function;
        let access = function.access(user).expect("only `element` makes a pointer");
        let is_checked = |index: Value, length: Option<i64>| {
            // The check of a longer array says too little.
            let suffices = |check: Value| {
                let high = function.as_integer(function.operands(check)[2]);
                length.is_none_or(|length| high.is_some_and(|high| high <= length))
            };
            self.checks_of(CheckBounds, index, user).into_iter().any(suffices)
        };
        let stays_put = self.is_invariant(access.base());
        let is_first_checked = match access.first() {
            None => stays_put || self.has_checked_subscripts(access.base()),
            Some(index) => {
                stays_put && self.is_invariant(index)
                    || is_checked(index, row_count(function, &self.around.module.globals, access))
            }
        };
        is_first_checked
            && access.inner().all(|inner| {
                self.is_invariant(inner.index)
                    || is_checked(inner.index, function.as_integer(inner.extent))
            })
    }
}
