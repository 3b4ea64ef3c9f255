//! Operations whose results are easily off by a rounding.

use loupec_ir::{Scalar, meaning};

/// Each exact result lies just beside a tie, and on it once it is rounded to an `f64`.
#[test]
fn a_fused_multiply_add_of_floats_rounds_once() {
    for ([x, y, z], expected) in [
        ([0x9700_0800, 0x1cff_f001, 0x0001_0002], 0x0001_0001),
        ([0x1700_0800, 0x1cff_f001, 0x0001_0002], 0x0001_0003),
        ([0x3f80_0800, 0x337f_f001, 0x3f80_0000], 0x3f80_0001),
        ([0x3f80_0800, 0xb37f_f001, 0x3f80_0002], 0x3f80_0001),
    ] {
        assert_eq!(
            meaning::fused_multiply_add(Scalar::F32, x, y, z),
            expected,
            "{x:x} {y:x} {z:x}"
        );
    }
}
