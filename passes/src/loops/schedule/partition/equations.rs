//! The space-partition constraints: setting them up, and choosing among their solutions.
//!
//! A dependence has many pairs of instances, but all are combinations of a few: a basis of the null
//! space of the equalities that the pairs satisfy. P is affine, so it agrees on all pairs if it does
//! on those, and each of them gives one equation. The solutions are a null space too.

use std::collections::{BTreeMap, BTreeSet};

use crate::loops::math::{Affine, Matrix};
use crate::loops::model::StatementId;
use crate::loops::reason::{Attempt, Reason};
use crate::loops::schedule::Rows;

/// A coefficient in the map of some statements.
#[derive(Clone)]
pub(crate) struct Unknown {
    pub(crate) statements: Vec<StatementId>,
    /// What it multiplies: a counter, a symbolic constant, or 1.
    pub(crate) term: Affine,
}

/// For each statement, the forms that already have one value throughout a chain.
pub(crate) type KnownForms = BTreeMap<StatementId, Vec<Affine>>;

/// Equations in some unknowns. An equation has a factor for each, and a solution a value.
pub(crate) struct PartitionEquations {
    pub(crate) unknowns: Vec<Unknown>,
    equations: Vec<Vec<i64>>,
    solutions: Matrix,
}

impl PartitionEquations {
    pub(crate) fn new(unknowns: Vec<Unknown>) -> Self {
        Self { solutions: Matrix::identity(unknowns.len()), equations: Vec::new(), unknowns }
    }

    /// The equations which say that P is the same for an instance of `from` and a later one of `to`,
    /// wherever `equalities` are zero.
    pub(crate) fn demanded(
        &self,
        [from, to]: [StatementId; 2],
        equalities: &[Affine],
    ) -> Result<Matrix, Reason> {
        // What an unknown multiplies in the later P less the earlier.
        let difference = |Unknown { statements, term }: &Unknown| {
            let [earlier, later] = [from, to].map(|end| i64::from(statements.contains(&end)));
            term.later() * later - term.clone() * earlier
        };
        let differences: Vec<_> = self.unknowns.iter().map(difference).collect();
        let symbols: BTreeSet<_> =
            equalities.iter().chain(&differences).flat_map(Affine::symbols).collect();
        let as_vector = |form: &Affine| -> Vec<i64> {
            [form.constant]
                .into_iter()
                .chain(symbols.iter().map(|&x| form.coefficient(x)))
                .collect()
        };
        let equalities: Vec<_> = equalities.iter().map(as_vector).collect();
        // This basis is one pair, and a step along each counter that is free. So the equations are
        // those of doing it by hand: the coefficient of each free counter, and then the constant.
        let mut pairs = Matrix::orthogonal_to(symbols.len() + 1, &equalities)?.hermite_form()?.rows;
        pairs.sort_by_key(|pair| pair[0]);
        let differences = Matrix { rows: differences.iter().map(as_vector).collect() };
        Ok(Matrix { rows: pairs.iter().map(|pair| differences.times(pair)).collect() })
    }

    pub(crate) fn add(&mut self, equations: &Matrix) -> Attempt {
        if !self.implies(equations) {
            self.equations.extend_from_slice(&equations.rows);
            self.solutions = Matrix::orthogonal_to(self.unknowns.len(), &self.equations)?;
        }
        Ok(())
    }

    /// Whether every solution so far is one of `equations` too.
    pub(super) fn implies(&self, equations: &Matrix) -> bool {
        equations.rows.iter().all(|equation| self.solutions.is_orthogonal_to(equation))
    }

    pub(super) fn is_met(&self, values: &[i64]) -> bool {
        Matrix { rows: self.equations.clone() }.is_orthogonal_to(values)
    }

    /// Solutions of which all others are combinations. Each begins with a positive value, and has
    /// zeros where another solution can cancel it.
    pub(crate) fn basis(&self) -> Result<Matrix, Reason> {
        self.solutions.hermite_form()
    }

    /// Each statement's map, with these values for the unknowns.
    pub(crate) fn rows(&self, values: &[i64]) -> Rows {
        let mut rows = Rows::new();
        for (Unknown { statements, term }, &value) in self.unknowns.iter().zip(values) {
            for &statement in statements {
                let row = rows.entry(statement).or_default();
                if value != 0 {
                    *row = row.clone() + term.clone() * value;
                }
            }
        }
        rows
    }

    /// Whether any solution is more than a constant.
    pub(super) fn can_divide(&self, known: &KnownForms) -> Result<bool, Reason> {
        for solution in &self.solutions.rows {
            if !self.divided(solution, known)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A solution that divides the chains further, if there is one. It becomes `known`.
    ///
    /// Statements that share little have solutions of their own, so it is a sum of as many of the
    /// `candidates` as divide one more statement.
    pub(crate) fn next_dimension(
        &self,
        candidates: &[Vec<i64>],
        known: &mut KnownForms,
    ) -> Result<Option<Vec<i64>>, Reason> {
        let (mut best, mut divided) = (vec![0; self.unknowns.len()], BTreeSet::new());
        for candidate in candidates {
            // Where the sum cancels in some statement, the difference may not.
            for sign in [1, -1] {
                let sum: Vec<_> = best.iter().zip(candidate).map(|(a, b)| a + sign * b).collect();
                let more = self.divided(&sum, known)?;
                if more.len() > divided.len() && more.is_superset(&divided) {
                    (best, divided) = (sum, more);
                    break;
                }
            }
        }
        for (statement, row) in self.rows(&best) {
            known.entry(statement).or_default().push(row);
        }
        Ok((!divided.is_empty()).then_some(best))
    }

    /// The statements whose map is independent of what is `known`.
    fn divided(&self, values: &[i64], known: &KnownForms) -> Result<BTreeSet<StatementId>, Reason> {
        let mut divided = BTreeSet::new();
        for (statement, row) in self.rows(values).into_iter().filter(|(_, row)| !row.is_invariant())
        {
            let known = known.get(&statement).map_or(&[][..], Vec::as_slice);
            if rank(&[known, &[row]].concat())? > rank(known)? {
                divided.insert(statement);
            }
        }
        Ok(divided)
    }
}

/// How many of `forms` are independent, constants and symbolic constants aside.
fn rank(forms: &[Affine]) -> Result<usize, Reason> {
    let symbols = forms.iter().flat_map(Affine::symbols).filter(|symbol| !symbol.is_parameter());
    let symbols: BTreeSet<_> = symbols.collect();
    let row = |form: &Affine| symbols.iter().map(|&symbol| form.coefficient(symbol)).collect();
    Ok(Matrix { rows: forms.iter().map(row).collect() }.hermite_form()?.rows.len())
}
