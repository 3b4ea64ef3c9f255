//! The Omega test: whether a system of affine constraints has a solution in integers.
//!
//! ```c
//! for (int i = 0; i < n; i++)
//!     for (int j = 0; j < 3; j++) a[3 * i + 5 * j] = 0;
//! ```
//!
//! Two writes meet if 3(i′ - i) = 5(j - j′). The [GCD test](super::gcd) lets that pass, and so does
//! [elimination](super::fourier_motzkin), since i′ - i = 5/3 and j - j′ = 1 would do. But in integers
//! j - j′ is a multiple of 3, and j has only three values. The Omega test is elimination that takes
//! such care at each step that it neither loses an integer point nor gains one.
//!
//! **Equations** go first. One with a coefficient of 1 or -1 is solved. In any other, a change of
//! unknowns reduces the coefficients as Euclid's algorithm does, until it has one.
//!
//! **Inequalities** lose one unknown at a time. Take the bounds L ≤ a·x and b·x ≤ U.
//!
//! - The *real shadow*, a·U - b·L ≥ 0, says that a rational x lies between them. If the real shadow
//!   has no integer point, there is no solution.
//! - The *dark shadow*, a·U - b·L ≥ (a - 1)(b - 1), says that they are so far apart that an integer
//!   must. If the dark shadow has an integer point, there is a solution. Where a or b is 1 the two
//!   shadows are the same, and the elimination is *exact*.
//! - Any other solution lies close to a lower bound. The few equations a·x = L + k that it may
//!   satisfy are the *splinters*, and each is tried.
//!
//! The problem is NP-complete, so the test has a budget, and past that the answer is "unknown".
//!
//! See Pugh, "The Omega Test: a Fast and Practical Integer Programming Algorithm for Dependence
//! Analysis" (1991), section 2.

mod system;

pub(super) use self::system::{Row, System, TooHard};

/// How many constraints one test may derive.
const BUDGET: usize = 50_000;

/// A shadow with more new constraints than this is worth avoiding: the next may square the number.
const LARGE_SHADOW: usize = 64;

/// A value for each unknown, if there is a solution.
type Answer = Result<Option<Vec<i128>>, TooHard>;

pub(super) fn solve(system: &System) -> Answer {
    OmegaTest { budget: BUDGET }.solve(system)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Shadow {
    Real,
    Dark,
}

/// The equations `row == 0`, `row == 1` and so on, `count` of them.
struct Splinters<'a> {
    row: &'a Row,
    count: i128,
}

struct OmegaTest {
    budget: usize,
}

impl OmegaTest {
    fn solve(&mut self, system: &System) -> Answer {
        self.spend(1 + system.inequalities.len())?;
        if system.is_contradictory {
            Ok(None)
        } else if let Some(equation) = system.equations.first() {
            self.reduce(system, equation)
        } else if let Some(x) = easiest_unknown(system) {
            self.eliminate(system, x)
        } else {
            Ok(Some(vec![0; system.unknowns]))
        }
    }

    /// Let a·x be the equation's smallest term, and write the rest as a·Q + R, with every
    /// coefficient of R at most half of a. With t - Q in the place of x, the equation becomes
    /// a·t + R = 0, and t is an integer just when x is. If a is 1 or -1, then R is 0, and so is t.
    fn reduce(&mut self, system: &System, equation: &Row) -> Answer {
        let smallest = equation.terms().min_by_key(|(_, a)| a.abs());
        let (x, a) = smallest.expect("a system keeps no equation without unknowns");
        let minus_quotient = equation.map(|entry| -nearest_quotient(entry, a));
        // t takes over the column of x.
        let replacement = minus_quotient.with(x, if a.abs() == 1 { 0 } else { 1 });
        let Some(mut point) = self.solve(&system.with(x, &replacement)?)? else { return Ok(None) };
        point[x] = replacement.at(&point)?;
        Ok(Some(point))
    }

