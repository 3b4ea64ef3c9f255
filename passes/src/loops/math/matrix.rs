//! Integer matrices: the row echelon form, and from it inverses and null spaces.
//!
//! The row operations are unimodular, so a basis of a null space spans its whole lattice of integer
//! vectors. See Schrijver, "Theory of Linear and Integer Programming" (1986), chapters 4 and 5.

use std::fmt;

use crate::loops::reason::{Attempt, Reason, TOO_LARGE, require};

/// Entries past this are refused, which keeps all later arithmetic far from overflow.
const LARGEST_ENTRY: u64 = 1 << 20;

/// A matrix of integers, as a list of rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Matrix {
    pub(crate) rows: Vec<Vec<i64>>,
}

/// A matrix `A` in row echelon form, with the row operations that got it there.
pub(super) struct Echelon {
    /// The unimodular `U`.
    operations: Matrix,
    /// `U·A`. Its pivots are positive, and its zero rows come last.
    pub(super) reduced: Matrix,
    rank: usize,
    /// The determinant of `U`.
    pub(super) sign: i64,
}

impl Matrix {
    /// The rows, from the top.
    pub fn rows(&self) -> &[Vec<i64>] {
        &self.rows
    }

    pub(crate) fn identity(size: usize) -> Self {
        let unit = |row: usize| (0..size).map(|column| i64::from(row == column)).collect();
        Self { rows: (0..size).map(unit).collect() }
    }

    /// The matrix with these columns, each of `height` entries.
    pub(crate) fn from_columns(height: usize, columns: &[Vec<i64>]) -> Self {
        let row = |row: usize| columns.iter().map(|column| column[row]).collect();
        Self { rows: (0..height).map(row).collect() }
    }

    fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// The product with a column.
    pub(crate) fn times(&self, column: &[i64]) -> Vec<i64> {
        self.rows.iter().map(|row| row.iter().zip(column).map(|(a, x)| a * x).sum()).collect()
    }

    pub(crate) fn is_orthogonal_to(&self, vector: &[i64]) -> bool {
        self.times(vector).iter().all(|&entry| entry == 0)
    }

    /// An `L` such that `L·self` is the identity. Of square matrices, only a unimodular one has that
    /// in integers. A taller one may have many, and this one draws on the first rows where it can.
    pub(crate) fn inverse(&self) -> Result<Self, Reason> {
        let Echelon { mut operations, mut reduced, .. } = self.echelon()?;
        operations.rows.truncate(self.width());
        for pivot in (0..self.width()).rev() {
            let is_unit = reduced.rows.get(pivot).is_some_and(|row| row[pivot] == 1);
            require(is_unit, "a map is not unimodular")?;
            for row in 0..pivot {
                let factor = reduced.rows[row][pivot];
                reduced.subtract_row(row, pivot, factor)?;
                operations.subtract_row(row, pivot, factor)?;
            }
        }
        Ok(operations)
    }

    /// A unimodular `T` such that the first rows of `T·self` are zero, and how many they are.
    ///
    /// Those rows of `T` are a basis of the left null space, and the others complete it.
    pub(crate) fn null_space_completed(&self) -> Result<(Self, usize), Reason> {
        let Echelon { mut operations, rank, .. } = self.echelon()?;
        operations.rows.rotate_left(rank);
        let nullity = self.rows.len() - rank;
        for row in &mut operations.rows[..nullity] {
            let sign = row.iter().find(|&&entry| entry != 0).map_or(1, |entry| entry.signum());
            row.iter_mut().for_each(|entry| *entry *= sign);
        }
        Ok((operations, nullity))
    }

    /// As rows, a basis of the integer vectors of `width` entries that are orthogonal to `vectors`.
    pub(crate) fn orthogonal_to(width: usize, vectors: &[Vec<i64>]) -> Result<Self, Reason> {
        let (mut completed, nullity) = Self::from_columns(width, vectors).null_space_completed()?;
        completed.rows.truncate(nullity);
        Ok(completed)
    }

    /// The Hermite normal form: the one basis of the rows' lattice that is in echelon form, with each
    /// entry above a pivot less than the pivot and not negative. It has as many rows as the rank.
    pub(crate) fn hermite_form(&self) -> Result<Self, Reason> {
        let Echelon { mut reduced, rank, .. } = self.echelon()?;
        reduced.rows.truncate(rank);
        for row in 0..rank {
            let column = reduced.rows[row].iter().take_while(|&&entry| entry == 0).count();
            for above in 0..row {
                let factor = reduced.rows[above][column].div_euclid(reduced.rows[row][column]);
                reduced.subtract_row(above, row, factor)?;
            }
        }
        Ok(reduced)
    }

