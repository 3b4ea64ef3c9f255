//! What the register allocator found and decided, for people to read.

use std::ops::Range;

use loupec_ir::{Location, Value};

use super::Kernel;
use super::allocate::{Decision, IntervalId, Lifetime, Step, UNSPILLABLE, lifetimes};
use super::registers::{Class, Register};

/// Virtual registers that share a physical one, or a spill slot.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LiveInterval {
    /// What it is called: as the first of its members that has a name in the IR.
    pub name: String,
    /// The virtual registers that have been coalesced into it.
    pub members: Vec<String>,
    /// Whether it needs a vector register, and not a general one.
    pub is_vector: bool,
    /// The positions at which it is live.
    pub ranges: Vec<Range<u32>>,
    /// The cost of spilling it: how often it is guessed to be read or written. A physical register
    /// that instructions name has none.
    pub weight: Option<u64>,
    /// The register that it gets, unless it is spilled.
    pub register: Option<String>,
}

/// A node of the interference graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InterferenceNode {
    /// A virtual register, or a physical one that instructions name.
    pub name: String,
    /// The registers of its class that are live together with it.
    pub neighbours: Vec<String>,
    /// The registers that it is copied from or to.
    pub copies: Vec<String>,
    /// The register that it gets, unless it is spilled.
    pub register: Option<String>,
}

/// One turn of the linear scan.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScanStep {
    /// Where the interval starts.
    pub position: u32,
    /// The interval whose turn it is.
    pub interval: String,
    /// The intervals of its class that are live here and have a register, each with that register.
    pub active: Vec<String>,
    /// The register that it gets now, unless it is spilled.
    pub register: Option<String>,
    /// Why, in words.
    pub reason: String,
}

/// An interval that lives in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Spill {
    /// The name of the interval.
    pub interval: String,
    /// The value of the IR that it is named after, if any.
    pub value: Option<Value>,
    /// The first place in the source that mentions it.
    pub location: Location,
    /// Whether it is a constant, which is made again and needs no slot.
    pub is_constant: bool,
    /// Whether an innermost loop reads or writes it.
    pub is_in_innermost_loop: bool,
    /// Why it was this one, in words.
    pub reason: String,
}

