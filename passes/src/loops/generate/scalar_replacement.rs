//! Scalar replacement: keeping array cells in registers across iterations.
//!
//! A cell can stay in a register through a whole innermost loop that does not move it, or from one
//! iteration to the next, as `a[j - 1]` does after `a[j]` was written. Each needs a proof that no
//! other access is to the same cell. See Callahan, Carr and Kennedy, "Improving Register Allocation
//! for Subscripted Variables" (1990).

use loupec_ir::Value;

use super::arrays::Address;
use super::statements::Emission;
use super::{Generator, Register};
use crate::loops::math::CounterId;
use crate::loops::model::{ArrayId, StatementId};
use crate::loops::scan::{Code, For};

/// An access by a statement in a loop.
struct Use {
    array: ArrayId,
    /// None if a subscript is computed.
    address: Option<Address>,
    is_write: bool,
    /// Whether the cell is known to exist once the loop is entered.
    is_certain: bool,
}

/// The addresses of the certain uses that `keep` accepts.
fn certain(uses: &[Use], keep: impl Fn(&Use) -> bool) -> impl Iterator<Item = &Address> {
    uses.iter().filter(move |used| used.is_certain && keep(used)).flat_map(|used| &used.address)
}

impl Generator<'_> {
    pub(super) fn read_cell(&mut self, address: Address) -> Value {
        let promoted = self.registers.get(&Register::Promoted(address.clone())).copied();
        let known = self.arrays.cached(&address).or(promoted);
        known.unwrap_or_else(|| self.arrays.read(&mut self.builder, &self.enclosing, address))
    }

    pub(super) fn write_cell(&mut self, address: Address, value: Value) {
        match self.registers.get_mut(&Register::Promoted(address.clone())) {
            Some(old) => *old = self.builder.with_lanes(value, self.builder.type_of(*old).lanes),
            None => self.arrays.write(&mut self.builder, &self.enclosing, address, value),
        }
    }

    /// The accesses of an innermost loop; none for another.
    fn uses(&self, For { body, .. }: &For) -> Vec<Use> {
        let (copies, mut uses) = (self.enclosing.copies(), Vec::new());
        let is_innermost =
            Code::all(body).iter().all(|code| matches!(code, Code::If(..) | Code::Run(_)));
        for code in body.iter().filter(|_| is_innermost) {
            for instance in Code::instances(std::slice::from_ref(code)) {
                let statement = &self.nest.statements[instance.statement];
                let is_reached = matches!(code, Code::Run(_)) && statement.may_always_run();
                for (position, place) in self.nest.places(instance.statement).enumerate() {
                    let Some(cell) = place.cell() else { continue };
                    let is_proved = statement.is_target_proved && *place == statement.target;
                    let is_certain = is_reached && (statement.after_checks.is_empty() || is_proved);
                    for copy in &copies {
                        let address = Emission::new(&instance.iterations, copy).address(cell);
                        uses.push(Use {
                            array: cell.array,
                            address,
                            is_write: position == 0,
                            is_certain,
                        });
                    }
                }
            }
        }
        uses
    }

    /// Tells the arrays which cells the lanes in an innermost loop may load together with others.
    pub(super) fn note_neighbours(&mut self, level: &For) {
        let uses = if self.enclosing.vector().is_some() { self.uses(level) } else { Vec::new() };
        self.arrays.neighbours = certain(&uses, |_| true).cloned().collect();
    }

    /// Loads the cells that an innermost loop does not move. Returns all, and those that it writes.
    pub(super) fn promote(&mut self, level: &For) -> [Vec<Register>; 2] {
        let (uses, [mut all, mut written]) = (self.uses(level), <[Vec<_>; 2]>::default());
        self.settle();
        for address in certain(&uses, |_| true).filter(|address| !address.moves_with(level.counter))
        {
            let register = Register::Promoted(address.clone());
            let is_this = |used: &&Use| used.address.as_ref() == Some(address);
            let is_written = uses.iter().filter(is_this).any(|used| used.is_write);
            let disturbs = |rival: &Use| match &rival.address {
                _ if rival.array != address.array || !(is_written || rival.is_write) => false,
                Some(other) => other != address && address.may_meet(other, &self.enclosing),
                None => true,
            };
            if !self.registers.contains_key(&register) && !uses.iter().any(disturbs) {
                let value = self.arrays.load(&mut self.builder, &self.enclosing, address);
                self.registers.insert(register.clone(), value);
                written.extend(is_written.then(|| register.clone()));
                all.push(register);
            }
        }
        [all, written]
    }

    pub(super) fn write_back(&mut self, [all, written]: &[Vec<Register>; 2]) {
        for register in written {
            let Register::Promoted(address) = register else { continue };
            self.arrays.store(
                &mut self.builder,
                &self.enclosing,
                address,
                self.registers[register],
            );
        }
        self.registers.retain(|register, _| !all.contains(register));
        self.arrays.neighbours.clear();
    }

    /// Loads, for the iteration `first`, the cells that each `step` reads and the one before wrote.
    pub(super) fn start_carrying(&mut self, level: &For, first: Value, step: i64) -> Vec<Address> {
        let always_runs = |id: StatementId| self.nest.statements[id].condition.is_none();
        let is_straight =
            |code: &Code| matches!(code, Code::Run(run) if always_runs(run.statement));
        let is_jammed = step > 1 && !level.kind.is_vector();
        let is_apt =
            level.body.iter().all(is_straight) && !self.enclosing.is_remainder && !is_jammed;
        let (uses, mut carried) = (if is_apt { self.uses(level) } else { Vec::new() }, Vec::new());
        self.settle();
        let outer = self.builder.counters[level.counter].replace(first);
        for address in certain(&uses, |used| !used.is_write) {
            let next = address.ahead(level.counter, step);
            let is_handed_on = certain(&uses, |used| used.is_write).any(|written| *written == next);
            if next != *address && is_handed_on && !carried.contains(address) {
                let value = self.arrays.load(&mut self.builder, &self.enclosing, address);
                self.registers.insert(Register::Carried(address.clone()), value);
                carried.push(address.clone());
            }
        }
        self.builder.counters[level.counter] = outer;
        self.builder.forget_forms();
        carried
    }

    pub(super) fn receive_carried(&mut self, carried: &[Address]) {
        for address in carried {
            self.arrays
                .remember(address.clone(), self.registers[&Register::Carried(address.clone())]);
        }
    }

    pub(super) fn pass_on_carried(&mut self, carried: &[Address], counter: CounterId, step: i64) {
        for address in carried {
            let value = self.read_cell(address.ahead(counter, step));
            self.registers.insert(Register::Carried(address.clone()), value);
        }
    }
}
