//! Loops, and iterations that run together: as the lanes of vectors, or as copies of each statement.

use loupec_ir::{Constant, Opcode, Type, Value};

use super::{Generator, Register};
use crate::loops::code::{Code, For, Instance};
use crate::loops::math::{Affine, Formula, Symbol};
use crate::loops::model::{Combiner, Place};
use crate::loops::schedule::Manner;

/// A loop whose counter stands for `count` iterations, from its value on.
#[derive(Clone, Copy)]
pub(super) struct Lockstep<'a> {
    pub(super) of: &'a For,
    pub(super) count: u8,
    pub(super) is_vector: bool,
}

/// One of the copies of a statement: how far it is ahead in each jammed loop, by counter.
pub(super) type Copy = Vec<(usize, i64)>;

pub(super) fn shifted(form: Affine, copy: &Copy) -> Affine {
    let ahead: i64 = copy
        .iter()
        .map(|&(counter, offset)| form.coefficient(Symbol::Generated(counter)) * offset)
        .sum();
    form + ahead
}

impl<'a> Generator<'a> {
    /// The copies that each statement here has, in the order of their iterations.
    pub(super) fn copies(&self) -> Vec<Copy> {
        self.lockstep.iter().filter(|it| !it.is_vector).fold(vec![Copy::new()], |outer, jam| {
            let own = |copy: Copy| {
                (0..jam.count)
                    .map(move |offset| [&copy[..], &[(jam.of.counter, offset.into())]].concat())
            };
            outer.into_iter().flat_map(own).collect()
        })
    }

