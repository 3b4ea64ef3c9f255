//! The constraints that the Omega test works on: rows of a matrix, with a column for each unknown.
//!
//! Exact elimination can drop nothing, and its numbers soon outgrow those of an affine form.

use std::rc::Rc;

use crate::loops::math::gcd::euclid;

/// No number is larger than this, so that the sum of two products cannot overflow.
const LARGEST: i128 = 1 << 62;

/// The work or the numbers have grown past their limits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TooHard;

/// A multiple of each unknown, plus a constant.
#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// Shared, since a step leaves most rows of a system as they are.
    pub(crate) coefficients: Rc<[i128]>,
    pub(crate) constant: i128,
}

/// The lower or the upper bounds of an unknown, each with the size of the unknown's coefficient.
type SizedBounds<'a> = Vec<(i128, &'a Row)>;

#[derive(Clone, Debug, Default)]
pub(crate) struct System {
    pub(super) unknowns: usize,
    /// Each is zero.
    pub(super) equations: Vec<Row>,
    /// Each is at least zero. They are sorted by their coefficients, and no two have the same.
    pub(super) inequalities: Vec<Row>,
    pub(super) is_contradictory: bool,
}

impl Row {
    /// The unknowns that it mentions, with their coefficients.
    pub(super) fn terms(&self) -> impl Iterator<Item = (usize, i128)> {
        self.coefficients.iter().copied().enumerate().filter(|&(_, factor)| factor != 0)
    }

    pub(super) fn mentions(&self, x: usize) -> bool {
        self.coefficients[x] != 0
    }

    /// The row with `change` applied to each coefficient and to the constant.
    pub(super) fn map(&self, change: impl Fn(i128) -> i128) -> Self {
        let coefficients = self.coefficients.iter().map(|&factor| change(factor)).collect();
        Self { coefficients, constant: change(self.constant) }
    }

    pub(super) fn plus(&self, constant: i128) -> Result<Self, TooHard> {
        Ok(Self { constant: bounded(self.constant + constant)?, ..self.clone() })
    }

    /// `factor * self + other_factor * other`.
    pub(super) fn combined(
        &self,
        factor: i128,
        other: &Self,
        other_factor: i128,
    ) -> Result<Self, TooHard> {
        let mix = |own: i128, its: i128| own * factor + its * other_factor;
        let columns = self.coefficients.iter().zip(other.coefficients.iter());
        let coefficients: Rc<[_]> = columns.map(|(&own, &its)| mix(own, its)).collect();
        coefficients.iter().try_for_each(|&entry| bounded(entry).map(drop))?;
        Ok(Self { coefficients, constant: bounded(mix(self.constant, other.constant))? })
    }

    /// The row with `factor` as the coefficient of x.
    pub(super) fn with(mut self, x: usize, factor: i128) -> Self {
        Rc::make_mut(&mut self.coefficients)[x] = factor;
        self
    }

    /// Its value at a point.
    pub(super) fn at(&self, point: &[i128]) -> Result<i128, TooHard> {
        self.terms().try_fold(self.constant, |sum, (x, factor)| bounded(sum + factor * point[x]))
    }

    /// The greatest common divisor of the coefficients: 0 if there are none.
    fn divisor(&self) -> i128 {
        self.terms().fold(0, |divisor, (_, factor)| euclid(divisor as i64, factor as i64).into())
    }
}

impl System {
    pub(crate) fn new(unknowns: usize) -> Self {
        Self { unknowns, ..Self::default() }
    }

    /// Adds `row == 0`, which must pass the GCD test.
    pub(crate) fn equate(&mut self, row: Row) {
        match row.divisor() {
            0 => self.is_contradictory |= row.constant != 0,
            divisor if row.constant % divisor != 0 => self.is_contradictory = true,
            divisor => self.equations.push(row.map(|entry| entry / divisor)),
        }
    }

    /// Adds `row >= 0`, tightened. Two bounds that leave a form one value make an equation.
    pub(crate) fn require(&mut self, row: Row) {
        let row = match row.divisor() {
            0 => return self.is_contradictory |= row.constant < 0,
            1 => row,
            divisor => row.map(|entry| entry.div_euclid(divisor)),
        };
        if let Some(opposite) = self.opposite_of(&row) {
            let slack = row.constant + self.inequalities[opposite].constant;
            self.is_contradictory |= slack < 0;
            if slack == 0 {
                self.inequalities.remove(opposite);
                return self.equations.push(row);
            }
        }
        match self.position_of(&row) {
            Ok(known) if self.inequalities[known].constant <= row.constant => {}
            Ok(known) => self.inequalities[known] = row,
            Err(gap) => self.inequalities.insert(gap, row),
        }
    }

    /// The system with `replacement` in the place of the unknown x.
    pub(super) fn with(&self, x: usize, replacement: &Row) -> Result<Self, TooHard> {
        let change = replacement.clone().with(x, replacement.coefficients[x] - 1);
        let replaced = |row: &Row| row.combined(1, &change, row.coefficients[x]);
        let mut system = self.without(x);
        // The equations keep their order, so that the first is reduced until it is gone.
        for row in &self.equations {
            system.equate(replaced(row)?);
        }
        for row in self.inequalities.iter().filter(|row| row.mentions(x)) {
            system.require(replaced(row)?);
        }
        Ok(system)
    }

    /// A new system, of nothing but the inequalities that do not mention x.
    pub(super) fn without(&self, x: usize) -> Self {
        let others = self.inequalities.iter().filter(|row| !row.mentions(x));
        Self { inequalities: others.cloned().collect(), ..Self::new(self.unknowns) }
    }

    /// The lower bounds `a·x - L >= 0` with their a, and the upper bounds `U - b·x >= 0` with their b.
    pub(super) fn bounds(&self, x: usize) -> (SizedBounds<'_>, SizedBounds<'_>) {
        let bounds = self.inequalities.iter().filter(|row| row.mentions(x));
        let sized = bounds.map(|row| (row.coefficients[x].abs(), row));
        sized.partition(|(_, row)| row.coefficients[x] > 0)
    }

    /// The inequality whose form has the fewest values, and how many those are.
    pub(super) fn narrowest_form(&self) -> Option<(&Row, i128)> {
        let counted = |row| Some((row, self.count_of_values(row)?));
        self.inequalities.iter().filter_map(counted).min_by_key(|&(_, count)| count)
    }

    /// How many values from 0 up `row` can have, if an inequality bounds it from above.
    fn count_of_values(&self, row: &Row) -> Option<i128> {
        Some(row.constant + self.inequalities[self.opposite_of(row)?].constant + 1)
    }

    /// Where the inequality is whose coefficients are the negations of those of `row`.
    fn opposite_of(&self, row: &Row) -> Option<usize> {
        let negated = || row.coefficients.iter().map(|factor| -factor);
        let order = |known: &Row| known.coefficients.iter().copied().cmp(negated());
        self.inequalities.binary_search_by(order).ok()
    }

    /// Where the inequality with the coefficients of `row` is, or would be.
    fn position_of(&self, row: &Row) -> Result<usize, usize> {
        self.inequalities.binary_search_by(|known| known.coefficients.cmp(&row.coefficients))
    }
}

fn bounded(number: i128) -> Result<i128, TooHard> {
    if number.abs() <= LARGEST { Ok(number) } else { Err(TooHard) }
}
