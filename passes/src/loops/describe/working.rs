//! The working behind the dependences, as `deps --steps` shows it.

use crate::loops::dependence::{StaticAccess, distance_in};
use crate::loops::math::{Elimination, Polyhedron, gcd};
use crate::loops::model::Speller;

/// For each pair of accesses: the equations, the GCD test, and the eliminations for each loop.
pub(super) fn working(speller: &Speller) -> Vec<String> {
    let (all, mut lines) = (StaticAccess::all(speller.nest), Vec::new());
    let is_shown = |access: &&StaticAccess| {
        !speller.nest.is_check(access.statement) && access.place.cell().is_some()
    };
    for from in all.values().filter(is_shown) {
        for to in all.values().filter(is_shown).filter(|to| from.conflicts_with(to)) {
            test_pair(speller, from, to, &mut lines);
        }
    }
    lines
}

fn test_pair(speller: &Speller, from: &StaticAccess, to: &StaticAccess, lines: &mut Vec<String>) {
    let nest = speller.nest;
    let [first, second] = [from, to].map(|access| {
        format!(
            "the {} of {}",
            if access.is_write { "write" } else { "read" },
            access.text(speller)
        )
    });
    lines.push(format!("from {first} to {second}, whose counters are primed"));
    for equation in from.equations(to, nest) {
        let (divisor, constant) = (gcd::of_coefficients(&equation), equation.constant.abs());
        let divides =
            if gcd::has_integer_solution(&equation) { "divides" } else { "does not divide" };
        let equation = speller.relation(&equation, "==");
        lines.push(format!("  GCD test of {equation}: {divisor} {divides} {constant}"));
    }
    let mut pairs = from.meetings(to, nest);
    if pairs.is_plainly_empty() {
        return lines.push("  so they never meet".into());
    }
    for &id in nest.statements[from.statement].common_loops(&nest.statements[to.statement]) {
        let (name, is_later) = (&nest.loops[id].name, distance_in(id) - 1);
        lines.push(format!("  carried by `{name}`? Add {}", speller.relation(&is_later, ">=")));
        lines.extend(eliminations(speller, pairs.and(is_later)).map(|line| format!("    {line}")));
        pairs.equate(distance_in(id));
    }
}

fn eliminations(speller: &Speller, mut pairs: Polyhedron) -> impl Iterator<Item = String> {
    let mut steps = Vec::new();
    pairs.project(&|_| false, Some(&mut steps));
    let text = |step| match step {
        Elimination::Solved { symbol, equation } => {
            let equation = speller.relation(&equation, "==");
            format!("substitute for {} from {equation}", speller.symbol(symbol))
        }
        Elimination::Paired { symbol, lower, upper, left } => {
            let rest: Vec<_> =
                left.constraints().map(|form| speller.relation(&form, ">=")).collect();
            let rest = match rest[..] {
                _ if left.is_plainly_empty() => "a contradiction",
                [] => "nothing",
                _ => &rest.join(", "),
            };
            let symbol = speller.symbol(symbol);
            format!(
                "eliminate {symbol} ({lower} lower and {upper} upper bounds), which leaves {rest}"
            )
        }
    };
    let verdict =
        if pairs.is_plainly_empty() { "no solution: no" } else { "no contradiction: yes" };
    steps.into_iter().map(text).chain([verdict.into()])
}
