//! Vectors: part by part where the processor has an instruction, and lane by lane where not.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use loupec_ir::Opcode::{self, *};
use loupec_ir::{Constant, Scalar, Shape, Type, Value};

use super::Translator;
use super::values::{Parts, integer_type, part_count, part_types, register_of};

impl Translator<'_> {
    pub(super) fn vector(&mut self, value: Value, opcode: Opcode, operands: &[Value]) -> Parts {
        let (from, ty) = (self.type_of(operands[0]), self.type_of(value));
        let parts = match opcode {
            _ if !opcode.has_vector_form(ty.scalar) => None,
            _ if opcode.shape() == Shape::Convert => self.convert_vector(opcode, operands[0], ty),
            ShiftLeft | SignedShiftRight | UnsignedShiftRight => {
                self.shift(opcode, operands[0], operands[1])
            }
            Select => Some(self.select_lanes(ty, operands)),
            _ if from.scalar == Scalar::Bool => {
                let bits = self.mask_bits(operands);
                let inputs: Vec<_> =
                    operands.iter().map(|&operand| self.mask(operand, bits)).collect();
                Some(self.part_by_part(&inputs, |this, inputs| this.direct(opcode, inputs)))
            }
            _ => {
                let inputs: Vec<_> = operands.iter().map(|&operand| self.parts(operand)).collect();
                Some(self.part_by_part(&inputs, |this, inputs| this.one_part(opcode, inputs)))
            }
        };
        parts.unwrap_or_else(|| self.lane_by_lane(value, operands))
    }

    fn part_by_part(
        &mut self,
        inputs: &[Parts],
        mut operation: impl FnMut(&mut Self, &[clif::Value]) -> clif::Value,
    ) -> Parts {
        let column = |part: usize| inputs.iter().map(|input| input[part]).collect::<Parts>();
        (0..inputs[0].len()).map(|part| operation(self, &column(part))).collect()
    }

    fn lane_by_lane(&mut self, value: Value, operands: &[Value]) -> Parts {
        let ty = self.type_of(value);
        let compute = |lane| {
            let inputs: Parts = operands.iter().map(|&operand| self.lane(operand, lane)).collect();
            self.one_lane(value, &inputs)
        };
        let lanes: Vec<_> = (0..ty.lanes).map(compute).collect();
        self.pack(ty, &lanes)
    }

    fn one_part(&mut self, opcode: Opcode, inputs: &[clif::Value]) -> clif::Value {
        match (opcode, inputs) {
            (FloatMinimum | FloatMaximum, &[x, y]) => {
                let wins = self.compare(
                    if opcode == FloatMinimum { FloatLess } else { FloatGreater },
                    x,
                    y,
                    true,
                );
                let chosen = self.blend(wins, x, y);
                let is_nan = self.ins().fcmp(FloatCC::Unordered, y, y);
                self.blend(is_nan, x, chosen)
            }
            (SignedMultiplyHigh | UnsignedMultiplyHigh, &[x, y]) => {
                let ty = self.register_type(x);
                let products = [false, true].map(|is_high| {
                    let [x, y] = [x, y]
                        .map(|half| self.widen_half(half, is_high, opcode == SignedMultiplyHigh));
                    self.ins().imul(x, y)
                });
                self.permute(ty, products, |lane| 2 * lane + 1)
            }
            (Multiply, &[x, y]) if self.register_type(x) == types::I8X16 => {
                self.multiply_bytes(x, y)
            }
            (SignedSaturatingAdd, &[x, y]) => self.ins().sadd_sat(x, y),
            (UnsignedSaturatingAdd, &[x, y]) => self.ins().uadd_sat(x, y),
            (SignedSaturatingSubtract, &[x, y]) => self.ins().ssub_sat(x, y),
            (UnsignedSaturatingSubtract, &[x, y]) => self.ins().usub_sat(x, y),
            (UnsignedAverage, &[x, y]) => self.ins().avg_round(x, y),
            _ => self.direct(opcode, inputs),
        }
    }

    /// The processor multiplies nothing narrower than 16 bits, so even and odd bytes take turns.
    fn multiply_bytes(&mut self, x: clif::Value, y: clif::Value) -> clif::Value {
        let [x, y] = [x, y].map(|part| self.cast(types::I16X8, part));
        let [low, high] = [0x00ff, 0xff00].map(|bits| self.bits(types::I16X8, bits));
        let eight = self.word(8);
        let (odd_x, odd_y) = (self.ins().ushr(x, eight), self.ins().band(y, high));
        let (even, odd) = (self.ins().imul(x, y), self.ins().imul(odd_x, odd_y));
        let even = self.ins().band(even, low);
        let product = self.ins().bor(even, odd);
        self.cast(types::I8X16, product)
    }

    /// The processor shifts all lanes by one count.
    fn shift(&mut self, opcode: Opcode, x: Value, count: Value) -> Option<Parts> {
        let count = self.uniform(count)?;
        Some(self.parts(x).iter().map(|&part| self.direct(opcode, &[part, count])).collect())
    }

    /// The scalar that is known to be in every lane.
    fn uniform(&mut self, vector: Value) -> Option<clif::Value> {
        match (self.function.as_constant(vector), self.function.operation(vector)) {
            (Some(constant), _) => Some(
                self.constant(Constant::from_bits(constant.ty().with_lanes(1), constant.bits()))[0],
            ),
            (_, Some((Splat, &[scalar]))) => Some(self.single(scalar)),
            _ => None,
        }
    }

    fn select_lanes(&mut self, ty: Type, operands: &[Value]) -> Parts {
        let is_mask = ty.scalar == Scalar::Bool;
        let bits = if is_mask { self.mask_bits(operands) } else { ty.scalar.bits() };
        let mut inputs = vec![self.mask(operands[0], bits)];
        for &choice in &operands[1..] {
            inputs.push(if is_mask { self.mask(choice, bits) } else { self.parts(choice) });
        }
        self.part_by_part(&inputs, |this, inputs| this.blend(inputs[0], inputs[1], inputs[2]))
    }

    /// The lanes of `x` where the mask is set, and of `y` elsewhere.
    pub(super) fn blend(
        &mut self,
        mask: clif::Value,
        x: clif::Value,
        y: clif::Value,
    ) -> clif::Value {
        let (ty, graph) = (self.register_type(x), &self.builder.func.dfg);
        let source = graph.value_def(mask).inst().map(|instruction| &graph.insts[instruction]);
        // Cranelift has `minps` and `maxps` for exactly this form.
        if let Some(&clif::InstructionData::FloatCompare { cond: FloatCC::LessThan, args, .. }) =
            source
            && (args == [x, y] || args == [y, x])
        {
            let mask = self.cast(ty, mask);
            return self.ins().bitselect(mask, x, y);
        }
        let lanes = if ty.lane_bits() == 16 { types::I8X16 } else { ty.as_int() };
        let [mask, x, y] = [mask, x, y].map(|part| self.cast(lanes, part));
        let chosen = self.ins().blendv(mask, x, y);
        self.cast(ty, chosen)
    }

    /// The width at which masks are combined: that of the first which is not a constant.
    pub(super) fn mask_bits(&mut self, masks: &[Value]) -> u32 {
        let computed = masks.iter().find(|&&mask| self.function.as_constant(mask).is_none());
        let part = self.single(*computed.unwrap_or(&masks[0]));
        self.register_type(part).lane_bits()
    }

    /// A vector of `bool`, with lanes of `bits`.
    pub(super) fn mask(&mut self, value: Value, bits: u32) -> Parts {
        let lanes = self.type_of(value).lanes;
        if let Some(constant) = self.function.as_constant(value) {
            let part = self.bits(register_of(integer_type(bits)), constant.bits().wrapping_neg());
            return Parts::from_elem(part, part_count(lanes, bits));
        }
        let parts = self.parts(value);
        self.resize(parts, lanes, bits, super::conversions::Resizing::Signed)
    }

    pub(super) fn shuffle(&mut self, opcode: Opcode, ty: Type, operands: &[Value]) -> Parts {
        match opcode {
            Splat => {
                let (scalar, mut types) = (self.single(operands[0]), part_types(ty));
                let (count, part) = (types.len(), types.next().expect("a vector has a part"));
                let lane = self.as_lane(ty, part, scalar);
                Parts::from_elem(self.ins().splat(part, lane), count)
            }
            Pack => {
                let lanes: Vec<_> = operands.iter().map(|&operand| self.single(operand)).collect();
                self.pack(ty, &lanes)
            }
            Extract => {
                let lane = self.function.as_integer(operands[1]).expect("a lane is a constant");
                Parts::from_elem(self.lane(operands[0], lane as u8), 1)
            }
            Shuffle => self.choose_lanes(ty, operands),
            Any | Count | Sum | DotProducts | AbsoluteDifferences => self.add_up(opcode, operands),
            LowHalf | HighHalf => {
                let (parts, is_high) = (self.parts(operands[0]), opcode == HighHalf);
                let half = parts.len() / 2;
                match parts[..] {
                    [part] if is_high => {
                        let moved = |lane| lane + u32::from(ty.lanes);
                        Parts::from_elem(
                            self.permute(self.register_type(part), [part; 2], moved),
                            1,
                        )
                    }
                    [_] => parts,
                    _ => parts[usize::from(is_high) * half..][..half].into(),
                }
            }
            _ => {
                let parts = self.parts(operands[0]);
                let part_type = self.register_type(parts[0]);
                let last = part_type.lane_count().min(ty.lanes.into()) - 1;
                parts
                    .iter()
                    .rev()
                    .map(|&part| self.permute(part_type, [part; 2], |lane| lane ^ last))
                    .collect()
            }
        }
    }

    /// The register of type `ty` whose each lane is lane `source(lane)` of the two `inputs`.
    pub(super) fn permute(
        &mut self,
        ty: clif::Type,
        inputs: [clif::Value; 2],
        source: impl Fn(u32) -> u32,
    ) -> clif::Value {
        let width = ty.lane_type().bytes();
        let bytes: Vec<_> = (0..ty.bytes())
            .map(|byte| (source(byte / width) * width + byte % width) as u8)
            .collect();
        let pattern = self.builder.func.dfg.immediates.push(bytes.into());
        let low = self.cast(types::I8X16, inputs[0]);
        let high = if inputs[1] == inputs[0] { low } else { self.cast(types::I8X16, inputs[1]) };
        let permuted = self.ins().shuffle(low, high, pattern);
        self.cast(ty, permuted)
    }

    pub(super) fn lane(&mut self, vector: Value, lane: u8) -> clif::Value {
        if let Some(scalar) = self.uniform(vector) {
            return scalar;
        }
        let parts = self.parts(vector);
        let per_part = self.register_type(parts[0]).lane_count() as u8;
        let scalar = self.ins().extractlane(parts[usize::from(lane / per_part)], lane % per_part);
        if self.type_of(vector).scalar != Scalar::Bool {
            return scalar;
        }
        let byte = self.resize_scalar(types::I8, scalar, false);
        self.ins().band_imm_u(byte, 1)
    }

    pub(super) fn pack(&mut self, ty: Type, lanes: &[clif::Value]) -> Parts {
        let part = part_types(ty).next().expect("a vector has a part");
        let pack_part = |scalars: &[clif::Value]| {
            let first = self.as_lane(ty, part, scalars[0]);
            let mut packed = if part.lane_type().is_float() || part.lane_bits() < 32 {
                self.ins().splat(part, first)
            } else {
                self.ins().scalar_to_vector(part, first)
            };
            for (lane, &scalar) in (0..).zip(scalars).skip(1) {
                let scalar = self.as_lane(ty, part, scalar);
                packed = self.ins().insertlane(packed, scalar, lane);
            }
            packed
        };
        lanes.chunks(part.lane_count() as usize).map(pack_part).collect()
    }

    /// A scalar as it is held in a vector of type `ty`.
    fn as_lane(&mut self, ty: Type, part: clif::Type, scalar: clif::Value) -> clif::Value {
        if ty.scalar != Scalar::Bool {
            return scalar;
        }
        let wide = self.resize_scalar(part.lane_type(), scalar, false);
        self.ins().ineg(wide)
    }
}
