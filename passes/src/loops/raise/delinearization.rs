//! Delinearization: recovering the dimensions of an array from flat subscripts such as `a[i * n + j]`.
//!
//! `i * n + j` is not affine, but as long as `0 <= j < n` it is the element `[i][j]` of an array
//! with rows of `n`, and the guard can see to that. See Grosser and others, "Optimistic
//! Delinearization of Parametrically Sized Arrays" (2015).

use std::collections::BTreeSet;

use loupec_ir::{Function, Value};

use crate::loops::math::{Affine, Polyhedron, Polynomial, Symbol};
use crate::loops::model::guard::Guard;

/// A constant stride below this is a stride indeed, unless it is proved to be a row's length.
const SHORTEST_LIKELY_ROW: i64 = 16;

/// A flat subscript, and the iterations in which it is used.
type Flat = (Polynomial, Polyhedron);

/// The length of a row, and the row and column of each access.
type Split = (Affine, Vec<(Polynomial, Affine)>);

/// The extents of the array after the first, and the subscripts of each access.
pub(super) fn delinearize(
    function: &Function,
    flat: &[Flat],
    guard: &mut Guard,
) -> Option<(Vec<Affine>, Vec<Vec<Affine>>)> {
    let plain: Option<Vec<_>> = flat.iter().map(|(subscript, _)| subscript.as_affine()).collect();
    let split = plain.as_ref().map_or_else(
        || proved_rows(flat).or_else(|| run_time_rows(flat)),
        |forms| constant_rows(forms, flat),
    );
    let with_rows = split.and_then(|(extent, parts)| {
        let (mut trial, mut outer) = (guard.clone(), Vec::new());
        for ((row, column), (_, domain)) in parts.iter().zip(flat) {
            let claims = [column.clone(), extent.clone() - column.clone() - 1];
            trial.demand(function, &claims.map(Polynomial::from), domain).ok()?;
            outer.push((row.clone(), domain.clone()));
        }
        let (mut extents, mut all_subscripts) = delinearize(function, &outer, &mut trial)?;
        extents.push(extent);
        all_subscripts.iter_mut().zip(parts).for_each(|(forms, (_, column))| forms.push(column));
        *guard = trial;
        Some((extents, all_subscripts))
    });
    with_rows.or_else(|| Some((Vec::new(), plain?.into_iter().map(|form| vec![form]).collect())))
}

/// The length of a row is what a step of the outermost loop adds, such as `n - 2` or `2 * n`, if the
/// bounds prove that every column is within that.
fn proved_rows(flat: &[Flat]) -> Option<Split> {
    let strided = |subscript: &Polynomial| {
        Some(subscript.parts().find(|(stride, _)| !stride.is_empty())?.1.clone())
    };
    let (first, _) = flat.first()?;
    let outer = strided(first)?.symbols().find(|symbol| !symbol.is_parameter())?;
    let mut extent = Affine::default();
    for (stride, form) in first.parts() {
        extent = extent
            + match *stride {
                [] => form.coefficient(outer).into(),
                [factor] => Affine::from(Symbol::Parameter(factor)) * form.coefficient(outer),
                _ => return None,
            };
    }
    let split = |(subscript, domain): &Flat| {
        let rows = strided(subscript)?;
        let scale = Some(rows.coefficient(outer)).filter(|&scale| scale != 0)?;
        let (row, left) = rows.split_multiples(scale);
        let row = row + left.constant / scale;
        let rest = subscript
            .clone()
            .plus_multiple(-1, &Polynomial::from(row.clone()).times(&extent.clone().into())?)?;
        let in_row = |further: i64| {
            let column = rest.as_affine()? - extent.clone() * further;
            let fits =
                domain.implies(&column) && domain.implies(&(extent.clone() - column.clone() - 1));
            fits.then(|| ((row.clone() + further).into(), column))
        };
        [0, -1, 1].into_iter().find_map(in_row)
    };
    let parts = flat.iter().map(split).collect::<Option<_>>()?;
    Some((extent, parts))
}

/// The length of a row is the factor that all the strides share.
fn run_time_rows(flat: &[Flat]) -> Option<Split> {
    let strides =
        flat.iter().flat_map(|(subscript, _)| subscript.parts()).map(|(stride, _)| stride);
    let strides: Vec<_> = strides.filter(|stride| !stride.is_empty()).collect();
    let is_common = |factor: &&Value| strides.iter().all(|stride| stride.contains(factor));
    let factor = *strides.first()?.iter().find(is_common)?;
    let extent = Affine::from(Symbol::Parameter(factor));
    let split = |(subscript, domain): &Flat| {
        let (row, column) = subscript.divided_by(factor);
        let column = column.as_affine()?;
        let room = extent.clone() - column.clone() - 1;
        // `i * n + j - n` and `i * n + j + n` are in the rows above and below.
        let rows = match column.coefficient(Symbol::Parameter(factor)) {
            _ if domain.implies(&column) && domain.implies(&room) => 0,
            0 if domain.implies(&column.opposite()) => -1,
            rows => rows,
        };
        Some((row.plus_multiple(1, &Affine::from(rows).into())?, column - extent.clone() * rows))
    };
    let parts = flat.iter().map(split).collect::<Option<_>>()?;
    Some((extent, parts))
}

/// The length of a row is the least stride, other than 1, that keeps every column within a row.
fn constant_rows(forms: &[Affine], flat: &[Flat]) -> Option<Split> {
    let terms = forms.iter().flat_map(Affine::terms).filter(|(symbol, _)| !symbol.is_parameter());
    let lengths: BTreeSet<_> = terms.map(|(_, stride)| stride.abs()).collect();
    lengths.into_iter().skip(1).find_map(|length| {
        let split = |(form, (_, domain)): (&Affine, &Flat)| {
            let (row, column) = form.split_multiples(length);
            let range = domain.range(&column)?;
            let rows = range.low?.div_euclid(length);
            let fits =
                range.high.map_or(length >= SHORTEST_LIKELY_ROW, |high| high < (rows + 1) * length);
            fits.then(|| ((row + rows).into(), column - rows * length))
        };
        Some((length.into(), forms.iter().zip(flat).map(split).collect::<Option<_>>()?))
    })
}
