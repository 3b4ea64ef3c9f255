//! Entering and leaving scopes, by their braces or by a jump.

use loupec_ir::{Opcode, Scalar, Type, Value};

use super::Lowering;
use super::heap::Lock;
use crate::typed::{ScopeIndex, Site, Sites};

impl Lowering<'_> {
    /// Emits what it takes to get from the current scope into `target`, which is then the current one.
    pub(super) fn move_to(&mut self, target: ScopeIndex) {
        let (program, start) = (self.program, self.scope);
        let (mut oldest, mut ended) = (None, Sites::new());
        while !program.encloses(self.scope, target) {
            oldest = self.allocations.get(&self.scope).copied().or(oldest);
            if program.lifetimes.locked.contains(&self.scope) {
                let operands = [self.lock_address(self.scope), self.zero(Scalar::Pointer)];
                self.builder.effect(Opcode::Free, &operands);
                ended.insert(Site::Scope(self.scope));
            }
            self.scope = program.scopes[self.scope].parent.expect("the file encloses all");
        }
        if let Some(oldest) = oldest {
            self.builder.effect(Opcode::Release, &[oldest]);
        }
        self.find_dangling(&ended, true);
        for scope in
            program.scopes_around(target).take_while(|&scope| !program.encloses(scope, start))
        {
            if program.lifetimes.locked.contains(&scope) {
                let no_bytes = self.index(0);
                let lock = self.builder.instruction(Opcode::Reserve, Type::POINTER, &[no_bytes]);
                let slot = self.lock_slot(scope);
                self.builder.store(lock, &[slot]);
            }
        }
        self.scope = target;
    }

    /// The same for a jump, after which the code that follows is still in the current scope.
    pub(super) fn prepare_jump(&mut self, target: ScopeIndex) {
        let current = self.scope;
        self.move_to(target);
        self.scope = current;
    }

    pub(super) fn lock_of_scope(&mut self, scope: ScopeIndex) -> Lock {
        let address = self.lock_address(scope);
        self.lock_at(address)
    }

    fn lock_address(&mut self, scope: ScopeIndex) -> Value {
        let slot = self.lock_slot(scope);
        self.builder.load(Type::POINTER, &[slot])
    }

    fn lock_slot(&mut self, scope: ScopeIndex) -> Value {
        let function = &mut *self.builder.function;
        *self
            .locks
            .entry(scope)
            .or_insert_with(|| function.add_slot("scope.lock", Scalar::Pointer, 1))
    }
}
