//! Why a value is not affine, in the source's words.

use loupec_ir::Opcode::*;
use loupec_ir::Value;

use super::region::Region;
use crate::loops::math::LoopId;

#[derive(Clone, Copy, Debug)]
pub(super) enum Irregularity {
    /// It is computed from this, which has no form.
    Value(Value),
    /// It is computed from the counter of a loop that has ended.
    Ended(LoopId),
    /// It multiplies a counter by a value that is known only at run time.
    Product,
    /// It may wrap around.
    Large,
    /// It has too many cases.
    Tangled,
}

impl Irregularity {
    /// A clause that can follow "since".
    pub(super) fn text(self, region: &Region) -> String {
        match self {
            Self::Value(value) => about_value(region, value),
            Self::Ended(id) => {
                let line = region.function[region.loops[id].header].location.line;
                format!("it takes the counter of the loop on line {line} past that loop's end")
            }
            Self::Product => "it multiplies a counter by a variable".into(),
            Self::Large => "its arithmetic may wrap around".into(),
            Self::Tangled => "it has more cases than the loop optimizer's budget".into(),
        }
    }
}

fn about_value(region: &Region, value: Value) -> String {
    let flaw = match region.function.opcode(value) {
        None if region.is_invariant(value) => "is not a comparison of integers",
        None => "changes in the nest, and not by a constant step",
        Some(Load) => "is read from memory inside the nest",
        Some(Multiply) => "multiplies two values that change",
        Some(opcode) if opcode.is_division() => "does not divide by a small constant",
        Some(opcode) if opcode.takes_floats() => "computes with floating point",
        Some(_) => "is not a sum of constant multiples",
    };
    format!("`{}` {flaw}", region.words().expression(value))
}
