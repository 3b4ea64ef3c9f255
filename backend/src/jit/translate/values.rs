//! How values are held in registers, and where constants are made.
//!
//! A vector is cut into parts of 128 bits. One that is shorter fills the low lanes of a part, and
//! the other lanes hold rubbish. A vector of `bool` is a mask, all ones or all zeros in each lane,
//! whose lanes are as wide as those of the comparison that made it.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::immediates::{Ieee32, Ieee64};
use cranelift_codegen::ir::{self as clif, Endianness, InstBuilder, MemFlagsData, types};
use loupec_ir::{Constant, Definition, Scalar, Type, Value};
use smallvec::SmallVec;

use super::Translator;
use crate::jit::symbol::Symbol;

/// The width of Cranelift's vectors, whatever the processor has and the passes tune for.
pub(super) const REGISTER_BITS: u32 = 128;
pub(super) const REGISTER_BYTES: u32 = REGISTER_BITS / 8;

/// The registers of one value, the lowest lanes first. A scalar has one.
pub(super) type Parts = SmallVec<[clif::Value; 4]>;

/// Something that takes instructions to make, but is the same everywhere.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Invariant {
    /// These bits, in every lane of the type.
    Bits(clif::Type, u64),
    Address(clif::GlobalValue),
}

pub(super) fn scalar_type(scalar: Scalar) -> clif::Type {
    match scalar {
        Scalar::F32 => types::F32,
        Scalar::F64 => types::F64,
        _ => integer_type(8 * scalar.bytes()),
    }
}

pub(super) fn integer_type(bits: u32) -> clif::Type {
    clif::Type::int(bits as u16).expect("it is the width of a lane")
}

/// A whole register of these lanes.
pub(super) fn register_of(lane: clif::Type) -> clif::Type {
    lane.by(REGISTER_BITS / lane.bits()).expect("lanes fill a register")
}

pub(super) fn part_count(lanes: u8, lane_bits: u32) -> usize {
    (u32::from(lanes) * lane_bits).div_ceil(REGISTER_BITS) as usize
}

/// The parts in which a value is passed to a block or a function. A mask then fills one register.
pub(super) fn part_types(ty: Type) -> std::iter::RepeatN<clif::Type> {
    let lane = match ty.scalar {
        Scalar::Void => return std::iter::repeat_n(types::INVALID, 0),
        _ if !ty.is_vector() => return std::iter::repeat_n(scalar_type(ty.scalar), 1),
        Scalar::Bool => integer_type((REGISTER_BITS / u32::from(ty.lanes)).max(8)),
        scalar => scalar_type(scalar),
    };
    std::iter::repeat_n(register_of(lane), part_count(ty.lanes, lane.bits()))
}