    fn eliminate(&mut self, system: &System, x: usize) -> Answer {
        let (lower_bounds, upper_bounds) = system.bounds(x);
        let pairs = lower_bounds.len() * upper_bounds.len();
        if pairs > LARGE_SHADOW
            && let Some(values) = fewer_cases(system, pairs as i128)
        {
            return self.try_each(system, &[values]);
        }
        let real_shadow = self.shadow(system, x, Shadow::Real)?;
        let Some(point) = self.solve(&real_shadow)? else { return Ok(None) };
        // If the elimination is exact this always succeeds, and otherwise often.
        if let Some(solution) = lifted(system, x, point)? {
            return Ok(Some(solution));
        }
        let dark_shadow = self.shadow(system, x, Shadow::Dark)?;
        if let Some(point) = self.solve(&dark_shadow)? {
            return lifted(system, x, point);
        }
        let splinters = splinters(system, x);
        match fewer_cases(system, splinters.iter().map(|near| near.count).sum()) {
            Some(values) => self.try_each(system, &[values]),
            None => self.try_each(system, &splinters),
        }
    }

    fn try_each(&mut self, system: &System, cases: &[Splinters]) -> Answer {
        for &Splinters { row, count } in cases {
            for k in 0..count {
                let mut splinter = system.clone();
                splinter.equate(row.plus(-k)?);
                if let Some(solution) = self.solve(&splinter)? {
                    return Ok(Some(solution));
                }
            }
        }
        Ok(None)
    }

    /// The constraints without x, and one for each pair of a lower and an upper bound of x.
    fn shadow(&mut self, system: &System, x: usize, kind: Shadow) -> Result<System, TooHard> {
        let (lower_bounds, upper_bounds) = system.bounds(x);
        self.spend(lower_bounds.len() * upper_bounds.len())?;
        let mut shadow = system.without(x);
        for &(a, lower) in &lower_bounds {
            for &(b, upper) in &upper_bounds {
                let margin = if kind == Shadow::Dark { (a - 1) * (b - 1) } else { 0 };
                shadow.require(lower.combined(b, upper, a)?.plus(-margin)?);
            }
        }
        Ok(shadow)
    }

    fn spend(&mut self, work: usize) -> Result<(), TooHard> {
        self.budget = self.budget.checked_sub(work).ok_or(TooHard)?;
        Ok(())
    }
}

/// An unknown whose elimination is exact, if there is one, and makes the fewest constraints.
fn easiest_unknown(system: &System) -> Option<usize> {
    let is_bounded = |&x: &usize| system.inequalities.iter().any(|row| row.mentions(x));
    (0..system.unknowns).filter(is_bounded).min_by_key(|&x| {
        let (lower, upper) = system.bounds(x);
        let is_exact = lower.iter().all(|&(a, _)| a == 1) || upper.iter().all(|&(b, _)| b == 1);
        (!is_exact, lower.len() * upper.len())
    })
}

/// A point of a shadow, with an integer between the bounds that it gives to x, if there is one.
fn lifted(system: &System, x: usize, mut point: Vec<i128>) -> Answer {
    let (lower_bounds, upper_bounds) = system.bounds(x);
    let (mut low, mut high) = (i128::MIN, i128::MAX);
    point[x] = 0;
    for (a, lower) in lower_bounds {
        low = low.max(-lower.at(&point)?.div_euclid(a));
    }
    for (b, upper) in upper_bounds {
        high = high.min(upper.at(&point)?.div_euclid(b));
    }
    point[x] = low.max(high.min(0));
    Ok((low <= high).then_some(point))
}

/// Equations of which every solution outside the dark shadow satisfies one.
///
/// Such a solution has a·U - b·L ≤ a·b - a - b for some pair of bounds. With b·x ≤ U that gives
/// a·x - L ≤ (a·b - a - b) / b, which is largest for the largest b.
fn splinters(system: &System, x: usize) -> Vec<Splinters<'_>> {
    let (lower_bounds, upper_bounds) = system.bounds(x);
    let b = upper_bounds.iter().map(|&(b, _)| b).max().unwrap_or(1);
    let near = |(a, row)| Splinters { row, count: i128::div_euclid(a * b - a - b, b) + 1 };
    lower_bounds.into_iter().map(near).collect()
}

/// The values of a form that has fewer than `limit`, such as the counter of a short loop. Every
/// solution has one of them, so they can stand in for many splinters, or for a large shadow.
fn fewer_cases(system: &System, limit: i128) -> Option<Splinters<'_>> {
    let (row, count) = system.narrowest_form()?;
    (count < limit).then_some(Splinters { row, count })
}

/// `dividend / divisor`, rounded to the nearest integer.
fn nearest_quotient(dividend: i128, divisor: i128) -> i128 {
    (dividend + divisor.abs() / 2).div_euclid(divisor)
}
