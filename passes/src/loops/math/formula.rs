//! Integer formulas that are computed at run time: loop bounds, and the sides of a guard.

use super::{Affine, Interval, Polyhedron, Symbol};

/// An integer formula. Build one through the methods, which simplify as they go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Formula {
    Affine(Affine),
    /// The form divided by a positive constant, rounded down.
    Quotient(Affine, i64),
    Least(Vec<Formula>),
    Greatest(Vec<Formula>),
}

impl Formula {
    fn quotient(form: Affine, divisor: i64) -> Self {
        match form.split_multiples(divisor) {
            (whole, rest) if rest.terms().is_empty() => {
                Self::Affine(whole + rest.constant.div_euclid(divisor))
            }
            _ => Self::Quotient(form, divisor),
        }
    }

    /// The lower or upper bound that `constraint >= 0` puts on `symbol`.
    pub(crate) fn bound_on(symbol: Symbol, constraint: &Affine) -> Self {
        let rest = constraint.without(symbol);
        match constraint.coefficient(symbol) {
            factor if factor > 0 => Self::quotient(-rest + (factor - 1), factor),
            factor => Self::quotient(rest, -factor),
        }
    }

    /// A formula in the parameters that no value of `form` in `domain` is below.
    pub(crate) fn floor_of(form: &Affine, domain: &Polyhedron) -> Option<Self> {
        if form.is_invariant() {
            return Some(form.clone().into());
        }
        let shadow = domain.shadow_on(form, Symbol::is_parameter);
        let lower = shadow.constraints().filter(|bound| bound.coefficient(Symbol::Sought) > 0);
        let bounds: Vec<_> = lower.map(|bound| Self::bound_on(Symbol::Sought, &bound)).collect();
        (!bounds.is_empty()).then(|| Self::greatest(bounds))
    }

    /// A formula in the parameters that no value of `form` in `domain` is above.
    pub(crate) fn ceiling_of(form: &Affine, domain: &Polyhedron) -> Option<Self> {
        Self::floor_of(&-form.clone(), domain).map(|floor| floor.negated())
    }

    pub(crate) fn least(formulas: impl IntoIterator<Item = Self>) -> Self {
        Self::extreme(formulas, false)
    }

    pub(crate) fn greatest(formulas: impl IntoIterator<Item = Self>) -> Self {
        Self::extreme(formulas, true)
    }

    pub(crate) fn extreme(formulas: impl IntoIterator<Item = Self>, is_greatest: bool) -> Self {
        let beats = |winner: &Self, loser: &Self| {
            winner.offset_from(loser).is_some_and(|gap| gap == 0 || (gap > 0) == is_greatest)
        };
        let flattened = formulas.into_iter().flat_map(|formula| match formula {
            Self::Greatest(parts) if is_greatest => parts,
            Self::Least(parts) if !is_greatest => parts,
            other => vec![other],
        });
        let mut parts: Vec<Self> = Vec::new();
        for formula in flattened {
            if !parts.iter().any(|part| beats(part, &formula)) {
                parts.retain(|part| !beats(&formula, part));
                parts.push(formula);
            }
        }
        match parts.len() {
            1 => parts.remove(0),
            _ if is_greatest => Self::Greatest(parts),
            _ => Self::Least(parts),
        }
    }

    /// `self - other`, if that is plainly a constant.
    pub(crate) fn offset_from(&self, other: &Self) -> Option<i64> {
        match (self, other) {
            (Self::Affine(left), Self::Affine(right)) => left.offset_from(right),
            _ => (self == other).then_some(0),
        }
    }

    pub(crate) fn plus(&self, addend: impl Into<Affine>) -> Self {
        let addend = addend.into();
        self.map_leaves(&|form, divisor| form.clone() + addend.clone() * divisor)
    }

    pub(crate) fn map_forms(&self, change: &dyn Fn(&Affine) -> Affine) -> Self {
        self.map_leaves(&|form, _| change(form))
    }

    fn map_leaves(&self, change: &dyn Fn(&Affine, i64) -> Affine) -> Self {
        let changed = |part: &Self| part.map_leaves(change);
        match self {
            Self::Affine(form) => Self::Affine(change(form, 1)),
            Self::Quotient(form, divisor) => Self::quotient(change(form, *divisor), *divisor),
            Self::Least(parts) => Self::least(parts.iter().map(changed)),
            Self::Greatest(parts) => Self::greatest(parts.iter().map(changed)),
        }
    }

    pub(crate) fn negated(&self) -> Self {
        match self {
            Self::Affine(form) => Self::Affine(-form.clone()),
            Self::Quotient(form, divisor) => {
                Self::Quotient(-form.clone() + (divisor - 1), *divisor)
            }
            Self::Least(parts) => Self::Greatest(parts.iter().map(Self::negated).collect()),
            Self::Greatest(parts) => Self::Least(parts.iter().map(Self::negated).collect()),
        }
    }

    /// The affine forms in it.
    pub(crate) fn forms(&self) -> Vec<&Affine> {
        match self {
            Self::Affine(form) | Self::Quotient(form, _) => vec![form],
            Self::Least(parts) | Self::Greatest(parts) => {
                parts.iter().flat_map(Self::forms).collect()
            }
        }
    }

    /// An interval that holds its value, given one for each symbol.
    pub(crate) fn range(&self, of_symbol: &dyn Fn(Symbol) -> Interval) -> Interval {
        match self {
            Self::Affine(form) => form.range(of_symbol),
            Self::Quotient(form, divisor) => {
                let Interval { low, high } = form.range(of_symbol);
                let divided = |end: Option<i64>| end.map(|end| end.div_euclid(*divisor));
                Interval { low: divided(low), high: divided(high) }
            }
            Self::Least(_) => self.negated().range(of_symbol) * -1,
            Self::Greatest(parts) => {
                let ranges = parts.iter().map(|part| part.range(of_symbol));
                let greater = |left: Interval, right: Interval| Interval {
                    low: left.low.max(right.low),
                    ..left.hull(right)
                };
                ranges.reduce(greater).unwrap_or(Interval::ANY)
            }
        }
    }

    pub(crate) fn mentions(&self, symbol: impl Into<Symbol> + Copy) -> bool {
        self.forms().iter().any(|form| form.mentions(symbol))
    }

    /// The formula as a C expression, given one for each form.
    pub(crate) fn text(&self, of_form: &dyn Fn(&Affine) -> String) -> String {
        let nested = |function: &str, parts: &[Self]| {
            let texts = parts.iter().map(|part| part.text(of_form));
            texts.reduce(|left, right| format!("{function}({left}, {right})")).unwrap_or_default()
        };
        match self {
            Self::Affine(form) => of_form(form),
            Self::Quotient(form, divisor) => format!("floor_div({}, {divisor})", of_form(form)),
            Self::Least(parts) => nested("min", parts),
            Self::Greatest(parts) => nested("max", parts),
        }
    }
}

impl From<Affine> for Formula {
    fn from(form: Affine) -> Self {
        Self::Affine(form)
    }
}