impl Translator<'_> {
    pub(super) fn parts(&mut self, value: Value) -> Parts {
        let single = match self.function[value].definition {
            Definition::Constant(constant) => return self.constant(constant),
            Definition::Text(text) => self.word(text.as_u32().into()),
            Definition::Global(_) | Definition::Slot { .. } => self.address_value(value),
            _ if let Some(copy) = self.copy_after_loop(value) => return copy,
            _ => {
                self.emit_if_delayed(value);
                return self.values[value].clone();
            }
        };
        Parts::from_elem(single, 1)
    }

    /// The register of a scalar.
    pub(super) fn single(&mut self, value: Value) -> clif::Value {
        self.parts(value)[0]
    }

    /// All parts of `values`, in the types that [`part_types`] gives.
    pub(super) fn passed(&mut self, values: &[Value]) -> Vec<clif::Value> {
        let mut passed = Vec::with_capacity(values.len());
        for &value in values {
            let ty = self.type_of(value);
            passed.extend(match part_types(ty).next() {
                Some(part) if ty.is_vector() && ty.scalar == Scalar::Bool => {
                    self.mask(value, part.lane_bits())
                }
                _ => self.parts(value),
            });
        }
        passed
    }

    pub(super) fn constant(&mut self, constant: Constant) -> Parts {
        let is_mask = constant.ty().is_vector() && constant.ty().scalar == Scalar::Bool;
        let bits = if is_mask { constant.bits().wrapping_neg() } else { constant.bits() };
        part_types(constant.ty()).map(|ty| self.bits(ty, bits)).collect()
    }

    pub(super) fn word(&mut self, bits: u64) -> clif::Value {
        self.ins().iconst(types::I64, bits as i64)
    }

    /// The constant with the low `bits` in each lane.
    pub(super) fn bits(&mut self, ty: clif::Type, bits: u64) -> clif::Value {
        let bits = bits & u64::MAX >> (64 - ty.lane_bits());
        // A small integer becomes part of the instruction that uses it.
        if ty.is_int() && (ty != types::I64 || i32::try_from(bits as i64).is_ok()) {
            return self.ins().iconst(ty, bits as i64);
        }
        self.invariant(Invariant::Bits(ty, bits))
    }

    /// The address from which every global is a constant displacement.
    pub(super) fn globals(&mut self) -> clif::Value {
        let symbol = self.data_symbol(Symbol::Globals);
        let address =
            self.recent_globals.unwrap_or_else(|| self.invariant(Invariant::Address(symbol)));
        *self.recent_globals.insert(address)
    }

    pub(super) fn data_symbol(&mut self, symbol: Symbol) -> clif::GlobalValue {
        *self.data.entry(symbol).or_insert_with(|| {
            let name = self.builder.func.declare_imported_user_function(symbol.encode());
            let (name, offset) = (clif::ExternalName::User(name), 0.into());
            self.builder.create_global_value(clif::GlobalValueData::Symbol {
                name,
                offset,
                colocated: false,
                tls: false,
            })
        })
    }

    /// Makes `invariant` just before the innermost loop, so that it neither takes time in the loop
    /// nor a register elsewhere.
    fn invariant(&mut self, invariant: Invariant) -> clif::Value {
        let Some(header) = self.plan.loops[self.block] else {
            self.builder.ensure_inserted_block();
            return make(&mut self.builder.cursor(), invariant);
        };
        *self.invariants.entry((header, invariant)).or_insert_with(|| {
            let preheader = self.preheaders[header].expect("a loop has a preheader");
            make(&mut FuncCursor::new(self.builder.func).at_last_inst(preheader), invariant)
        })
    }

    pub(super) fn register_type(&self, register: clif::Value) -> clif::Type {
        self.builder.func.dfg.value_type(register)
    }

    /// The same bits as another type. Between vectors this costs nothing.
    pub(super) fn cast(&mut self, ty: clif::Type, register: clif::Value) -> clif::Value {
        if self.register_type(register) == ty {
            return register;
        }
        self.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), register)
    }

    /// A scalar integer at another width.
    pub(super) fn resize_scalar(
        &mut self,
        ty: clif::Type,
        x: clif::Value,
        is_signed: bool,
    ) -> clif::Value {
        match ty.bits().cmp(&self.register_type(x).bits()) {
            std::cmp::Ordering::Less => self.ins().ireduce(ty, x),
            std::cmp::Ordering::Equal => x,
            std::cmp::Ordering::Greater if is_signed => self.ins().sextend(ty, x),
            std::cmp::Ordering::Greater => self.ins().uextend(ty, x),
        }
    }
}

fn make(cursor: &mut FuncCursor, invariant: Invariant) -> clif::Value {
    match invariant {
        Invariant::Address(symbol) => cursor.ins().symbol_value(types::I64, symbol),
        Invariant::Bits(types::F32, bits) => cursor.ins().f32const(Ieee32::with_bits(bits as u32)),
        Invariant::Bits(types::F64, bits) => cursor.ins().f64const(Ieee64::with_bits(bits)),
        Invariant::Bits(ty, bits) if ty.is_vector() => {
            let lane = &bits.to_le_bytes()[..ty.lane_type().bytes() as usize];
            let bytes =
                cursor.func.dfg.constants.insert(lane.repeat(ty.lane_count() as usize).into());
            cursor.ins().vconst(ty, bytes)
        }
        Invariant::Bits(ty, bits) => cursor.ins().iconst(ty, bits as i64),
    }
}
