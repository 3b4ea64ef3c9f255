//! The tests that take one pair of subscripts at a time: its class, the GCD test, Banerjee's bounds.

use super::notation::Blackboard;
use super::{Directions, Finding, Ruling};
use crate::loops::math::banerjee::{self, LoopRange};
use crate::loops::math::{Affine, LoopId, SubscriptClass, Symbol, gcd};
use crate::loops::model::StatementId;

/// The equation of a pair of subscripts, with the counters on the left and the rest on the right.
pub(super) struct SubscriptEquation<'a> {
    board: Blackboard<'a>,
    statements: [StatementId; 2],
    class: SubscriptClass,
    left: Affine,
    right: Affine,
}

impl<'a> SubscriptEquation<'a> {
    pub(super) fn new(
        board: Blackboard<'a>,
        statements: [StatementId; 2],
        [first, second]: [&Affine; 2],
    ) -> Self {
        let difference = first.clone() - second.later();
        let invariant = difference.substituted(|at| (!at.is_parameter()).then(Affine::default));
        let (left, right) = (difference - invariant.clone(), -invariant);
        Self { board, statements, class: SubscriptClass::of(first, second), left, right }
    }

    /// "strong SIV: i - i' == -2".
    pub(super) fn text(&self) -> String {
        let [left, right] = [&self.left, &self.right].map(|side| self.board.form(side));
        format!("{}: {left} == {right}", self.class.name())
    }

    /// What the tests say when the directions are not known, in the order that they are tried.
    pub(super) fn findings(&self) -> Vec<Finding> {
        if self.class == SubscriptClass::Ziv {
            return vec![match self.right.as_constant() {
                Some(0) => Ruling::Open.because("that always holds".into()),
                Some(_) => Ruling::Refuted.because("that never holds".into()),
                None => Ruling::Open.because("no counter has a say in that".into()),
            }];
        }
        [self.solution(), Some(self.gcd_test()), self.banerjee(&[])].into_iter().flatten().collect()
    }

    /// What the equation of a single loop says of where the two meet.
    fn solution(&self) -> Option<Finding> {
        let shown = self.board.shown(&self.left);
        let over = |divisor: i64| quotient(self.board, &self.right, divisor);
        let name = |symbol| self.board.name(symbol);
        let text = match self.class {
            SubscriptClass::StrongSiv(id) => {
                let (earlier, later) = (name(id.into()), name(Symbol::Later(id)));
                format!("they meet only if {later} - {earlier} is {}", over(-shown.coefficient(id)))
            }
            SubscriptClass::WeakZeroSiv(_) => {
                let &(counter, coefficient) = shown.terms().first()?;
                format!("they meet only if {} is {}", name(counter), over(coefficient))
            }
            SubscriptClass::WeakCrossingSiv(id) => {
                let (earlier, later) = (name(id.into()), name(Symbol::Later(id)));
                let middle = over(2 * shown.coefficient(id));
                format!("they meet only if {earlier} and {later} are equally far from {middle}")
            }
            _ => return None,
        };
        Some(Ruling::Open.because(text))
    }

    fn gcd_test(&self) -> Finding {
        let equation = self.left.clone() - self.right.clone();
        let terms = self.left.terms().iter().chain(self.right.terms());
        let sizes = Vec::from_iter(terms.map(|(_, factor)| factor.abs().to_string())).join(", ");
        let (ruling, divides) = match gcd::has_integer_solution(&equation) {
            true => (Ruling::Open, "divides"),
            false => (Ruling::Refuted, "does not divide"),
        };
        let (divisor, constant) = (gcd::of_coefficients(&equation), equation.constant.abs());
        ruling.because(format!(
            "GCD test: gcd({sizes}) = {divisor}, and {divisor} {divides} {constant}"
        ))
    }

    /// The loop of a strong SIV pair, and the distance in it if that is a number.
    fn distance(&self) -> Option<(LoopId, i64)> {
        let SubscriptClass::StrongSiv(id) = self.class else { return None };
        Some((id, -self.right.as_constant()? / self.left.coefficient(id)))
    }

    /// Whether `directions` agree with the distance, if that is known.
    pub(super) fn allows(&self, directions: &Directions) -> bool {
        let Some((own, distance)) = self.distance() else { return true };
        directions.iter().all(|&(id, order)| id != own || order == 0.cmp(&distance))
    }

    /// Whether Banerjee's bounds could tell more under `directions` than is known already.
    pub(super) fn depends_on(&self, directions: &Directions) -> bool {
        let mentions = |id| self.left.mentions(id) || self.left.mentions(Symbol::Later(id));
        self.distance().is_none() && directions.iter().any(|&(id, _)| mentions(id))
    }

    /// Banerjee's bounds under `directions`, unless a counter has no limits.
    pub(super) fn banerjee(&self, directions: &Directions) -> Option<Finding> {
        let mut loops: Vec<LoopRange> = Vec::new();
        for symbol in self.left.symbols() {
            let (Symbol::Iteration(id) | Symbol::Later(id)) = symbol else { return None };
            if loops.iter().all(|known| known.id != id) {
                let direction = directions.iter().find(|(of, _)| *of == id).map(|&(_, it)| it);
                loops.push(LoopRange { id, limits: self.limits(id)?, direction });
            }
        }
        let [least, greatest] = banerjee::bounds(&self.left, &loops)?;
        let margins = [self.right.offset_from(&least), greatest.offset_from(&self.right)];
        let (ruling, place) = match margins {
            [Some(..0), _] | [_, Some(..0)] => (Ruling::Refuted, "lies outside"),
            [Some(_), Some(_)] => (Ruling::Open, "lies within"),
            _ => (Ruling::Open, "may lie within"),
        };
        let [least, left, greatest, right] =
            [&least, &self.left, &greatest, &self.right].map(|form| self.board.form(form));
        let bounds = format!("{least} <= {left} <= {greatest}");
        Some(ruling.because(format!("Banerjee's bounds: {bounds}, and {right} {place}")))
    }

    /// The first and the last iteration of a loop in which either statement runs.
    fn limits(&self, id: LoopId) -> Option<[Affine; 2]> {
        let statements = self.statements.map(|id| &self.board.nest.statements[id]);
        let floor = |form: Affine| {
            let inside = statements.iter().filter(|statement| statement.loops.contains(&id));
            let floors = inside.map(|statement| statement.domain.invariant_floor(&form));
            floors.reduce(|first, second| {
                let (first, second) = (first?, second?);
                Some(if first.offset_from(&second)? < 0 { first } else { second })
            })?
        };
        Some([floor(id.into())?, -floor(-Affine::from(id))?])
    }
}

/// `dividend / divisor`, as a fraction if it is one.
fn quotient(board: Blackboard, dividend: &Affine, divisor: i64) -> String {
    let common =
        gcd::euclid(gcd::euclid(gcd::of_coefficients(dividend), dividend.constant), divisor);
    let common = common * divisor.signum();
    let numerator = dividend.split_multiples(common).0 + dividend.constant / common;
    match (board.form(&numerator), divisor / common) {
        (whole, 1) => whole,
        (sum, denominator) if sum.contains(' ') => format!("({sum})/{denominator}"),
        (term, denominator) => format!("{term}/{denominator}"),
    }
}
