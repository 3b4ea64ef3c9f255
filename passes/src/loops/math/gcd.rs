//! The GCD test: whether a linear Diophantine equation has a solution in integers.
//!
//! Two accesses can touch the same element only where their subscripts are equal. Whatever
//! integers the x are, a₁x₁ + … + aₙxₙ is a multiple of g = gcd(a₁, …, aₙ), and by Bézout's
//! identity it can be any multiple. So it can equal c exactly when g divides c.
//!
//! ```c
//! for (int i = 1; i < 10; i++) a[2 * i] = a[2 * i + 1];
//! ```
//!
//! The write in iteration i meets the read in iteration i′ if 2i - 2i′ = 1. Since gcd(2, 2) = 2
//! does not divide 1, they never meet. Against `a[4 * i + 100]` the test says "perhaps", because it
//! ignores the loop's bounds; [Fourier-Motzkin elimination](super::fourier_motzkin) goes on from there.
//!
//! See Aho, Lam, Sethi and Ullman, "Compilers", second edition, section 11.6.3.

use super::Affine;

/// Whether `equation == 0` has a solution in integers.
pub(crate) fn has_integer_solution(equation: &Affine) -> bool {
    match of_coefficients(equation) {
        0 => equation.constant == 0,
        divisor => equation.constant % divisor == 0,
    }
}

/// The greatest common divisor of the coefficients: 0 if there are none.
pub(crate) fn of_coefficients(form: &Affine) -> i64 {
    form.terms().iter().fold(0, |divisor, &(_, coefficient)| euclid(divisor, coefficient))
}

pub(crate) fn euclid(first: i64, second: i64) -> i64 {
    if second == 0 { first.abs() } else { euclid(second, first % second) }
}

#[cfg(test)]
mod tests {
    use super::super::polyhedron::tests::form;
    use super::*;

    #[test]
    fn even_never_meets_odd() {
        assert!(!has_integer_solution(&form([2, -2, 0], -1)));
        assert!(has_integer_solution(&form([2, -4, 0], -100)));
        assert!(!has_integer_solution(&form([0, 0, 0], 3)));
    }
}
