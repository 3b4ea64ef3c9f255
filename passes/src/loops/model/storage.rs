//! Giving a private scalar a cell for each iteration.
//!
//! A private scalar needs one register as long as each iteration finishes with it before the next
//! begins. A schedule that interleaves iterations needs more: the array cell that the scalar ends
//! up in anyway, or failing that a temporary array (scalar expansion).

use super::{Array, Cell, Memory, Nest, Place, Subscript};
use crate::loops::math::{Affine, Formula, Symbol, System};

impl Nest {
    /// The cell that `variable` can live in: `c[i][j]` for `sum = 0; ...; c[i][j] = sum;`.
    ///
    /// The variable's last user must overwrite the cell in every iteration, and nothing may touch
    /// that array while the variable is in use, so that no one sees the values on the way.
    pub(crate) fn home_cell(&self, variable: usize) -> Option<&Place> {
        let users = self.users_of(variable);
        let (&first, &last) = (users.first()?, users.last()?);
        let (own, closing) = (&self.variables[variable], &self.statements[last]);
        let home = &closing.target;
        let always_runs = closing.condition.is_none()
            && closing.after_checks.is_empty()
            && closing.loops == own.private_to
            && users.iter().all(|&user| {
                let domain = &self.statements[user].domain;
                closing.domain.constraints().all(|constraint| domain.implies(&constraint))
            });
        let touched = (first..last).flat_map(|index| self.places(&self.statements[index]));
        let is_undisturbed = !touched.chain(self.reads(closing)).any(|it| it.shares_storage(home));
        let fits = home.cell()?.forms().is_some() && self.element_type(home) == own.ty;
        let is_in_order = self.statements.iter().all(|it| it.piece_of.is_none());
        (always_runs && is_in_order && is_undisturbed && fits).then_some(home)
    }

    /// Moves `variable` into its [home cell](Self::home_cell), if it has one.
    pub(crate) fn map_onto_cell(&mut self, variable: usize) -> Option<Place> {
        let home = self.home_cell(variable)?.clone();
        let closing = *self.users_of(variable).last()?;
        self.redirect(variable, &home);
        // `c[i][j] = sum` has become `c[i][j] = c[i][j]`, which needs no iterations.
        let closing = &mut self.statements[closing];
        if self.expressions[closing.value].place() == Some(&home) {
            closing.domain = System::empty();
        }
        Some(home)
    }

    /// Moves `variable` into a new array, with a dimension for each of `loops`.
    pub(crate) fn expand(&mut self, variable: usize, loops: &[usize]) -> Option<Place> {
        let own = &self.variables[variable];
        let users = self.users_of(variable);
        let range = |&index: &usize| {
            let form = Affine::from(Symbol::Iteration(index));
            let domains = users.iter().map(|&user| &self.statements[user].domain);
            let ends =
                domains.map(|it| Formula::floor_of(&form, it).zip(Formula::ceiling_of(&form, it)));
            let (floors, ceilings): (Vec<_>, Vec<_>) = ends.collect::<Option<_>>()?;
            Some((Formula::least(floors), Formula::greatest(ceilings)))
        };
        let ranges = loops.iter().map(range).collect::<Option<_>>()?;
        let element = Some(own.ty.scalar).filter(|scalar| scalar.is_element())?;
        let subscript = |&index: &usize| Subscript::Affine(Symbol::Iteration(index).into());
        let subscripts = loops.iter().map(subscript).collect();
        let place = Place::Cell(Cell { array: self.arrays.len(), subscripts });
        self.arrays.push(Array {
            name: own.name.clone(),
            element,
            memory: Memory::Temporary { ranges },
        });
        self.redirect(variable, &place);
        Some(place)
    }

    /// Narrows an assignment that no one in the nest reads to the last iteration that makes it.
    /// Returns the names of the variables whose earlier assignments are thereby gone.
    pub(crate) fn keep_only_last_values(&mut self) -> Vec<String> {
        let mut names = Vec::new();
        for variable in 0..self.variables.len() {
            let (place, &[user]) = (Place::Variable(variable), &self.users_of(variable)[..]) else {
                continue;
            };
            let statement = &self.statements[user];
            let is_plain =
                statement.condition.is_none() && self.variables[variable].ty.scalar.is_element();
            if !is_plain || statement.target != place || self.reads(statement).contains(&&place) {
                continue;
            }
            let constraints: Vec<_> = statement.domain.constraints().collect();
            let mut inner = Vec::new();
            for index in statement.loops.clone().into_iter().rev() {
                let symbol = Symbol::Iteration(index);
                let bounds = || constraints.iter().filter(|constraint| constraint.mentions(symbol));
                // If an inner loop's bounds depend on this one, the last iteration may skip it.
                let is_free = !bounds().any(|bound| inner.iter().any(|&it| bound.mentions(it)));
                let upper: Vec<_> =
                    bounds().filter(|bound| bound.coefficient(symbol) < 0).collect();
                let (&[upper], true) = (&upper[..], is_free) else { break };
                let lacking = upper.opposite() - upper.coefficient(symbol);
                self.statements[user].domain.require(lacking);
                inner.push(symbol);
            }
            names.extend((!inner.is_empty()).then(|| self.variables[variable].name.clone()));
        }
        names
    }

    pub(crate) fn is_temporary(&self, place: &Place) -> bool {
        place
            .cell()
            .is_some_and(|cell| matches!(self.arrays[cell.array].memory, Memory::Temporary { .. }))
    }

    fn redirect(&mut self, variable: usize, place: &Place) {
        let old = Place::Variable(variable);
        self.expressions.redirect(&old, place);
        for statement in self.statements.iter_mut().filter(|statement| statement.target == old) {
            statement.target = place.clone();
        }
    }
}
