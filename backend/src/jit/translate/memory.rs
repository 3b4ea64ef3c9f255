//! Addresses, loads and stores.
//!
//! Every access aims for the mode `[base + index * scale + displacement]`. All globals share one
//! base register. A load with one user waits until that user is translated, or until something may
//! write, because Cranelift folds a load only into the instruction just after it.

use cranelift_codegen::ir::{self as clif, InstBuilder, MemFlagsData, types};
use loupec_ir::{Definition, Opcode, Scalar, Type, Value};

use super::Translator;
use super::frame::Home;
use super::values::{
    Parts, REGISTER_BITS, REGISTER_BYTES, integer_type, part_count, register_of, scalar_type,
};
use crate::jit::helpers::Helper;
use crate::origin::Origin;

/// More than this is cleared by a call.
const LARGEST_INLINE_ZERO: u64 = 256;

pub(super) const FLAGS: MemFlagsData = MemFlagsData::new().with_notrap();

/// A register plus a constant, which leaves room for the offsets of a vector's parts.
pub(super) type Address = (clif::Value, i32);

impl Translator<'_> {
    pub(super) fn memory(&mut self, value: Value, opcode: Opcode, operands: &[Value]) -> Parts {
        match opcode {
            Opcode::Load => return self.load(value),
            Opcode::Element(scalar) => {
                let address = self.address(value, scalar);
                return Parts::from_elem(self.sum(address), 1);
            }
            Opcode::Allocate(scalar) => {
                let arguments =
                    [self.site(value), self.single(operands[0]), self.word(scalar.bytes().into())];
                self.emit_delayed_loads();
                return self.call_helper(Helper::Allocate, &arguments, Some(types::I64));
            }
            Opcode::MaskedLoad | Opcode::Gather => return self.load_lanes(value, opcode, operands),
            Opcode::MaskedStore => self.store_lanes(operands),
            Opcode::CompressedStore => self.store_compressed(operands),
            Opcode::Store => self.store(value, operands[0]),
            Opcode::Zero(scalar) => self.zero(scalar, operands[0], operands[1]),
            _ => {
                let pointer = self.single(operands[0]);
                self.emit_delayed_loads();
                self.call_helper(Helper::Release, &[pointer], None);
            }
        }
        Parts::new()
    }

    pub(super) fn delay_load(&mut self, load: Value) {
        // Otherwise a long chain of loads would be emitted by as deep a recursion.
        for &operand in self.function.operands(load) {
            if self.function.opcode(operand) == Some(Opcode::Load) {
                self.emit_if_delayed(operand);
            }
        }
        self.delayed_loads.push(load);
    }

    pub(super) fn emit_delayed_loads(&mut self) {
        for load in std::mem::take(&mut self.delayed_loads) {
            self.emit_if_delayed(load);
        }
    }

    pub(super) fn emit_if_delayed(&mut self, value: Value) {
        if self.values[value].is_empty() {
            let user = self.builder.srcloc();
            self.builder.set_srcloc(Origin::Instruction(value).encode());
            self.values[value] = self.load(value);
            self.builder.set_srcloc(user);
        }
    }

    /// The extension of a load that is still waiting, in one instruction. Left to itself, Cranelift
    /// joins the two only if the result has one user, and a subscript has its check as well.
    pub(super) fn extending_load(
        &mut self,
        opcode: Opcode,
        to: Type,
        load: Value,
    ) -> Option<clif::Value> {
        let (from, wide) = (self.type_of(load).scalar, scalar_type(to.scalar));
        let is_waiting = |&delayed: &Value| delayed == load && self.values[load].is_empty();
        let extends =
            matches!(opcode, Opcode::SignExtend | Opcode::ZeroExtend) && from.is_integer();
        let position = extends.then(|| self.delayed_loads.iter().rposition(is_waiting))??;
        self.delayed_loads.remove(position);
        let (base, offset) = self.address(load, from);
        Some(match (from, opcode == Opcode::SignExtend) {
            (Scalar::I8, true) => self.ins().sload8(wide, FLAGS, base, offset),
            (Scalar::I8, false) => self.ins().uload8(wide, FLAGS, base, offset),
            (Scalar::I16, true) => self.ins().sload16(wide, FLAGS, base, offset),
            (Scalar::I16, false) => self.ins().uload16(wide, FLAGS, base, offset),
            (_, true) => self.ins().sload32(FLAGS, base, offset),
            (_, false) => self.ins().uload32(FLAGS, base, offset),
        })
    }

    fn load(&mut self, value: Value) -> Parts {
        let ty = self.type_of(value);
        let (lane, (base, offset)) = (scalar_type(ty.scalar), self.address(value, ty.scalar));
        if !ty.is_vector() {
            self.recent_load = Some((value, (base, offset)));
            return Parts::from_elem(self.ins().load(lane, FLAGS, base, offset), 1);
        }
        let (part, bits) = (register_of(lane), u32::from(ty.lanes) * lane.bits());
        let load_part = |index: usize| {
            let loaded = if bits >= REGISTER_BITS {
                self.load_register(part, (base, offset + index as i32 * REGISTER_BYTES as i32))
            } else {
                // Not a byte more may be read: the array may end there.
                let low = self.ins().load(integer_type(bits), FLAGS, base, offset);
                let low = self.resize_scalar(integer_type(bits.max(32)), low, false);
                let whole =
                    self.ins().scalar_to_vector(register_of(integer_type(bits.max(32))), low);
                self.cast(part, whole)
            };
            if ty.scalar == Scalar::Bool { self.ins().ineg(loaded) } else { loaded }
        };
        (0..part_count(ty.lanes, lane.bits())).map(load_part).collect()
    }

    /// Without AVX, an operand of 16 bytes in memory must be aligned. Cranelift forgets that for
    /// `cmpps` and `cmppd`, so a cast that changes nothing keeps the load out of its user.
    fn load_register(&mut self, ty: clif::Type, (base, offset): Address) -> clif::Value {
        let loaded = self.ins().load(ty, FLAGS, base, offset);
        match self.compiler.has_avx {
            true => loaded,
            false => self.ins().bitcast(ty, MemFlagsData::new(), loaded),
        }
    }

    fn store(&mut self, value: Value, stored: Value) {
        let ty = self.type_of(stored);
        // Cranelift updates a cell in one instruction only if it sees one address.
        let is_same = |&(load, _): &(Value, Address)| {
            let updates = self.function.operands(stored).contains(&load);
            updates
                && self.type_of(load) == ty
                && self.function.access(load) == self.function.access(value)
        };
        let known = self.recent_load.filter(is_same).map(|(_, address)| address);
        let (base, offset) = known.unwrap_or_else(|| self.address(value, ty.scalar));
        let parts = match ty.scalar {
            Scalar::Bool if ty.is_vector() => {
                self.mask(stored, 8).iter().map(|&part| self.ins().ineg(part)).collect()
            }
            _ => self.parts(stored),
        };
        self.emit_delayed_loads();
        let bits = u32::from(ty.lanes) * 8 * ty.scalar.bytes();
        for (index, mut part) in (0..).zip(parts) {
            if ty.is_vector() && bits < REGISTER_BITS {
                let whole = self.cast(register_of(integer_type(bits)), part);
                part = self.ins().extractlane(whole, 0);
            }
            self.ins().store(FLAGS, part, base, offset + index * REGISTER_BYTES as i32);
        }
    }

    /// Cranelift has neither masks nor gathers, so each lane has an address of its own.
    fn load_lanes(&mut self, value: Value, opcode: Opcode, operands: &[Value]) -> Parts {
        let (ty, pointer) = (self.type_of(value), self.single(operands[0]));
        let load_lane = |lane| {
            let address = if opcode == Opcode::Gather {
                let index = self.lane(operands[1], lane);
                let offset = self.scale(index, ty.scalar);
                self.ins().iadd(pointer, offset)
            } else {
                self.masked_address(pointer, operands[1], lane, ty.scalar)
            };
            self.ins().load(scalar_type(ty.scalar), FLAGS, address, 0)
        };
        let lanes: Vec<_> = (0..ty.lanes).map(load_lane).collect();
        self.pack(ty, &lanes)
    }

    fn store_lanes(&mut self, operands: &[Value]) {
        self.emit_delayed_loads();
        let (ty, pointer) = (self.type_of(operands[0]), self.single(operands[1]));
        for lane in 0..ty.lanes {
            let address = self.masked_address(pointer, operands[2], lane, ty.scalar);
            let stored = self.lane(operands[0], lane);
            self.ins().store(FLAGS, stored, address, 0);
        }
    }

    /// No branch could be predicted, so the lanes that are not wanted go to a word in the frame.
    fn store_compressed(&mut self, operands: &[Value]) {
        self.emit_delayed_loads();
        let (ty, mut pointer, zero) =
            (self.type_of(operands[0]), self.single(operands[1]), self.word(0));
        let decoy = self.spill_words(&[zero]);
        for lane in 0..ty.lanes {
            let (stored, is_wanted) = (self.lane(operands[0], lane), self.lane(operands[2], lane));
            let address = self.ins().select(is_wanted, pointer, decoy);
            self.ins().store(FLAGS, stored, address, 0);
            let count = self.resize_scalar(types::I64, is_wanted, false);
            let step = self.scale(count, ty.scalar);
            pointer = self.ins().iadd(pointer, step);
        }
    }

    /// The address of a lane or, if its mask is false, of a zero in the frame.
    fn masked_address(
        &mut self,
        pointer: clif::Value,
        mask: Value,
        lane: u8,
        scalar: Scalar,
    ) -> clif::Value {
        let zero = self.word(0);
        let decoy = self.spill_words(&[zero]);
        let address = self.sum((pointer, i32::from(lane) * scalar.bytes() as i32));
        let is_wanted = self.lane(mask, lane);
        self.ins().select(is_wanted, address, decoy)
    }

    fn zero(&mut self, scalar: Scalar, pointer: Value, count: Value) {
        self.emit_delayed_loads();
        if let Some(count) = self.function.as_constant(count) {
            return self.clear(pointer, count.bits().saturating_mul(scalar.bytes().into()));
        }
        let (pointer, count) = (self.single(pointer), self.single(count));
        let bytes = self.scale(count, scalar);
        self.call_helper(Helper::Zero, &[pointer, bytes], None);
    }

    pub(super) fn clear(&mut self, pointer: Value, bytes: u64) {
        if bytes > LARGEST_INLINE_ZERO {
            let arguments = [self.single(pointer), self.word(bytes)];
            self.call_helper(Helper::Zero, &arguments, None);
            return;
        }
        let Some(power) = bytes.checked_ilog2() else { return };
        let (bytes, width) = (bytes as i32, (1 << power).min(REGISTER_BYTES));
        let ty = if width == REGISTER_BYTES { types::I8X16 } else { integer_type(8 * width) };
        let (base, displacement) = self.base(pointer);
        let ((base, offset), zero) = (self.displace(base, displacement), self.bits(ty, 0));
        // The last store may overlap the one before it.
        for start in (0..bytes).step_by(width as usize) {
            self.ins().store(FLAGS, zero, base, offset + start.min(bytes - width as i32));
        }
    }

    /// The address of a global or a slot, in a register.
    pub(super) fn address_value(&mut self, pointer: Value) -> clif::Value {
        let (base, displacement) = self.base(pointer);
        let address = self.displace(base, displacement);
        self.sum(address)
    }

    fn address(&mut self, value: Value, scalar: Scalar) -> Address {
        let access = self.function.access(value).expect("it names an element");
        let (mut base, mut displacement) = self.base(access.base());
        let (mut index, mut constant) = access.first().map_or((None, 0), |first| self.split(first));
        for subscript in access.inner() {
            match self.function.as_integer(subscript.extent) {
                Some(extent) => constant = constant.wrapping_mul(extent),
                None if constant != 0 => {
                    let known = self.word(std::mem::take(&mut constant) as u64);
                    index = self.add(index, Some(known));
                }
                None => {}
            }
            let extent = self.single(subscript.extent);
            let row = index.map(|index| self.ins().imul(index, extent));
            let (inner, inner_constant) = self.split(subscript.index);
            (index, constant) = (self.add(row, inner), constant.wrapping_add(inner_constant));
        }
        displacement = displacement.wrapping_add(constant.wrapping_mul(scalar.bytes().into()));
        if i32::try_from(displacement).is_err() {
            (base, displacement) = (self.displace(base, displacement).0, 0);
        }
        if let Some(index) = index {
            let scaled = self.scale(index, scalar);
            base = self.ins().iadd(base, scaled);
        }
        self.displace(base, displacement)
    }

    /// A pointer as a register plus a constant.
    fn base(&mut self, pointer: Value) -> (clif::Value, i64) {
        match self.function[pointer].definition {
            Definition::Global(global) => {
                (self.globals(), self.compiler.globals.offsets[global] as i64)
            }
            Definition::Slot { .. } => match self.homes[&pointer] {
                Home::Frame(slot) => (self.ins().stack_addr(types::I64, slot, 0), 0),
                Home::Arrays(offset) => (self.array_frame.expect("it was reserved"), offset as i64),
            },
            _ => (self.single(pointer), 0),
        }
    }

    /// An index as a register, if it needs one, plus a constant.
    fn split(&mut self, index: Value) -> (Option<clif::Value>, i64) {
        let (variable, constant) = self.plan.split_subscript(self.function, index);
        (variable.map(|variable| self.single(variable)), constant)
    }

    fn add(&mut self, x: Option<clif::Value>, y: Option<clif::Value>) -> Option<clif::Value> {
        x.zip(y).map(|(x, y)| self.ins().iadd(x, y)).or(x).or(y)
    }

    fn scale(&mut self, count: clif::Value, scalar: Scalar) -> clif::Value {
        match scalar.bytes().ilog2() {
            0 => count,
            shift => self.ins().ishl_imm_u(count, i64::from(shift)),
        }
    }

    fn displace(&mut self, base: clif::Value, displacement: i64) -> Address {
        match i32::try_from(displacement) {
            Ok(offset) if offset < i32::MAX - 1024 => (base, offset),
            _ => {
                let displacement = self.bits(types::I64, displacement as u64);
                (self.ins().iadd(base, displacement), 0)
            }
        }
    }

    fn sum(&mut self, (base, offset): Address) -> clif::Value {
        if offset == 0 { base } else { self.ins().iadd_imm_s(base, i64::from(offset)) }
    }
}
