//! `malloc` and `free`, and what becomes of the pointers to memory that is gone.
//!
//! A block has a *lock*, which holds a *key* until the block is freed, and a pointer to it carries
//! both. After each place that may free its block, the pointer compares them. If they differ, it gets
//! bounds that fail every check. So an access needs only its bounds check, and a loop that frees
//! nothing pays nothing. A scope whose locals a pointer may outlive has a lock too.

use loupec_ir::meaning::DANGLING;
use loupec_ir::{Opcode, Scalar, Type as IrType, Value};

use super::{Lowering, View};
use crate::span::Span;
use crate::typed::{Expression, Origin, Pointer, Sites, VariableIndex};
use crate::types::{Leaf, Type};

#[derive(Clone, Copy)]
pub(super) struct Lock {
    pub address: Value,
    /// It is 0 if the memory lasts, and then there need be no lock.
    pub key: Value,
    /// The [epoch](Lowering::epoch) in which the pointer's bounds were right.
    pub epoch: usize,
}

impl Lowering<'_> {
    pub(super) fn allocate_block(
        &mut self,
        factors: &[Expression],
        target: &Type,
        span: Span,
    ) -> View {
        let inner = self.extents_of(target);
        let factors = Vec::from_iter(factors.iter().map(|factor| self.value(factor)));
        self.at(span);
        let (bytes, zero) = (self.saturating_product(&factors), self.index(0));
        let reserved = self.builder.binary_with(Opcode::UnsignedMaximum, bytes, 1);
        let address = self.builder.instruction(Opcode::Reserve, IrType::POINTER, &[reserved]);
        let lock = self.lock_at(address);
        let wanted = self.builder.binary_with(
            Opcode::UnsignedDivide,
            bytes,
            target.element.bytes().unwrap_or(1) as i64,
        );
        let is_refused = self.builder.compare(Opcode::Equal, lock.key, zero);
        let count = self.builder.select(is_refused, zero, wanted);
        let allocate = |leaf: &Leaf| {
            let own = self.index(leaf.count());
            let count = self.product(count, &[own]);
            self.builder.instruction(
                Opcode::Malloc(leaf.scalar),
                IrType::POINTER,
                &[count, address],
            )
        };
        let bases = target.element.leaves().iter().map(allocate).collect();
        View { lock: Some(lock), ..self.in_rows(bases, [zero, count], inner) }
    }

    /// The lock at an address, with the key that it has now.
    pub(super) fn lock_at(&mut self, address: Value) -> Lock {
        Lock { address, key: self.builder.load(IrType::I64, &[address]), epoch: self.epoch }
    }

    pub(super) fn lock_and_key(&mut self, lock: Option<Lock>) -> [Value; 2] {
        lock.map_or_else(
            || [self.zero(Scalar::Pointer), self.index(0)],
            |lock| [lock.address, lock.key],
        )
    }

    pub(super) fn free(&mut self, pointer: &Pointer, number: usize, span: Span) {
        let view = self.pointer(pointer);
        self.at(span);
        self.require_alive(view.lock);
        let dangling = self.builder.integer(IrType::I64, DANGLING);
        let is_alive = self.builder.compare(Opcode::NotEqual, view.rows[1], dangling);
        let name = self.program.name_of_pointer(pointer);
        let message = format!(
            "`{name}` is dangling: what it pointed to has been freed already, or its scope has ended"
        );
        self.check_use(is_alive, &message);
        let start =
            self.start_of_row(&view, &[view.offset], (0, &pointer.target.element.leaves()[0]));
        let [lock, _] = self.lock_and_key(view.lock);
        self.builder.effect(Opcode::Free, &[lock, start]);
        self.find_dangling(&self.program.lifetimes.freed[number], true);
    }

    fn check_use(&mut self, holds: Value, message: &str) {
        if self.has_checks {
            let message = self.text(message.as_bytes());
            self.builder.effect(Opcode::CheckUse, &[holds, message]);
        }
    }

    /// Tests each pointer variable that may point to one of `sites`, which may just have gone. A
    /// callee has seen to the globals itself.
    pub(super) fn find_dangling(&mut self, sites: &Sites, includes_globals: bool) {
        if sites.is_empty() {
            return;
        }
        self.epoch += 1;
        let (program, keyed) = (self.program, self.keyed);
        let owners = [Some(Some(self.function)), includes_globals.then_some(None)];
        for &index in owners.iter().flatten().filter_map(|owner| keyed.get(owner)).flatten() {
            let variable = &program.variables[index];
            // One that is out of scope gets a new value, unless a jump passes its declaration.
            let is_in_use = program.encloses(variable.scope, self.scope)
                || program.functions[self.function].has_labels && variable.origin == Origin::Source;
            if is_in_use && !program.lifetimes.keyed[&index].is_disjoint(sites) {
                self.test_variable(index);
            }
        }
    }

    fn test_variable(&mut self, index: VariableIndex) {
        let cells = self.cell_of(index).bases;
        let &[ref bases @ .., offset, low, high, lock, key] = &cells[..] else {
            unreachable!("it has a key")
        };
        let held = self.builder.load(IrType::I64, &[key]);
        self.when_locked(held, |lowering| {
            let address = lowering.builder.load(IrType::POINTER, &[lock]);
            let current = lowering.lock_at(address).key;
            let differs = lowering.builder.compare(Opcode::NotEqual, current, held);
            lowering.when(differs, ["lock.dangles", "lock.fits"], |lowering| {
                let (null, zero) = (lowering.zero(Scalar::Pointer), lowering.index(0));
                let dangling = lowering.builder.integer(IrType::I64, DANGLING);
                let numbers =
                    [(zero, offset), (dangling, low), (dangling, high), (null, lock), (zero, key)];
                for (value, cell) in bases.iter().map(|&base| (null, base)).chain(numbers) {
                    lowering.builder.store(value, &[cell]);
                }
            });
        });
    }

    /// A pointer that is in no variable is tested when it is used, if memory may have gone meanwhile.
    pub(super) fn require_alive(&mut self, lock: Option<Lock>) {
        let Some(Lock { address, key, .. }) = lock.filter(|lock| lock.epoch != self.epoch) else {
            return;
        };
        self.when_locked(key, |lowering| {
            let current = lowering.lock_at(address).key;
            let fits = lowering.builder.compare(Opcode::Equal, current, key);
            lowering.check_use(
                fits,
                "a pointer is dangling: a call in this expression has freed what it pointed to",
            );
        });
    }

    fn when_locked(&mut self, key: Value, body: impl FnOnce(&mut Self)) {
        let zero = self.index(0);
        let has_lock = self.builder.compare(Opcode::NotEqual, key, zero);
        self.when(has_lock, ["lock.test", "lock.end"], body);
    }
}
