//! Magic numbers: division by a constant as a multiplication by its reciprocal.
//!
//! To divide by `d`, pick a shift `s`, and round `2^s / d` up to an integer `m`. Then
//! `m * d = 2^s + e` with an error `0 <= e < d`, and
//!
//! ```text
//! x * m / 2^s  =  x / d  +  x * e / (d * 2^s)
//! ```
//!
//! The fraction of `x / d` is at most `(d - 1) / d`, so the two sides have the same integer part
//! if the last term is less than `1 / d`: if `x * e < 2^s`. For `x < 2^n` it suffices that
//! `e <= 2^(s - n)`, which holds at the latest when `s = n + ceil(log2 d)`.
//!
//! A negative `x >= -2^n` is pushed down, by more than 0 (unless `d` is a power of two) and at most
//! `1 / d`. Rounding down then gives one less than the quotient rounded toward zero.
//!
//! See Granlund and Montgomery, "Division by Invariant Integers using Multiplication" (1994).

/// A multiplier and a shift that stand for one divisor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Magic {
    /// `2^shift / divisor`, rounded up. It may have one bit more than the dividends.
    pub multiplier: u128,
    pub shift: u32,
    /// `multiplier * divisor - 2^shift`.
    pub error: u128,
}

impl Magic {
    /// The magic number with the smallest shift, from `least_shift` on, for dividends of at most
    /// `bits` bits. The divisor is below `2^63` and is not a power of two.
    pub fn new(divisor: u64, bits: u32, least_shift: u32) -> Self {
        let divisor = u128::from(divisor);
        let candidate = |shift: u32| {
            let multiplier = (1u128 << shift).div_ceil(divisor);
            Self { multiplier, shift, error: multiplier * divisor - (1 << shift) }
        };
        (least_shift.max(bits)..128)
            .map(candidate)
            .find(|magic| magic.error <= 1 << (magic.shift - bits))
            .expect("a shift of bits + ceil(log2 divisor) is enough")
    }

    /// The derivation, for a remark.
    pub fn working(self, divisor: u64, bits: u32) -> String {
        let Self { multiplier, shift, error } = self;
        format!(
            "{multiplier} is 2^{shift} / {divisor}, rounded up\n\
             its error, {multiplier} * {divisor} - 2^{shift} = {error}, is at most 2^({shift} - \
             {bits}), so no {bits}-bit magnitude gets a wrong quotient"
        )
    }
}

/// The number that gives 1 when it is multiplied by the odd `number`, modulo `2^64`.
pub(super) fn inverse(number: u64) -> u64 {
    // An odd number is its own inverse in 3 bits, and each step of Newton's method doubles that.
    (0..5)
        .fold(number, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(number.wrapping_mul(guess))))
}
