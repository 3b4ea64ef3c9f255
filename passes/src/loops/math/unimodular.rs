//! Unimodular transformations: interchange, reversal, skewing, and when they are legal.
//!
//! A matrix T moves iteration i of a nest to T·i. If its determinant is 1 or -1 it is *unimodular*:
//! it maps the integer lattice onto itself, so that no iteration is lost or invented. If a later
//! iteration i′ touches what i did, and one of them writes, v = i′ - i is a *dependence vector*.
//! After T the two are T·v apart. The later one must not come to run first, so:
//!
//! > T is **legal** if T·v is lexicographically non-negative for every dependence vector v.
//!
//! That is, the first entry of T·v that is not zero must be positive; its loop *carries* the
//! dependence. Only a dependence within one iteration has v = 0, and no T disturbs that. Where a
//! distance varies, its [entry](super::vector) is an interval, such as `+` for "1 or more". In
//!
//! ```c
//! for (int i = 1; i < n; i++)
//!     for (int j = 0; j < n; j++) a[i][j] = a[i - 1][j + 1];
//! ```
//!
//! iteration (i + 1, j - 1) reads what iteration (i, j) wrote, so v = (1, -1):
//!
//! | transformation | T | T·v | |
//! |---|---|---|---|
//! | interchange | `[[0,1],[1,0]]` | (-1, 1) | illegal: the read would come before the write |
//! | reversal of j | `[[1,0],[0,-1]]` | (1, 1) | legal |
//! | skewing of j by i | `[[1,0],[1,1]]` | (1, 0) | legal |
//! | that, then interchange | `[[1,1],[1,0]]` | (0, 1) | legal, and the outer loop is parallel |
//!
//! See Wolf and Lam, "A Loop Transformation Theory and an Algorithm to Maximize Parallelism" (1991),
//! and Aho, Lam, Sethi and Ullman, "Compilers", second edition, sections 11.7.8 and 11.9.
//! What this rule does not accept, [`legality`](crate::loops::schedule::legality) looks at pair by
//! pair, to find the v that fails. It also extends the rule to schedules that are no matrix.

use super::{DependenceVector, Matrix};
use crate::loops::reason::Reason;

/// Exchanges two of `depth` loops, counted from 0 at the outermost.
pub(crate) fn interchange(depth: usize, first: usize, second: usize) -> Matrix {
    let mut matrix = Matrix::identity(depth);
    matrix.rows.swap(first, second);
    matrix
}

/// Runs one loop backward.
pub(crate) fn reversal(depth: usize, reversed: usize) -> Matrix {
    let mut matrix = Matrix::identity(depth);
    matrix.rows[reversed][reversed] = -1;
    matrix
}

/// Adds `factor` times the counter of the loop `by` to that of the loop `skewed`.
pub(crate) fn skewing(depth: usize, skewed: usize, by: usize, factor: i64) -> Matrix {
    let mut matrix = Matrix::identity(depth);
    matrix.rows[skewed][by] = factor;
    matrix
}

/// T·v: the dependence vector in the new nest.
pub(crate) fn transformed(matrix: &Matrix, vector: &DependenceVector) -> DependenceVector {
    matrix.rows.iter().map(|row| vector.dot(row.iter().copied())).collect()
}

/// Whether the transformation keeps the two ends of a dependence in order.
pub(crate) fn is_legal(matrix: &Matrix, vector: &DependenceVector) -> bool {
    transformed(matrix, vector).is_lexicographically_non_negative()
}

/// The determinant. Row operations make the matrix triangular and change only the sign of its
/// determinant, which is then the product of the diagonal.
pub(crate) fn determinant(matrix: &Matrix) -> Result<i64, Reason> {
    let echelon = matrix.echelon()?;
    let diagonal = echelon.reduced.rows.iter().enumerate().map(|(index, row)| row[index]);
    Ok(diagonal.fold(echelon.sign, i64::saturating_mul))
}

/// A unimodular T with as many parallel outer loops as can be, and how many those are.
///
/// Let D have the vectors as its columns. A loop whose row r has r·D = 0 carries no dependence,
/// wherever it is placed. So a basis of the left null space of D gives the first rows of T: for
/// D = (1, -1) that is (1, 1).
pub(crate) fn outer_parallelism(
    depth: usize,
    vectors: &[DependenceVector],
) -> Result<(Matrix, usize), Reason> {
    let (identity, mut columns) = (Matrix::identity(depth), Vec::new());
    for DependenceVector { entries } in vectors {
        // Only a row that ignores a loop altogether can cancel a direction such as `+`.
        let directions = (0..depth).filter(|&at| entries[at].distance().is_none());
        columns.extend(directions.map(|at| identity.rows[at].clone()));
        columns.push(entries.iter().map(|entry| entry.distance().unwrap_or(0)).collect());
    }
    Matrix::from_columns(depth, &columns).null_space_completed()
}

/// A unimodular T whose outer loop carries every dependence, which leaves all the others parallel.
///
/// Its first row r needs r·v ≥ 1 for each v (Lamport, "The Parallel Execution of DO Loops", 1974).
/// For (1, 0) and (0, 1) the least is (1, 1): the wavefronts are the diagonals i + j. Only the
/// innermost five loops and factors up to 4 are tried, so a steeper wavefront is missed.
pub(crate) fn wavefront(depth: usize, vectors: &[DependenceVector]) -> Option<Matrix> {
    // With a 1 at the end of r, the other loops as they were complete it to a unimodular T.
    let mut rows = vec![vec![1]];
    for placed in 1..depth {
        let factors = 0..=if placed < 5 { 4 } else { 0 };
        let prefixed = |factor| rows.iter().map(move |row| [&[factor], &row[..]].concat());
        rows = factors.flat_map(prefixed).collect();
    }
    rows.retain(|row| vectors.iter().all(|vector| vector.dot(row.clone()).is_at_least(1)));
    let first = rows.into_iter().min_by_key(|row| row.iter().sum::<i64>())?;
    let others = Matrix::identity(depth).rows.into_iter().take(depth - 1);
    Some(Matrix { rows: [first].into_iter().chain(others).collect() })
}

#[cfg(test)]
mod tests {
    use super::super::Interval;
    use super::*;

    fn distances(entries: [i64; 2]) -> DependenceVector {
        entries.into_iter().map(Interval::exactly).collect()
    }

    #[test]
    fn the_worked_examples_are_right() {
        let vector = distances([1, -1]);
        let (parallel, zero_rows) = outer_parallelism(2, std::slice::from_ref(&vector)).unwrap();
        assert_eq!(zero_rows, 1);
        for (matrix, written, image, legal) in [
            (interchange(2, 0, 1), "[[0,1],[1,0]]", [-1, 1], false),
            (reversal(2, 1), "[[1,0],[0,-1]]", [1, 1], true),
            (skewing(2, 1, 0, 1), "[[1,0],[1,1]]", [1, 0], true),
            (parallel, "[[1,1],[1,0]]", [0, 1], true),
        ] {
            assert_eq!(matrix.to_string(), written);
            assert_eq!(determinant(&matrix).map(i64::abs), Ok(1));
            assert_eq!(transformed(&matrix, &vector), distances(image));
            assert_eq!(is_legal(&matrix, &vector), legal);
        }
        let diagonals = wavefront(2, &[distances([1, 0]), distances([0, 1])]).unwrap();
        assert_eq!(diagonals.to_string(), "[[1,1],[1,0]]");
    }
}