    /// The rows as equations, at their simplest: the Hermite form of all the integer equations that
    /// have the same solutions, so that `2x = 2y` is `x = y`.
    pub(crate) fn simplest_equations(&self) -> Result<Self, Reason> {
        let solutions = Self::orthogonal_to(self.width(), &self.rows)?;
        Self::orthogonal_to(self.width(), &solutions.rows)?.hermite_form()
    }

    /// Gaussian elimination without fractions: Euclid's algorithm, run down each column.
    pub(super) fn echelon(&self) -> Result<Echelon, Reason> {
        let (height, width) = (self.rows.len(), self.width());
        let (mut reduced, mut operations) = (self.clone(), Self::identity(height));
        let (mut rank, mut sign) = (0, 1);
        for column in 0..width {
            loop {
                let nonzero = (rank..height).filter(|&row| reduced.rows[row][column] != 0);
                let least = nonzero.clone().min_by_key(|&row| reduced.rows[row][column].abs());
                let (Some(least), is_last) = (least, nonzero.count() == 1) else { break };
                let flip = reduced.rows[least][column].signum();
                sign *= if least == rank { flip } else { -flip };
                for matrix in [&mut reduced, &mut operations] {
                    matrix.rows.swap(rank, least);
                    matrix.rows[rank].iter_mut().for_each(|entry| *entry *= flip);
                }
                if is_last {
                    rank += 1;
                    break;
                }
                for row in rank + 1..height {
                    let factor = reduced.rows[row][column] / reduced.rows[rank][column];
                    reduced.subtract_row(row, rank, factor)?;
                    operations.subtract_row(row, rank, factor)?;
                }
            }
        }
        Ok(Echelon { operations, reduced, rank, sign })
    }

    fn subtract_row(&mut self, row: usize, other: usize, factor: i64) -> Attempt {
        if factor == 0 {
            return Ok(());
        }
        for column in 0..self.rows[row].len() {
            let product = self.rows[other][column].saturating_mul(factor);
            self.rows[row][column] = self.rows[row][column].saturating_sub(product);
            require(self.rows[row][column].unsigned_abs() <= LARGEST_ENTRY, TOO_LARGE)?;
        }
        Ok(())
    }
}

impl fmt::Display for Matrix {
    /// As `--transform` takes it: `[[0,1],[1,0]]`.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{:?}", self.rows).replace(' ', ""))
    }
}

#[cfg(test)]
mod tests {
    use super::super::unimodular;
    use super::*;

    fn product(left: &Matrix, right: &Matrix) -> Matrix {
        let entry = |row: &[i64], column: usize| {
            row.iter().zip(&right.rows).map(|(factor, other)| factor * other[column]).sum()
        };
        let width = right.rows[0].len();
        let row = |row: &Vec<i64>| (0..width).map(|column| entry(row, column)).collect();
        Matrix { rows: left.rows.iter().map(row).collect() }
    }

    #[test]
    fn determinants_inverses_and_null_spaces_are_right() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..2000 {
            let entries @ [[a, b, c], [d, e, f], [g, h, i]] =
                [(); 3].map(|()| [(); 3].map(|()| random.i64(-2..=2)));
            let matrix = Matrix { rows: entries.map(Vec::from).into() };
            let determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g);
            assert_eq!(unimodular::determinant(&matrix), Ok(determinant));

            let round_trip = matrix.inverse().ok().map(|inverse| product(&inverse, &matrix));
            assert_eq!(round_trip, (determinant.abs() == 1).then(|| Matrix::identity(3)));

            let taller = Matrix { rows: [matrix.rows.clone(), Matrix::identity(3).rows].concat() };
            assert_eq!(product(&taller.inverse().unwrap(), &taller), Matrix::identity(3));

            let (completed, nullity) = matrix.null_space_completed().unwrap();
            assert_eq!(unimodular::determinant(&completed).map(i64::abs), Ok(1));
            assert_eq!(nullity == 0, determinant != 0);
            // Unimodular row operations change neither the lattice nor, therefore, its normal form.
            let normal = matrix.hermite_form().unwrap();
            assert_eq!(product(&completed, &matrix).hermite_form().unwrap(), normal);
            assert_eq!(normal.rows.len(), 3 - nullity);
            assert!(product(&completed, &matrix).rows[..nullity].iter().all(|row| row == &[0; 3]));
        }
    }
}
