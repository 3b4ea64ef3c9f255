//! Loops: their whole [strips](super::enclosing), and the iterations that remain.

use loupec_ir::{Opcode, Target, Value};

use super::enclosing::{Strip, shifted};
use super::statements::Emission;
use super::{Generator, Register};
use crate::loops::math::{Formula, Symbol};
use crate::loops::model::{Accumulator, Combiner, Place};
use crate::loops::scan::{BusyRange, Code, For, Instance};
use crate::loops::schedule::LoopKind;

/// A register that lanes accumulate in, what it held before, and how to put the lanes together.
type Total = (Register, Value, Combiner);

impl<'a> Generator<'a> {
    /// Emits the iterations of `level` within `bounds`.
    pub(super) fn counted(&mut self, level: &'a For, bounds @ [first, last]: &[Formula; 2]) {
        self.builder.location = self.location_of(level.counter);
        let (length, whole) =
            (last.offset_from(first).map(|span| span + 1), self.builder.bounds(bounds));
        let is_always_busy = level.busy_ranges.is_empty();
        let busy = if is_always_busy { whole } else { self.narrowed(whole, &level.busy_ranges) };
        // A length that is known is worth more than a narrower range.
        let ends = if length.is_some() { whole } else { busy };
        // An iteration that was peeled off has left its own copies of the private variables.
        self.registers.retain(|register, _| {
            !matches!(register, Register::Variable(variable, _) if level.privates.contains(variable))
        });
        let emit = |this: &mut Self| {
            this.note_neighbours(level);
            let promoted @ [_, written] = &this.promote(level);
            match level.kind {
                LoopKind::Jammed(_) if this.enclosing.is_remainder => {
                    this.one_by_one(level, ends, written)
                }
                LoopKind::Vector(_) if level.may_give_up() => {
                    this.speculating(level, ends, written)
                }
                LoopKind::Jammed(_) | LoopKind::Vector(_) => {
                    this.in_strips(level, ends, length, written)
                }
                _ => this.one_by_one(level, ends, written),
            }
            this.write_back(promoted);
        };
        match length {
            Some(..=0) => {}
            Some(_) if is_always_busy => self.assuming(&level.facts, emit),
            None if is_always_busy && self.nest.long_range() == Some(&level.bounds) => {
                self.assuming(&level.facts, emit)
            }
            _ => self.when_ordered(busy, |this| this.assuming(&level.facts, emit)),
        }
    }

    /// The part of a range that is needed to cover those of `ranges` whose premises hold.
    fn narrowed(&mut self, [first, last]: [Value; 2], ranges: &[BusyRange]) -> [Value; 2] {
        let builder = &mut self.builder;
        let (mut starts, mut ends) = (Vec::new(), Vec::new());
        let (before, beyond) = (builder.offset(first, -1), builder.offset(last, 1));
        for BusyRange { premises, bounds } in ranges {
            let is_busy = builder.all_hold(premises.iter().cloned());
            let [start, end] = builder.bounds(bounds);
            starts.push(builder.select(is_busy, start, beyond));
            ends.push(builder.select(is_busy, end, before));
        }
        let start = builder.reduce(Opcode::SignedMinimum, starts).unwrap_or(first);
        let end = builder.reduce(Opcode::SignedMaximum, ends).unwrap_or(last);
        // With one range, its end alone can empty the loop.
        let first = if ranges.len() == 1 {
            first
        } else {
            builder.binary(Opcode::SignedMaximum, first, start)
        };
        [first, builder.binary(Opcode::SignedMinimum, last, end)]
    }

    /// `cells` are the promoted ones that the loop writes.
    pub(super) fn one_by_one(&mut self, level: &'a For, ends: [Value; 2], cells: &[Register]) {
        let changed = self.changed(level, cells);
        self.in_steps(level, ends, 1, &changed, |this| this.sequence(&level.body));
    }

    /// A loop of `level`, which keeps in registers the cells that each step passes to the next.
    fn in_steps(
        &mut self,
        level: &'a For,
        ends: [Value; 2],
        step: i64,
        changed: &[Register],
        body: impl FnOnce(&mut Self),
    ) {
        let carried = self.start_carrying(level, ends[0], step);
        let registers = carried.iter().cloned().map(Register::Carried);
        let changed = Vec::from_iter(changed.iter().cloned().chain(registers));
        self.repeat(level.counter, ends, step, &changed, |this| {
            this.receive_carried(&carried);
            body(this);
            this.pass_on_carried(&carried, level.counter, step);
        });
        self.registers.retain(|register, _| !matches!(register, Register::Carried(_)));
    }

