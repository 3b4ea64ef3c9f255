//! The invariants on types.

use smallvec::SmallVec;

use super::{Finding, Verifier, VerifyError, check_array, require};
use crate::Opcode::{self, *};
use crate::signature::{operand_types, wrong_count};
use crate::{Block, Definition, Scalar, Shape, Terminator, Type, Value};

impl<'a> Verifier<'a> {
    pub(super) fn check_types(self) -> Result<(), VerifyError> {
        let function = self.function;
        check_result_type(function.result).map_err(|message| self.error(message))?;
        for &slot in &function.slots {
            self.check_slot(slot).map_err(|message| self.error(message))?;
        }
        for &block in &function.layout {
            for &value in &function[block].parameters {
                check_value_type(function.type_of(value))
                    .map_err(|message| self.error_at(block, value, message))?;
            }
            for &value in &function[block].instructions {
                self.check_instruction(value)
                    .map_err(|message| self.error_at(block, value, message))?;
            }
            self.check_terminator(block).map_err(|message| self.error_at_end(block, message))?;
        }
        Ok(())
    }

    fn check_slot(self, slot: Value) -> Finding {
        match self.function[slot].definition {
            Definition::Slot { element, count } if self.function.type_of(slot) == Type::POINTER => {
                check_array(element, count)
            }
            _ => Err(format!("the slot `{}` is not a ptr", self.show(slot))),
        }
    }

    fn check_terminator(self, block: Block) -> Finding {
        let function = self.function;
        let terminator = &function[block].terminator;
        match *terminator {
            Terminator::Branch { condition, .. } => self.check_operand(condition, Type::BOOL)?,
            Terminator::Return(result) => {
                let expected = Some(function.result).filter(|&ty| ty != Type::VOID);
                self.check_operands("return", result.as_slice(), expected.as_slice())?;
            }
            Terminator::Jump(_) | Terminator::Unreachable => {}
        }
        terminator.edges().iter().try_for_each(|edge| {
            require(edge.target != function.entry(), || {
                "an edge leads to the entry; add a block before it that only jumps there".into()
            })?;
            let target = &function[edge.target];
            let types: Vec<_> = target.parameters.iter().map(|&value| function[value].ty).collect();
            self.check_operands(&target.name().to_string(), &edge.arguments, &types)
        })
    }

    fn check_instruction(self, value: Value) -> Finding {
        let function = self.function;
        let Some((opcode, operands)) = function.operation(value) else { return Ok(()) };
        let (written, result) = (function.written_type(value), function.type_of(value));
        check_result_type(result)?;
        let literals: SmallVec<[_; 4]> = operands.iter().map(|&used| self.literal(used)).collect();
        let types = operand_types(self.module, opcode, written, &literals)?;
        self.check_operands(opcode.mnemonic(), operands, &types)?;
        require(works_on(opcode, written), || {
            format!("`{}` does not work on {written}", opcode.mnemonic())
        })?;
        require(self.may_yield(opcode, written, result), || {
            format!("this `{}` cannot yield {result}", opcode.mnemonic())
        })?;
        match (opcode, operands) {
            (Extract | Shuffle, _) => {
                let vectors = types.iter().take_while(|ty| ty.is_vector()).count();
                let count = vectors as i64 * i64::from(written.lanes);
                let exists =
                    |&lane| function.as_integer(lane).is_some_and(|it| (0..count).contains(&it));
                require(operands[vectors..].iter().all(exists), || {
                    format!("the lane must be a constant below {count}")
                })
            }
            (Parallel(callee), _) => {
                let returns_nothing = self.module.functions[callee].result == Type::VOID;
                require(returns_nothing && types.first() == Some(&Type::I64), || {
                    "the callee must take an i64 task number first, and return nothing".into()
                })
            }
            (Load | MaskedLoad | Gather | Element(_), &[base, ..]) => {
                self.check_access(base, written.scalar, false)
            }
            (Store | MaskedStore | CompressedStore, &[_, base, ..]) | (Zero(_), &[base, _]) => {
                self.check_access(base, written.scalar, true)
            }
            _ => (function.formatted_targets(value, &self.module.texts).into_iter())
                .try_for_each(|(at, scalar)| self.check_access(operands[at], scalar, true)),
        }
    }

