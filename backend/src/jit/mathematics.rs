//! The functions that machine code calls for the operations of `math.h`. Each is the operation's
//! [`meaning`], with C's calling convention.

use loupec_ir::{Opcode, Scalar, Shape, meaning};

#[inline(always)]
fn compute(opcode: Opcode, scalar: Scalar, x: u64, y: u64) -> u64 {
    match opcode.shape() {
        Shape::Unary => meaning::unary(opcode, scalar, x),
        _ => meaning::binary(opcode, scalar, x, y).expect("only an integer division fails"),
    }
}

macro_rules! functions {
    ($($opcode:ident)+) => {
        /// The function for an operation that [is a library call](Opcode::is_library_call). One of
        /// one operand ignores whatever is in the register for a second.
        pub(super) fn address(opcode: Opcode, scalar: Scalar) -> *const u8 {
            match opcode {
                $(Opcode::$opcode => {
                    extern "C" fn single(x: f32, y: f32) -> f32 {
                        let [x, y] = [x, y].map(|operand| operand.to_bits().into());
                        f32::from_bits(compute(Opcode::$opcode, Scalar::F32, x, y) as u32)
                    }
                    extern "C" fn double(x: f64, y: f64) -> f64 {
                        let [x, y] = [x, y].map(f64::to_bits);
                        f64::from_bits(compute(Opcode::$opcode, Scalar::F64, x, y))
                    }
                    if scalar == Scalar::F32 { single as *const u8 } else { double as *const u8 }
                })+
                _ => unreachable!("{opcode:?} is not a library call"),
            }
        }
    };
}

functions! {
    Round Exponential Logarithm Sine Cosine FloatRemainder Power Tangent ArcSine ArcCosine ArcTangent
    HyperbolicSine HyperbolicCosine HyperbolicTangent InverseHyperbolicSine InverseHyperbolicCosine
    InverseHyperbolicTangent BinaryExponential ExponentialMinusOne BinaryLogarithm DecimalLogarithm
    LogarithmOfOnePlus CubeRoot ErrorFunction ComplementaryErrorFunction Gamma LogarithmOfGamma
    RoundToEven Exponent Angle Hypotenuse NearestRemainder Scale NextAfter
}