    /// Runs whole strips, then one of half the lanes if there is room, and the rest one by one.
    fn in_strips(
        &mut self,
        level: &'a For,
        ends: [Value; 2],
        length: Option<i64>,
        cells: &[Register],
    ) {
        let (mut width, [first, last]) = (level.kind.width(), ends);
        let starts = [first, self.builder.offset(last, 1 - width)];
        let body = |this: &mut Self| match level.ragged_child() {
            Some(child) => this.with_fringes(level, child),
            None => this.sequence(&level.body),
        };
        self.when_ordered(starts, |this| {
            this.in_strip(Strip { level, width }, cells, |this, changed| {
                this.in_steps(level, starts, width, changed, body)
            })
        });
        if self.has_half_strip(level) && length.is_none_or(|length| length % width >= width / 2) {
            let start = self.after_strips(ends, length, width);
            width /= 2;
            let half = |this: &mut Self| {
                this.in_strip(Strip { level, width }, cells, |this, _| {
                    this.once(level.counter, start, body)
                })
            };
            let last_start = self.builder.offset(last, 1 - width);
            if length.is_some() { half(self) } else { self.when_ordered([start, last_start], half) }
        }
        if length.is_none_or(|length| length % width != 0) {
            let rest = [self.after_strips(ends, length, width), last];
            self.inside(self.enclosing.in_remainder_of(level), |this| {
                this.when_ordered(rest, |this| this.one_by_one(level, rest, cells))
            });
        }
    }

    /// Whether a vector loop is followed by a strip of half its lanes, so that wide registers leave no
    /// more iterations over than narrow ones would.
    fn has_half_strip(&self, level: &For) -> bool {
        let places = Code::instances(&level.body).flat_map(|run| self.nest.places(run.statement));
        let widest = places.map(|place| self.nest.element_type(place).scalar.bits()).max();
        let half_bits = i64::from(widest.unwrap_or(0)) * level.kind.width() / 2;
        let narrow_bits = Target::BASELINE.vector_bits;
        level.kind.is_vector()
            && self.target.vector_bits > narrow_bits
            && half_bits >= narrow_bits.into()
    }

    /// The first iteration that whole strips of `width` leave over.
    fn after_strips(&mut self, ends: [Value; 2], length: Option<i64>, width: i64) -> Value {
        if let Some(length) = length {
            return self.builder.offset(ends[0], length - length % width);
        }
        let length = self.builder.length(ends);
        let strips = self.builder.floor_quotient(length, width);
        let done = self.builder.binary_with(Opcode::Multiply, strips, width);
        self.builder.binary(Opcode::Add, ends[0], done)
    }

    /// Emits code for strips, which is given the registers that it may change.
    pub(super) fn in_strip(
        &mut self,
        strip: Strip<'a>,
        cells: &[Register],
        emit: impl FnOnce(&mut Self, &[Register]),
    ) {
        self.settle();
        let totals = if strip.level.kind.is_vector() {
            self.start_partial_results(strip)
        } else {
            Vec::new()
        };
        let mut changed = self.changed(strip.level, cells);
        changed.extend(self.take_up_roles(strip));
        self.inside(self.enclosing.in_strip(strip), |this| {
            this.note_neighbours(strip.level);
            emit(this, &changed)
        });
        self.combine_lanes(totals);
        self.finish_roles(strip);
    }

    /// Runs the jammed iterations together over the range of `child` that all of them have, and
    /// one after the other before and after it.
    fn with_fringes(&mut self, level: &'a For, child: &'a For) {
        let of_copies = |end: &Formula| {
            let ahead =
                |offset| end.map_forms(&|form| shifted(form.clone(), &[(level.counter, offset)]));
            Vec::from_iter((0..level.kind.width()).map(ahead))
        };
        let [first, last] = &child.bounds;
        let common = [Formula::greatest(of_copies(first)), Formula::least(of_copies(last))];
        // The counter is about to stand for single iterations, so a limit is computed beforehand.
        let fixed = |this: &mut Self, limit| {
            Formula::Affine(Symbol::Parameter(this.builder.formula(&limit)).into())
        };
        if first.mentions(level.counter) {
            let end = fixed(self, common[0].plus(-1));
            self.fringe(level, child, [first.clone(), Formula::least([last.clone(), end])]);
        }
        self.counted(child, &common);
        if last.mentions(level.counter) {
            let start = fixed(self, Formula::greatest([common[0].clone(), common[1].plus(1)]));
            self.fringe(level, child, [Formula::greatest([first.clone(), start]), last.clone()]);
        }
    }

