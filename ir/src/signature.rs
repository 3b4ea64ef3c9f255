//! The operands that each operation takes. The parser types constants by them, and the verifier
//! holds instructions to them.

use crate::Opcode::{self, *};
use crate::format::{self, Direction};
use crate::{Definition, Function, Module, Scalar, Shape, Texts, Type, Value};

/// The types of an operation's operands.
///
/// `ty` is the type that the textual IR writes after the mnemonic. `literals` has an entry for each
/// operand that was given: its bytes, if it is a string.
pub(crate) fn operand_types(
    module: &Module,
    opcode: Opcode,
    ty: Type,
    literals: &[Option<&[u8]>],
) -> Result<Vec<Type>, String> {
    let count = literals.len();
    if let Some(format) = opcode.format() {
        return formatted_types(opcode, format, literals);
    }
    Ok(match (opcode.shape(), opcode) {
        (Shape::Unary | Shape::Convert, _)
        | (_, Reverse | LowHalf | HighHalf | Any | Count | Sum | Volatile) => vec![ty],
        (Shape::Binary | Shape::Compare, _)
        | (_, CheckDivisor | DotProducts | AbsoluteDifferences) => vec![ty; 2],
        (Shape::Ternary, _) => vec![ty; 3],
        (Shape::Select, _) => vec![ty.with_scalar(Scalar::Bool), ty, ty],
        (_, Splat) => vec![ty.with_lanes(1)],
        (_, Pack) => vec![ty.with_lanes(1); ty.lanes.into()],
        (_, Shuffle) => {
            let lanes = usize::from(ty.lanes);
            [vec![ty; count.saturating_sub(lanes).max(1)], vec![Type::I64; lanes]].concat()
        }
        (_, Extract) => vec![ty, Type::I64],
        (_, Load | Element(_)) => access_types(count).collect(),
        (_, Store) => [ty].into_iter().chain(access_types(count.saturating_sub(1))).collect(),
        (_, MaskedLoad) => vec![Type::POINTER, ty.with_scalar(Scalar::Bool)],
        (_, MaskedStore | CompressedStore) => vec![ty, Type::POINTER, ty.with_scalar(Scalar::Bool)],
        (_, Gather) => vec![Type::POINTER, ty.with_scalar(Scalar::I64)],
        (_, Zero(_)) => vec![Type::POINTER, Type::I64],
        (_, Allocate(_) | Reserve | Argument) => vec![Type::I64],
        (_, Release) => vec![Type::POINTER],
        (_, CheckBounds | CheckAddress) => vec![Type::I64, Type::I64, Type::I64, Type::TEXT],
        (_, CheckExtent) => vec![Type::I64, Type::TEXT],
        (_, CheckAssert | CheckAssume | CheckReturn | CheckUse) => vec![Type::BOOL, Type::TEXT],
        // The count of a `parallel` takes the place of its callee's task number.
        (_, Call(callee) | Parallel(callee)) => {
            let callee = &module.functions[callee];
            callee.parameters().iter().map(|&parameter| callee.type_of(parameter)).collect()
        }
        (_, PutCharacter | Exit | Seed) => vec![Type::I32],
        (_, GetCharacter | StartTimer | StopTimer | Flush | Random) => Vec::new(),
        (_, Clock) => vec![Type::BOOL],
        (_, Malloc(_)) => vec![Type::I64, Type::POINTER],
        (_, Free) => vec![Type::POINTER; 2],
        _ => unreachable!("{opcode:?} has no signature"),
    })
}

/// A string in memory: its address, and the characters that its array has from there on.
const STRING: [Type; 2] = [Type::POINTER, Type::I64];

fn formatted_types(
    opcode: Opcode,
    (position, direction): (usize, Direction),
    literals: &[Option<&[u8]>],
) -> Result<Vec<Type>, String> {
    let literal = |position: usize| literals.get(position).copied().flatten();
    let written = literal(position).ok_or("the format must be a string literal")?;
    let pieces = format::parse(written, direction).map_err(|error| error.message)?;
    let mut types = match opcode {
        PrintTo => vec![Type::I32],
        _ => [Type::POINTER, Type::I64, Type::I64][..position].to_vec(),
    };
    types.push(Type::TEXT);
    for conversion in format::conversions(&pieces).filter(|found| !found.is_discarded) {
        match direction {
            Direction::Input if conversion.scalar == Scalar::Text => types.extend(STRING),
            Direction::Input => types.push(Type::POINTER),
            Direction::Output => {
                types.extend(conversion.printed_types().map(Type::of));
                if conversion.scalar == Scalar::Text && literal(types.len() - 1).is_none() {
                    types.splice(types.len() - 1.., STRING);
                }
            }
        }
    }
    Ok(types)
}

impl Function {
    /// The position of each operand through which a `scanf` or one of its kin writes, and as what type.
    pub fn formatted_targets(&self, value: Value, texts: &Texts) -> Vec<(usize, Scalar)> {
        let format = self.opcode(value).and_then(Opcode::format);
        let (mut position, pieces) = match format {
            Some((position, Direction::Input))
                if let Definition::Text(text) = self[self.operands(value)[position]].definition =>
            {
                (position + 1, format::parse(&texts[text], Direction::Input).unwrap_or_default())
            }
            _ if self.opcode(value) == Some(PrintInto) => return vec![(0, Scalar::I8)],
            _ => return Vec::new(),
        };
        let mut targets = Vec::new();
        for conversion in format::conversions(&pieces).filter(|found| !found.is_discarded) {
            let is_string = conversion.scalar == Scalar::Text;
            targets.push((position, if is_string { Scalar::I8 } else { conversion.scalar }));
            position += if is_string { STRING.len() } else { 1 };
        }
        targets
    }
}

/// A base alone, or a base, an index, and pairs of an index and an extent.
fn access_types(count: usize) -> impl Iterator<Item = Type> {
    let integers = if count <= 1 { 0 } else { (count - 1) | 1 };
    [Type::POINTER].into_iter().chain(std::iter::repeat_n(Type::I64, integers))
}

/// The complaint that `what` was given the wrong number of values.
pub(crate) fn wrong_count(what: &str, expected: usize, found: usize) -> String {
    let plural = if expected == 1 { "" } else { "s" };
    format!("`{what}` takes {expected} value{plural}, not {found}")
}