    fn literal(self, value: Value) -> Option<&'a [u8]> {
        match self.function[value].definition {
            Definition::Text(text) => Some(&self.module.texts[text]),
            _ => None,
        }
    }

    fn check_operands(self, user: &str, given: &[Value], types: &[Type]) -> Finding {
        require(given.len() == types.len(), || wrong_count(user, types.len(), given.len()))?;
        given.iter().zip(types).try_for_each(|(&value, &ty)| self.check_operand(value, ty))
    }

    fn check_operand(self, value: Value, expected: Type) -> Finding {
        let found = self.function.type_of(value);
        require(found == expected, || {
            format!("`{}` has type {found}, where {expected} is needed", self.show(value))
        })?;
        let is_consistent = match self.function[value].definition {
            Definition::Text(_) => {
                return require(found == Type::TEXT, || "a string is a text".into());
            }
            Definition::Global(_) => found == Type::POINTER,
            Definition::Constant(constant) => {
                constant.ty() == found && (found != Type::POINTER || constant.bits() == 0)
            }
            _ => true,
        };
        require(is_consistent, || format!("`{}` cannot have type {found}", self.show(value)))?;
        check_value_type(found)
    }

    /// Whether `opcode`, with `written` after its mnemonic, may have a result of type `result`.
    fn may_yield(self, opcode: Opcode, written: Type, result: Type) -> bool {
        let expected = match (opcode.shape(), opcode) {
            (Shape::Convert, _) => {
                return result.lanes == written.lanes
                    && converts(opcode, written.scalar, result.scalar);
            }
            (Shape::Compare, _) => written.with_scalar(Scalar::Bool),
            _ if let Some(taken) = opcode.type_taken_from(written) => taken,
            _ if let Some(fixed) = opcode.fixed_result() => fixed,
            (_, Call(callee)) => self.module.functions[callee].result,
            _ if opcode.is_pure() || matches!(opcode, Load | MaskedLoad | Gather | Volatile) => {
                written
            }
            _ => Type::VOID,
        };
        result == expected
    }

    fn check_access(self, base: Value, accessed: Scalar, is_write: bool) -> Finding {
        let (element, is_constant) = match self.function[base].definition {
            Definition::Slot { element, .. } => (element, false),
            Definition::Global(global) => {
                (self.module.globals[global].element, self.module.globals[global].is_constant)
            }
            _ => return Ok(()),
        };
        require(element == accessed, || {
            format!("`{}` holds {element}, not {accessed}", self.show(base))
        })?;
        require(!(is_write && is_constant), || format!("`{}` is constant", self.show(base)))
    }
}

/// Checks the type of a value that is not a string literal.
fn check_value_type(ty: Type) -> Finding {
    let has_valid_lanes = ty.lanes.is_power_of_two() && ty.lanes <= Type::MAXIMUM_LANES;
    require(ty == Type::POINTER || ty.scalar.is_element() && has_valid_lanes, || match ty {
        Type::TEXT => "a text must be a string literal".into(),
        _ => format!("no value can have type {ty}"),
    })
}

fn check_result_type(ty: Type) -> Finding {
    if ty == Type::VOID { Ok(()) } else { check_value_type(ty) }
}

/// Whether `ty` may follow the opcode's mnemonic.
fn works_on(opcode: Opcode, ty: Type) -> bool {
    let scalar = ty.scalar;
    match opcode {
        Not | And | Or | Xor | Equal | NotEqual | ZeroExtend => {
            scalar.is_integer() || scalar == Scalar::Bool
        }
        Address => ty == Type::POINTER,
        Select => true,
        _ if (SignedSaturatingAdd..=UnsignedAverage).contains(&opcode) => {
            ty.is_vector() && matches!(scalar, Scalar::I8 | Scalar::I16)
        }
        _ if opcode.takes_floats() => scalar.is_float(),
        _ if opcode.is_lanewise() => scalar.is_integer(),
        Splat | Pack | Extract | Reverse | MaskedLoad | MaskedStore | Gather => ty.is_vector(),
        Shuffle | CompressedStore => ty.is_vector(),
        Any | Count => ty.is_vector() && scalar == Scalar::Bool,
        Sum => ty.is_vector() && scalar.is_integer(),
        DotProducts => scalar == Scalar::I16 && ty.lanes >= 8,
        AbsoluteDifferences => scalar == Scalar::I8 && ty.lanes >= 16,
        LowHalf | HighHalf => ty.lanes >= 4,
        Load | Store | Element(_) | Zero(_) | Allocate(_) | Malloc(_) => scalar.is_storable(),
        Volatile => scalar.is_element() && !ty.is_vector(),
        CheckDivisor => scalar.is_integer() && !ty.is_vector(),
        _ => true,
    }
}

fn converts(opcode: Opcode, from: Scalar, to: Scalar) -> bool {
    match opcode {
        SignExtend | ZeroExtend => to.is_integer() && to.bits() > from.bits(),
        Truncate => to.is_integer() && to.bits() < from.bits(),
        SignedToFloat | UnsignedToFloat => to.is_float(),
        FloatToSigned | FloatToUnsigned => to.is_integer(),
        FloatWiden => (from, to) == (Scalar::F32, Scalar::F64),
        FloatNarrow => (from, to) == (Scalar::F64, Scalar::F32),
        _ => opcode == Address && to == Scalar::I64,
    }
}