impl Kernel<'_> {
    /// The live intervals, in the order of their starts.
    pub fn intervals(&self) -> Vec<LiveInterval> {
        let intervals = &self.allocation.intervals;
        let mut ids: Vec<_> = intervals.all.keys().filter(|&id| self.is_whole(id)).collect();
        ids.sort_by_key(|&id| intervals.all[id].lifetime.start());
        let show = |id| {
            let interval = &intervals.all[id];
            let mut members = interval.members.clone();
            members.sort();
            LiveInterval {
                name: self.interval_name(id),
                members: members.into_iter().map(|member| self.name(member)).collect(),
                is_vector: interval.contents.class == Class::Vector,
                ranges: interval.lifetime.0.clone(),
                weight: Some(interval.weight).filter(|&weight| weight != UNSPILLABLE),
                register: interval.register.map(Register::name),
            }
        };
        ids.into_iter().map(show).collect()
    }

    /// The interference graph, before any coalescing. The scan itself never builds it.
    pub fn interference(&self) -> Vec<InterferenceNode> {
        let (lifetimes, copies) = (lifetimes(&self.code), self.code.copies_by_frequency());
        let mut nodes: Vec<_> = lifetimes.iter().filter(|(_, it)| !it.0.is_empty()).collect();
        nodes.sort_by_key(|(_, lifetime)| lifetime.start());
        let class = |register| self.code.registers[register].class;
        let show = |&(register, lifetime): &(Register, &Lifetime)| {
            let earlier_start =
                nodes.iter().take_while(|(_, other)| other.start() < lifetime.end());
            let rivals = earlier_start
                .filter(|&&(other, _)| other != register && class(other) == class(register));
            let neighbours = rivals.filter(|(_, other)| other.overlaps(lifetime));
            let sides = copies.iter().filter(|copy| copy.contains(&register)).flatten();
            let mut partners: Vec<_> = sides.copied().filter(|&side| side != register).collect();
            partners.sort();
            partners.dedup();
            InterferenceNode {
                name: self.name(register),
                neighbours: neighbours.map(|&(other, _)| self.name(other)).collect(),
                copies: partners.into_iter().map(|partner| self.name(partner)).collect(),
                register: self.allocation.intervals.get(register).register.map(Register::name),
            }
        };
        nodes.iter().map(show).collect()
    }

    /// The scan, step by step.
    pub fn steps(&self) -> Vec<ScanStep> {
        let all = &self.allocation.intervals.all;
        let fixed =
            all.iter().filter(|(_, it)| it.members.first().is_some_and(|it| it.is_physical()));
        let mut holders: Vec<_> = fixed.map(|(id, interval)| (id, interval.members[0])).collect();
        let show = |Step { interval: current, decision }: &Step| {
            let (position, class) = (all[*current].lifetime.start(), all[*current].contents.class);
            holders.retain(|&(id, _)| all[id].lifetime.end() > position);
            let is_active = |&&(id, register): &&(_, Register)| {
                register.class() == class && all[id].lifetime.covers(position)
            };
            let with_register =
                |&(id, register): &(IntervalId, Register)| match all[id].members[0] == register {
                    true => register.name(),
                    false => format!("{} in {}", self.interval_name(id), register.name()),
                };
            let active = holders.iter().filter(is_active).map(with_register).collect();
            let weight = self.weighed(&[*current]);
            let (register, reason) = match *decision {
                Decision::Free(register) if all[*current].hint == Some(register) => {
                    (Some(register), "it is free, and saves a copy".into())
                }
                Decision::Free(register) => (Some(register), "it is free".into()),
                Decision::Evicted(register, ref victims) => {
                    holders.retain(|(id, _)| !victims.contains(id));
                    (
                        Some(register),
                        format!(
                            "none is free, so {} is spilled for {weight}",
                            self.weighed(victims)
                        ),
                    )
                }
                Decision::Spilled(ref holders) => (
                    None,
                    format!(
                        "none is free, and {weight} is no dearer than {}",
                        self.weighed(holders)
                    ),
                ),
            };
            holders.extend(register.map(|register| (*current, register)));
            let (interval, register) = (self.interval_name(*current), register.map(Register::name));
            ScanStep { position, interval, active, register, reason }
        };
        self.allocation.steps.iter().map(show).collect()
    }

    /// What was spilled, in the order of the decisions.
    pub fn spills(&self) -> Vec<Spill> {
        let mut spills = Vec::new();
        for Step { interval: current, decision } in &self.allocation.steps {
            let interval = &self.allocation.intervals.all[*current];
            let (victims, verdict) = match decision {
                Decision::Free(_) => continue,
                Decision::Evicted(_, victims) => {
                    (&victims[..], format!("it gave way to {}", self.weighed(&[*current])))
                }
                Decision::Spilled(holders) => (
                    std::slice::from_ref(current),
                    format!("the cheapest to give way was {}", self.weighed(holders)),
                ),
            };
            let class = interval.contents.class;
            let count = class.allocatable().len().min(self.register_limit);
            let kind = if class == Class::General { "general" } else { "vector" };
            let shortage = format!(
                "none of the {count} {kind} registers is free at position {}",
                interval.lifetime.start()
            );
            spills.extend(victims.iter().map(|&victim| {
                let weight = self.allocation.intervals.all[victim].weight;
                self.spill(victim, format!("{shortage}; its weight is {weight}, and {verdict}"))
            }));
        }
        spills
    }

    fn spill(&self, id: IntervalId, reason: String) -> Spill {
        let intervals = &self.allocation.intervals;
        let users = self.code.instructions().filter(|(_, instruction)| {
            let is_passed = instruction.target().is_some() || intervals.is_needless(instruction);
            !is_passed && instruction.references().any(|it| intervals.id_of(it.register) == id)
        });
        let (mut location, mut is_in_innermost_loop) = (Location::UNKNOWN, false);
        for (block, instruction) in users {
            let place = instruction.origin.map(|origin| origin.location(self.function));
            location = if location.is_known() { location } else { place.unwrap_or_default() };
            is_in_innermost_loop |= block.is_innermost && !block.is_fallback;
        }
        let contents = self.code.registers[self.namesake(id)];
        let is_constant = contents.constant.is_some();
        let (interval, value) = (self.interval_name(id), contents.value.map(|(value, _)| value));
        Spill { interval, value, location, is_constant, is_in_innermost_loop, reason }
    }

    /// Whether an interval is neither a piece of a spilled one, nor coalesced into another.
    fn is_whole(&self, id: IntervalId) -> bool {
        let intervals = &self.allocation.intervals;
        intervals.all[id].members.first().is_some_and(|&first| intervals.id_of(first) == id)
    }

    /// The member that says the most: a variable of the source, or else a value of the IR.
    fn namesake(&self, id: IntervalId) -> Register {
        let intervals = &self.allocation.intervals;
        let members = intervals.get(intervals.all[id].members[0]).members.iter().copied();
        let obscurity = |member: Register| match self.code.registers[member].value {
            Some((value, _)) => u8::from(self.function[value].name().stem.is_none()),
            None => 2,
        };
        members.min_by_key(|&member| (obscurity(member), member)).expect("it has a member")
    }

    /// A piece is named after its interval and its position, as `%sum@12`.
    fn interval_name(&self, id: IntervalId) -> String {
        let (name, interval) = (self.name(self.namesake(id)), &self.allocation.intervals.all[id]);
        if self.is_whole(id) { name } else { format!("{name}@{}", interval.lifetime.start()) }
    }

    /// "`%a` (weight 12) and `%b` (weight 3)".
    fn weighed(&self, ids: &[IntervalId]) -> String {
        let show = |&id: &IntervalId| match self.allocation.intervals.all[id].weight {
            UNSPILLABLE => format!("`{}` (which must have a register)", self.interval_name(id)),
            weight => format!("`{}` (weight {weight})", self.interval_name(id)),
        };
        Vec::from_iter(ids.iter().map(show)).join(" and ")
    }
}
