//! Recovering the dimensions of an array from flat subscripts such as `a[i * n + j]`.
//!
//! `i * n + j` is not affine, but as long as `0 <= j < n` it is the element `[i][j]` of an array
//! with rows of `n`, and the guard can see to that. See Grosser and others, "Optimistic
//! Delinearization of Parametrically Sized Arrays" (2015).

use loupec_ir::Function;

use crate::loops::guard::Guard;
use crate::loops::math::{Affine, Polynomial, Symbol, System};

/// A constant stride below this is a stride indeed, unless it is proved to be a row's length.
const SHORTEST_LIKELY_ROW: i64 = 16;

/// The shape of an array, and the subscripts of each access to it.
pub(super) struct Dimensions {
    pub(super) inner_extents: Vec<Affine>,
    pub(super) subscripts: Vec<Vec<Affine>>,
}

/// Splits the flat subscript of each access, whose iterations are given beside it.
pub(super) fn recover(
    function: &Function,
    flat: &[(Polynomial, System)],
    guard: &mut Guard,
) -> Option<Dimensions> {
    let plain: Option<Vec<_>> = flat.iter().map(|(subscript, _)| subscript.as_affine()).collect();
    let rows = match &plain {
        Some(forms) => constant_rows(forms, flat),
        None => run_time_rows(flat),
    };
    let split = rows.and_then(|(extent, parts)| {
        let mut trial = guard.clone();
        let mut outer = Vec::new();
        for ((row, column), (_, domain)) in parts.iter().zip(flat) {
            let claims =
                [column.clone(), extent.clone() - column.clone() - 1].map(Polynomial::from);
            trial.demand(function, &claims, domain).then_some(())?;
            outer.push((row.clone(), domain.clone()));
        }
        let mut dimensions = recover(function, &outer, &mut trial)?;
        dimensions.inner_extents.push(extent);
        dimensions.subscripts.iter_mut().zip(parts).for_each(|(own, (_, column))| own.push(column));
        *guard = trial;
        Some(dimensions)
    });
    let single = |forms: Vec<Affine>| forms.into_iter().map(|form| vec![form]).collect();
    split.or_else(|| Some(Dimensions { inner_extents: Vec::new(), subscripts: single(plain?) }))
}

/// The length of a row, and the row and column of each access.
type Rows = (Affine, Vec<(Polynomial, Affine)>);

/// The length of a row is the factor that all the strides share.
fn run_time_rows(flat: &[(Polynomial, System)]) -> Option<Rows> {
    let strides =
        || flat.iter().flat_map(|it| it.0.parts()).map(|part| part.0).filter(|it| !it.is_empty());
    let factor =
        *strides().next()?.iter().find(|factor| strides().all(|stride| stride.contains(factor)))?;
    let extent = Affine::from(Symbol::Parameter(factor));
    let split = |(subscript, domain): &(Polynomial, System)| {
        let (row, column) = subscript.divided_by(factor);
        let column = column.as_affine()?;
        // `i * n + j - n` and `i * n + j + n` are in the rows above and below.
        let rows = match column.coefficient(Symbol::Parameter(factor)) {
            _ if domain.implies(&column)
                && domain.implies(&(extent.clone() - column.clone() - 1)) =>
            {
                0
            }
            0 if domain.implies(&column.opposite()) => -1,
            rows => rows,
        };
        Some((row.plus_multiple(1, &Affine::from(rows).into())?, column - extent.clone() * rows))
    };
    let parts = flat.iter().map(split).collect::<Option<_>>()?;
    Some((extent, parts))
}

/// The length of a row is the least stride, other than 1, that keeps every column within a row.
fn constant_rows(forms: &[Affine], flat: &[(Polynomial, System)]) -> Option<Rows> {
    let terms = forms.iter().flat_map(Affine::terms).filter(|term| !term.0.is_parameter());
    let mut lengths: Vec<_> = terms.map(|term| term.1.abs()).collect();
    lengths.sort_unstable();
    lengths.dedup();
    lengths.into_iter().skip(1).find_map(|length| {
        let split = |(form, (_, domain)): (&Affine, &(Polynomial, System))| {
            let (row, column) = form.split_multiples(length);
            let range = domain.range(&column)?;
            let rows = range.low?.div_euclid(length);
            let fits = match range.high {
                Some(high) => high < (rows + 1) * length,
                None => length >= SHORTEST_LIKELY_ROW,
            };
            fits.then(|| ((row + rows).into(), column - rows * length))
        };
        Some((length.into(), forms.iter().zip(flat).map(split).collect::<Option<_>>()?))
    })
}
