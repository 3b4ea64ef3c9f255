//! The affine hull of a polyhedron: every equality that its integer points satisfy.
//!
//! Not all of them are written down. A statement under `if (j <= i)` meets one under `if (j >= i)`
//! only where i = j, and a partition may depend on knowing that.
//!
//! Find one point, and take any direction that is perpendicular to all that has been looked at. Either
//! a second point lies further along it, either way, or the polyhedron is flat in that direction,
//! which is an equality. Each round settles one dimension.

use std::cmp::Reverse;

use crate::loops::math::{Affine, Matrix, Point, Polyhedron, Search, Symbol};
use crate::loops::reason::Reason;

/// A second point is sought this near to the first, if there is one, to keep the numbers small.
const NEAR: i64 = 8;

/// Forms that are zero at every point, each solved for its last symbol, or none if there is no
/// point. A search that gives up can only lose an equality.
pub(super) fn affine_hull(polyhedron: &Polyhedron) -> Option<Vec<Affine>> {
    let found = match polyhedron.search() {
        Search::Empty => return None,
        Search::Found(origin) => equalities_through(polyhedron, &origin).ok(),
        Search::Unknown => None,
    };
    let mut equalities = found.unwrap_or_else(|| polyhedron.equations().to_vec());
    equalities.retain(|form| !form.symbols().any(is_auxiliary));
    Some(equalities)
}

/// No map has such a symbol, and the source has no name for it.
fn is_auxiliary(symbol: Symbol) -> bool {
    matches!(symbol, Symbol::Auxiliary(_) | Symbol::LaterAuxiliary(_))
}

fn equalities_through(polyhedron: &Polyhedron, origin: &Point) -> Result<Vec<Affine>, Reason> {
    let mut symbols: Vec<Symbol> = origin.symbols().collect();
    // The echelon form solves for the first symbols, which clears them from the other equalities.
    symbols.sort_by_key(|&symbol| Reverse((is_auxiliary(symbol), symbol)));
    let from_origin = |form: Affine| form.clone() - origin.value_of(&form);
    let plane = |normal: &Vec<i64>| {
        from_origin(symbols.iter().zip(normal).map(|(&x, &factor)| Affine::from(x) * factor).sum())
    };
    let axes: Vec<_> = symbols.iter().map(|&symbol| from_origin(symbol.into())).collect();
    let mut neighbourhood = polyhedron.clone();
    neighbourhood.extend(axes.iter().flat_map(|axis| [axis.clone() + NEAR, -axis.clone() + NEAR]));

    let normal = |form: &Affine| symbols.iter().map(|&symbol| form.coefficient(symbol)).collect();
    let mut normals: Vec<Vec<_>> = polyhedron.equations().iter().map(normal).collect();
    let mut settled = normals.clone();
    while let Some(next) = Matrix::orthogonal_to(symbols.len(), &settled)?.rows.pop() {
        let sides = [plane(&next) - 1, -plane(&next) - 1];
        let off_the_plane = |region: &Polyhedron| {
            let mut searches = sides.iter().map(|side| region.and(side.clone()).search());
            searches.find(|found| *found != Search::Empty)
        };
        match off_the_plane(&neighbourhood).or_else(|| off_the_plane(polyhedron)) {
            Some(Search::Found(point)) => {
                settled.push(axes.iter().map(|axis| point.value_of(axis)).collect())
            }
            Some(_) => settled.push(next),
            None => {
                normals.push(next.clone());
                settled.push(next);
            }
        }
    }
    Ok(Matrix { rows: normals }.simplest_equations()?.rows.iter().rev().map(plane).collect())
}