    pub(super) fn vector(&self) -> Option<Lockstep<'a>> {
        self.lockstep.iter().copied().find(|it| it.is_vector)
    }

    pub(super) fn register(&self, variable: usize, copy: &Copy) -> Register {
        let is_private = |counter: usize| {
            self.lockstep
                .iter()
                .any(|it| it.of.counter == counter && it.of.privates.contains(&variable))
        };
        Register::Variable(
            variable,
            copy.iter().filter(|it| is_private(it.0)).map(|it| it.1).collect(),
        )
    }

    /// The type of a variable's register here.
    pub(super) fn variable_type(&self, variable: usize) -> Type {
        let place = Place::Variable(variable);
        let has_lanes = |it: &Lockstep| {
            it.of.privates.contains(&variable) || it.of.accumulators.iter().any(|it| it.0 == place)
        };
        self.nest.variables[variable]
            .ty
            .with_lanes(self.vector().filter(has_lanes).map_or(1, |it| it.count))
    }

    pub(super) fn counted(&mut self, generated: &'a For) {
        self.counted_between(generated, &generated.first, &generated.last);
    }

    fn counted_between(&mut self, generated: &'a For, first: &Formula, last: &Formula) {
        self.builder.location =
            self.nest.loops[self.listing.counters[generated.counter].origin].location;
        let length = last.offset_from(first).map(|span| span + 1);
        let [first, last] = [first, last].map(|end| self.formula(end));
        let emit = |this: &mut Self| {
            this.assuming(&generated.facts, |this| {
                let promoted = this.promote(generated);
                match generated.manner {
                    Manner::Vector(count) => this.together(
                        Lockstep { of: generated, count, is_vector: true },
                        [first, last],
                        length,
                        &promoted,
                    ),
                    Manner::Jammed(count) if !this.is_leftover => {
                        this.together(
                            Lockstep { of: generated, count, is_vector: false },
                            [first, last],
                            length,
                            &promoted,
                        );
                    }
                    _ => this.one_by_one(generated, [first, last], &promoted),
                }
                this.write_back(promoted);
            })
        };
        match length {
            Some(..=0) => {}
            Some(_) => emit(self),
            None => self.when_ordered(first, last, emit),
        }
    }

    fn one_by_one(&mut self, generated: &'a For, ends: [Value; 2], promoted: &[(Register, bool)]) {
        let carried = self.start_carrying(generated, ends[0]);
        let mut changed = self.changed(generated, promoted);
        changed.extend(carried.iter().cloned().map(Register::Carried));
        self.repeat(generated.counter, ends, 1, &changed, |this| {
            this.receive_carried(&carried);
            this.sequence(&generated.body);
            this.pass_on_carried(&carried, generated.counter);
        });
        self.registers.retain(|register, _| !matches!(register, Register::Carried(_)));
    }

    /// Emits the whole groups of iterations, then those that are left over.
    fn together(
        &mut self,
        group: Lockstep<'a>,
        [first, last]: [Value; 2],
        length: Option<i64>,
        promoted: &[(Register, bool)],
    ) {
        let (generated, count) = (group.of, i64::from(group.count));
        let latest_start = self.offset(last, 1 - count);
        self.when_ordered(first, latest_start, |this| {
            this.settle();
            let totals =
                if group.is_vector { this.start_partial_results(group) } else { Vec::new() };
            let changed = this.changed(generated, promoted);
            this.lockstep.push(group);
            this.verdicts.clear();
            this.repeat(generated.counter, [first, latest_start], count, &changed, |this| {
                match generated.ragged_child() {
                    Some(child) => this.with_fringes(group, child),
                    None => this.sequence(&generated.body),
                }
            });
            this.lockstep.pop();
            this.verdicts.clear();
            this.combine_lanes(totals);
        });
        let rest = match length {
            Some(length) if length % count == 0 => return,
            Some(length) => self.offset(first, length - length % count),
            None => {
                let length = self.length(first, last);
                let groups = self.floor_quotient(length, count);
                let done = self.builder.binary_with(Opcode::Multiply, groups, count);
                self.builder.binary(Opcode::Add, first, done)
            }
        };
        let was_leftover = std::mem::replace(&mut self.is_leftover, true);
        self.when_ordered(rest, last, |this| this.one_by_one(generated, [rest, last], promoted));
        self.is_leftover = was_leftover;
    }

    fn offset(&mut self, value: Value, offset: i64) -> Value {
        match self.builder.function.as_integer(value) {
            Some(known) => self.integer(known + offset),
            None => self.builder.binary_with(Opcode::Add, value, offset),
        }
    }

    /// Runs the jammed iterations together over the range of `child` that all of them have, and
    /// one after the other before and after it.
    fn with_fringes(&mut self, group: Lockstep<'a>, child: &'a For) {
        let counter = group.of.counter;
        let of_copies = |end: &Formula| -> Vec<_> {
            (0..group.count)
                .map(|offset| {
                    end.map_forms(&|form| shifted(form.clone(), &vec![(counter, offset.into())]))
                })
                .collect()
        };
        let (first, last) =
            (Formula::greatest(of_copies(&child.first)), Formula::least(of_copies(&child.last)));
        let symbol = Symbol::Generated(counter);
        if child.first.mentions(symbol) {
            let end = self.formula(&first.plus(-1));
            self.fringe(
                group,
                child,
                |own| [child.first.clone(), Formula::least([child.last.clone(), own])],
                end,
            );
        }
        self.counted_between(child, &first, &last);
        if child.last.mentions(symbol) {
            let start = self.formula(&Formula::greatest([first, last.plus(1)]));
            self.fringe(
                group,
                child,
                |own| [Formula::greatest([child.first.clone(), own]), child.last.clone()],
                start,
            );
        }
    }

    /// Runs `child` for each of the jammed iterations, between the bounds that `ends` makes of `limit`.
    fn fringe(
        &mut self,
        group: Lockstep<'a>,
        child: &'a For,
        ends: impl FnOnce(Formula) -> [Formula; 2],
        limit: Value,
    ) {
        let [first, last] = ends(Affine::from(Symbol::Parameter(limit)).into());
        let start = self.counters[group.of.counter].expect("the loop is open");
        let end = self.offset(start, i64::from(group.count) - 1);
        self.settle();
        self.lockstep.pop();
        let was_leftover = std::mem::replace(&mut self.is_leftover, true);
        let changed = self.changed(group.of, &[]);
        self.repeat(group.of.counter, [start, end], 1, &changed, |this| {
            this.counted_between(child, &first, &last)
        });
        self.is_leftover = was_leftover;
        self.lockstep.push(group);
    }

    /// The registers that outlive an iteration of the loop and that it may change.
    fn changed(&mut self, generated: &For, promoted: &[(Register, bool)]) -> Vec<Register> {
        let mut changed: Vec<_> =
            promoted.iter().filter(|it| it.1).map(|it| it.0.clone()).collect();
        for instance in Code::instances(&generated.body) {
            let Place::Variable(variable) = self.nest.statements[instance.statement].target else {
                continue;
            };
            let ty = self.variable_type(variable);
            for copy in self
                .copies()
                .iter()
                .filter(|_| ty.scalar.is_element() && !generated.privates.contains(&variable))
            {
                let register = self.register(variable, copy);
                self.registers
                    .entry(register.clone())
                    .or_insert_with(|| self.builder.function.constant(Constant::zero(ty)));
                changed.extend((!changed.contains(&register)).then_some(register));
            }
        }
        changed
    }

    /// Replaces each accumulator by a vector of partial results, and returns what they held.
    fn start_partial_results(&mut self, group: Lockstep) -> Vec<(Register, Value, Combiner)> {
        let mut totals: Vec<(Register, Value, Combiner)> = Vec::new();
        for (place, combiner) in &group.of.accumulators {
            let is_update = |it: &&Instance| self.nest.statements[it.statement].target == *place;
            let Some(update) = Code::instances(&group.of.body).find(is_update) else { continue };
            let ty = self.nest.element_type(place);
            for copy in self.copies() {
                let register = match place {
                    Place::Variable(variable) => self.register(*variable, &copy),
                    Place::Cell(cell) => Register::Promoted(
                        self.address(cell, update, &copy).expect("an accumulator stays put"),
                    ),
                };
                if totals.iter().all(|total| total.0 != register) {
                    let [nothing, identity] =
                        [Constant::zero(ty), combiner.identity(ty.with_lanes(group.count))]
                            .map(|it| self.builder.function.constant(it));
                    let total = self.registers.insert(register.clone(), identity);
                    assert!(total.is_some() || place.cell().is_none(), "the cell was promoted");
                    let total = total.unwrap_or(nothing);
                    totals.push((register, total, *combiner));
                }
            }
        }
        totals
    }

    fn combine_lanes(&mut self, totals: Vec<(Register, Value, Combiner)>) {
        for (register, mut total, combiner) in totals {
            let partials = self.registers[&register];
            for lane in 0..self.builder.function.type_of(partials).lanes {
                let partial = self.lane(partials, lane);
                total = combiner.combine(&mut self.builder, total, partial);
            }
            self.registers.insert(register, total);
        }
    }
}
