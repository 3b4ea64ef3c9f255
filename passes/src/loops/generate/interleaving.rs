//! Interleaved accesses: lanes whose cells lie a few elements apart, as those of `rgb[i][1]` do.
//!
//! The cells that one iteration touches within a stride form a *group*, such as the red, green and
//! blue of a pixel. A strip's groups lie side by side, so a few whole vectors hold them all, and a
//! shuffle picks out the lanes of each member. Storing goes the other way, if the group has no gap.
//! See Nuzman, Rosen and Zaks, "Auto-Vectorization of Interleaved Data for SIMD" (2006).

use loupec_ir::{Opcode, Type, Value};

use super::arrays::{Address, Arrays};
use super::builder::NestBuilder;
use super::enclosing::Enclosing;
use crate::loops::cost::INTERLEAVED;

pub(super) struct InterleavedGroup {
    /// In the order of memory, each with how many elements it lies past the first.
    members: Vec<(i64, Address)>,
    /// How many elements it moves from lane to lane, up or down.
    stride: i64,
    lanes: i64,
}

impl InterleavedGroup {
    pub(super) fn is_whole(&self) -> bool {
        self.members.len() as i64 == self.stride.abs()
    }

    pub(super) fn cells(&self) -> impl Iterator<Item = &Address> {
        self.members.iter().map(|(_, address)| address)
    }

    /// How far the lowest cell of the strip lies past the first member's in the first lane.
    fn start(&self) -> i64 {
        (self.stride * (self.lanes - 1)).min(0)
    }

    /// How far a lane of the member at `offset` lies past the lowest cell.
    fn position(&self, offset: i64, lane: i64) -> i64 {
        offset + self.stride * lane - self.start()
    }
}

impl Arrays {
    /// The group that `address` forms with some of `others`, if its stride is a short one.
    pub(super) fn group<'a>(
        &self,
        at: &Enclosing,
        address: &'a Address,
        others: impl Iterator<Item = &'a Address>,
    ) -> Option<InterleavedGroup> {
        let (strip, array) = (at.vector()?, &self.layouts[address.array].array);
        let steps = address.subscripts.iter().map(|form| form.coefficient(strip.level.counter));
        let stride = array.elements_across(steps).filter(|it| INTERLEAVED.contains(&it.abs()))?;
        let placed = |other: &'a Address| {
            let pairs = other.subscripts.iter().zip(&address.subscripts);
            let gaps: Option<Vec<_>> = pairs.map(|(its, own)| its.offset_from(own)).collect();
            Some((array.elements_across(gaps?)?, other))
        };
        let others = others.filter(|other| other.array == address.array);
        let mut all: Vec<_> = others.chain([address]).filter_map(placed).collect();
        all.sort();
        all.dedup_by_key(|(offset, _)| *offset);

        // Each member must find the same group, so groups are counted off from the lowest cell.
        let mut first = all[0].0;
        for &(offset, _) in all.iter().take_while(|(offset, _)| *offset <= 0) {
            first = if offset < first + stride.abs() { first } else { offset };
        }
        all.retain(|(offset, _)| (first..first + stride.abs()).contains(offset));
        let members = all.into_iter().map(|(offset, member)| (offset - first, member.clone()));
        Some(InterleavedGroup { members: members.collect(), stride, lanes: strip.width })
    }

    /// The lanes of `address`, if it is worth loading whole vectors for them.
    pub(super) fn load_from_group(
        &self,
        builder: &mut NestBuilder,
        at: &Enclosing,
        address: &Address,
        ty: Type,
    ) -> Option<Value> {
        let group = self.group(at, address, self.neighbours.iter())?;
        let &(offset, _) = group.members.iter().find(|(_, member)| member == address)?;
        // Another task may be writing the gaps.
        let is_safe = group.is_whole() || !self.shared.contains(&address.array);
        if !is_safe || group.stride.abs() >= group.lanes * group.members.len() as i64 {
            return None;
        }
        // The last vector ends with the last cell that is wanted, since the array may end there too.
        let (lanes, (last_member, _)) = (group.lanes, group.members.last()?);
        let last_start = group.stride.abs() * (lanes - 1) + last_member + 1 - lanes;
        let starts: Vec<_> = (0..last_start).step_by(lanes as usize).chain([last_start]).collect();
        let pointer = self.pointer_to(builder, &group);
        let load = |start: &i64| {
            let index = builder.long(group.start() + start);
            builder.load(ty, &[pointer, index])
        };
        let vectors: Vec<_> = starts.iter().map(load).collect();
        let source = |lane| {
            let position = group.position(offset, lane);
            let vector = position / lanes;
            vector * lanes + position - starts[vector as usize]
        };
        Some(builder.shuffle(&vectors, source))
    }

    /// Stores a whole group, whose members have these `values`.
    pub(super) fn store_group(
        &self,
        builder: &mut NestBuilder,
        group: &InterleavedGroup,
        values: &[Value],
    ) {
        let (pointer, lanes, size) =
            (self.pointer_to(builder, group), group.lanes, group.stride.abs());
        for start in (0..size).map(|vector| vector * lanes) {
            let source = |lane| {
                let (member, rank) = ((start + lane) % size, (start + lane) / size);
                member * lanes + if group.stride > 0 { rank } else { lanes - 1 - rank }
            };
            let (vector, index) =
                (builder.shuffle(values, source), builder.long(group.start() + start));
            builder.store(vector, &[pointer, index]);
        }
    }

    /// The address of the first member, in the first lane.
    fn pointer_to(&self, builder: &mut NestBuilder, group: &InterleavedGroup) -> Value {
        let Address { array, subscripts } = &group.members[0].1;
        let subscripts: Vec<_> = subscripts.iter().map(|form| builder.form(form)).collect();
        let (access, element) =
            (self.access(builder, *array, &subscripts), self.layouts[*array].array.element);
        builder.instruction(Opcode::Element(element), Type::POINTER, &access)
    }
}
