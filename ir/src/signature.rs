//! The operands that each operation takes. The parser types constants by them, and the verifier
//! holds instructions to them.

use crate::Opcode::{self, *};
use crate::format::{self, Conversion, Direction};
use crate::{Module, Scalar, Shape, Type};

/// The types of an operation's operands.
///
/// `ty` is the type that the textual IR writes after the mnemonic, `count` is the number of
/// operands that were given, and `literal` is the first operand if that is a string.
pub(crate) fn operand_types(
    module: &Module,
    opcode: Opcode,
    ty: Type,
    count: usize,
    literal: Option<&[u8]>,
) -> Result<Vec<Type>, String> {
    Ok(match (opcode.shape(), opcode) {
        (Shape::Unary | Shape::Convert, _)
        | (_, Reverse | LowHalf | HighHalf | Any | Count | Sum) => vec![ty],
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
        (_, Allocate(_)) => vec![Type::I64],
        (_, Release) => vec![Type::POINTER],
        (_, CheckBounds | CheckAddress) => vec![Type::I64, Type::I64, Type::I64, Type::TEXT],
        (_, CheckExtent) => vec![Type::I64, Type::TEXT],
        (_, CheckAssert | CheckAssume | CheckReturn) => vec![Type::BOOL, Type::TEXT],
        // The count of a `parallel` takes the place of its callee's task number.
        (_, Call(callee) | Parallel(callee)) => {
            let callee = &module.functions[callee];
            callee.parameters().iter().map(|&parameter| callee.type_of(parameter)).collect()
        }
        (_, Print) => {
            let conversions = conversions(literal, Direction::Output)?;
            let printed = conversions.iter().flat_map(Conversion::printed_types).map(Type::of);
            [Type::TEXT].into_iter().chain(printed).collect()
        }
        (_, Scan) => {
            let pointers =
                conversions(literal, Direction::Input)?.into_iter().map(|_| Type::POINTER);
            [Type::TEXT].into_iter().chain(pointers).collect()
        }
        (_, PutCharacter | Exit) => vec![Type::I32],
        (_, GetCharacter | StartTimer | StopTimer) => Vec::new(),
        _ => unreachable!("{opcode:?} has no signature"),
    })
}

/// The conversions of a format that take operands.
pub(crate) fn conversions(
    literal: Option<&[u8]>,
    direction: Direction,
) -> Result<Vec<Conversion>, String> {
    let literal = literal.ok_or("the format must be a string literal")?;
    let pieces = format::parse(literal, direction).map_err(|error| error.message)?;
    Ok(format::conversions(&pieces).filter(|found| !found.is_discarded).cloned().collect())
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
