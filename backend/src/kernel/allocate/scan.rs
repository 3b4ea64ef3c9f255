//! The linear scan itself.
//!
//! It takes the intervals in the order of their starts. An interval that has a register is *active*
//! where it is live, *inactive* in its holes, and forgotten once it has ended. The current interval can
//! take a register that no active interval has, nor an inactive one that it overlaps.
//!
//! If there is none, whatever weighs least is spilled: the current interval, or those in the way of one
//! register. A spilled interval lives in memory from its start to its end. But most instructions need
//! their operands in registers, so it leaves behind a tiny *piece* for each, which cannot be spilled.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::intervals::{Interval, IntervalId, Intervals, UNSPILLABLE};
use super::liveness::Lifetime;
use crate::kernel::registers::{Class, Register};

/// What became of one interval when its turn came.
pub(in crate::kernel) struct Step {
    pub interval: IntervalId,
    pub decision: Decision,
}

pub(in crate::kernel) enum Decision {
    /// It took a free register.
    Free(Register),
    /// It took a register from these, which were spilled.
    Evicted(Register, Vec<IntervalId>),
    /// It was spilled, since it weighs no more than these, which hold the cheapest register.
    Spilled(Vec<IntervalId>),
}

struct Scan<'a> {
    intervals: &'a mut Intervals,
    /// The registers to hand out, for each class.
    registers: [Vec<Register>; 2],
    unhandled: BinaryHeap<Reverse<(u32, IntervalId)>>,
    active: Vec<IntervalId>,
    inactive: Vec<IntervalId>,
}

/// Gives each interval one of the first `limit` registers of its class, or spills it.
pub(super) fn scan(intervals: &mut Intervals, limit: usize) -> Vec<Step> {
    let registers = [Class::General, Class::Vector]
        .map(|class| class.allocatable().into_iter().take(limit).collect());
    let (unhandled, active, inactive) = Default::default();
    let mut scan = Scan { intervals, registers, unhandled, active, inactive };
    for (id, interval) in scan.intervals.all.iter().filter(|(_, it)| !it.members.is_empty()) {
        match interval.register {
            // The uses of a physical register are in the way from the outset.
            Some(_) => scan.inactive.push(id),
            None => scan.unhandled.push(Reverse((interval.lifetime.start(), id))),
        }
    }
    let mut steps = Vec::new();
    while let Some(Reverse((position, current))) = scan.unhandled.pop() {
        scan.advance_to(position);
        steps.push(Step { interval: current, decision: scan.decide(current, position) });
    }
    steps
}

impl Scan<'_> {
    fn advance_to(&mut self, position: u32) {
        let all = &self.intervals.all;
        self.inactive.append(&mut self.active);
        self.inactive.retain(|&id| all[id].lifetime.end() > position);
        self.active.extend(self.inactive.extract_if(.., |id| all[*id].lifetime.covers(position)));
    }

    fn decide(&mut self, current: IntervalId, position: u32) -> Decision {
        let (all, interval) = (&self.intervals.all, &self.intervals.all[current]);
        let overlapping =
            self.inactive.iter().filter(|&&id| all[id].lifetime.overlaps(&interval.lifetime));
        let rivals: Vec<_> = self.active.iter().chain(overlapping).copied().collect();
        let holders =
            |register| rivals.iter().copied().filter(move |&id| all[id].register == Some(register));

        let choices = &self.registers[interval.contents.class as usize];
        let hint = interval.hint.filter(|hint| choices.contains(hint));
        let mut preferred = hint.into_iter().chain(choices.iter().copied());
        if let Some(free) = preferred.find(|&register| holders(register).next().is_none()) {
            self.assign(current, free);
            return Decision::Free(free);
        }

        let price =
            |register| holders(register).fold(0, |sum: u64, id| sum.saturating_add(all[id].weight));
        // Among equals, the interval that ends last frees its register for the longest.
        let last_end = |register| holders(register).map(|id| all[id].lifetime.end()).max();
        let cheapest = choices.iter().copied().min_by_key(|&it| (price(it), Reverse(last_end(it))));
        let cheapest = cheapest.expect("each class has registers");
        let (price, victims) = (price(cheapest), Vec::from_iter(holders(cheapest)));
        if price == UNSPILLABLE || interval.weight <= price && !interval.is_all_demands() {
            assert!(
                interval.weight != UNSPILLABLE,
                "one instruction needs more registers than there are"
            );
            self.spill(current, position);
            return Decision::Spilled(victims);
        }
        self.active.retain(|id| !victims.contains(id));
        self.inactive.retain(|id| !victims.contains(id));
        victims.iter().for_each(|&victim| self.spill(victim, position));
        self.assign(current, cheapest);
        Decision::Evicted(cheapest, victims)
    }

    fn assign(&mut self, id: IntervalId, register: Register) {
        self.intervals.all[id].register = Some(register);
        self.active.push(id);
    }

    /// The pieces that lie before `position` keep the interval's register. The others wait their turn.
    fn spill(&mut self, id: IntervalId, position: u32) {
        let all = &mut self.intervals.all;
        let held = all[id].register.take();
        for demand in all[id].demands.clone() {
            let (start, register) = (demand.start, held.filter(|_| demand.end <= position));
            let piece = all.push(Interval {
                members: all[id].members[..1].to_vec(),
                lifetime: Lifetime(vec![demand]),
                weight: UNSPILLABLE,
                register,
                demands: Vec::new(),
                pieces: Vec::new(),
                ..all[id]
            });
            all[id].pieces.push(piece);
            self.unhandled.extend(register.is_none().then_some(Reverse((start, piece))));
        }
    }
}

impl Interval {
    /// Whether its pieces would be as long as it is, so that spilling it would gain nothing.
    fn is_all_demands(&self) -> bool {
        let positions = |ranges: &[Range<u32>]| ranges.iter().map(|it| it.len()).sum::<usize>();
        positions(&self.demands) == positions(&self.lifetime.0)
    }
}