    /// Runs `child` within `bounds`, for each of the jammed iterations in turn.
    fn fringe(&mut self, level: &'a For, child: &'a For, bounds: [Formula; 2]) {
        let start = self.builder.form(&level.counter.into());
        let ends = [start, self.builder.offset(start, level.kind.width() - 1)];
        self.settle();
        self.inside(self.enclosing.in_remainder_of(level), |this| {
            let changed = this.changed(level, &[]);
            this.repeat(level.counter, ends, 1, &changed, |this| this.counted(child, &bounds));
        });
    }

    /// The registers that outlive an iteration of the loop and that it may change, `cells` first.
    pub(super) fn changed(&mut self, level: &For, cells: &[Register]) -> Vec<Register> {
        let (mut changed, copies) = (cells.to_vec(), self.enclosing.copies());
        let targets =
            Code::instances(&level.body).map(|run| &self.nest.statements[run.statement].target);
        for variable in
            targets.filter_map(Place::variable).filter(|id| !level.privates.contains(id))
        {
            let ty = self.variable_type(variable);
            for copy in copies.iter().filter(|_| ty.scalar.is_element()) {
                let register = self.register(variable, copy);
                self.registers.entry(register.clone()).or_insert_with(|| self.builder.zero(ty));
                changed.extend((!changed.contains(&register)).then_some(register));
            }
        }
        changed
    }

    /// Replaces each accumulator by a vector of partial results.
    fn start_partial_results(&mut self, Strip { level, width }: Strip) -> Vec<Total> {
        let mut totals: Vec<Total> = Vec::new();
        for Accumulator { place, combiner } in &level.accumulators {
            let is_update = |run: &&Instance| self.nest.statements[run.statement].target == *place;
            let Some(update) = Code::instances(&level.body).find(is_update) else { continue };
            let ty = self.nest.element_type(place);
            let identity = combiner.identity(ty.with_lanes(width as u8));
            for copy in &self.enclosing.copies() {
                let register = match place {
                    Place::Variable(variable) => self.register(*variable, copy),
                    Place::Cell(cell) => Register::Promoted(
                        Emission::new(&update.iterations, copy)
                            .address(cell)
                            .expect("it stays put"),
                    ),
                };
                if totals.iter().all(|(known, ..)| *known != register) {
                    let (zero, identity) =
                        (self.builder.zero(ty), self.builder.function.constant(identity));
                    let total = self.registers.insert(register.clone(), identity);
                    assert!(total.is_some() || place.cell().is_none(), "the cell was promoted");
                    totals.push((register, total.unwrap_or(zero), *combiner));
                }
            }
        }
        totals
    }

    fn combine_lanes(&mut self, totals: Vec<Total>) {
        for (register, mut total, combiner) in totals {
            let mut partials = self.registers[&register];
            if combiner == Combiner::Operation(Opcode::Add) {
                let ty = self.builder.type_of(total);
                let sum = self.builder.instruction(Opcode::Sum, ty, &[partials]);
                self.registers.insert(register, self.builder.binary(Opcode::Add, total, sum));
                continue;
            }
            // Each half that is folded onto the other saves taking out that many lanes.
            while let (Combiner::Operation(opcode), ty) = (combiner, self.builder.type_of(partials))
                && Target::BASELINE.registers_for(ty) > 1
            {
                let half = |which| {
                    self.builder.instruction(which, ty.with_lanes(ty.lanes / 2), &[partials])
                };
                let [low, high] = [Opcode::LowHalf, Opcode::HighHalf].map(half);
                partials = self.builder.binary(opcode, low, high);
            }
            for lane in 0..self.builder.type_of(partials).lanes {
                let partial = self.builder.lane(partials, lane);
                total = combiner.combine(&mut self.builder, total, partial);
            }
            self.registers.insert(register, total);
        }
    }
}
