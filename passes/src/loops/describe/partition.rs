//! A nest's affine partition, as `deps` shows it.

use crate::loops::math::{Affine, LoopId, Matrix};
use crate::loops::model::{Nest, Speller, StatementId};
use crate::loops::plan::Plan;
use crate::loops::schedule::Rows;
use crate::loops::schedule::partition::{Demand, Partition, Unknown, counter};

/// A map from each statement's counters to the number of a chain, such that no dependence leads from
/// one chain to another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartitionReport {
    /// For each statement, its label and its map in named unknowns: `C11*i + C12*j + c1`.
    pub unknowns: Vec<(String, String)>,
    /// What the dependences ask of the unknowns. Those that ask nothing new are left out.
    pub constraints: Vec<PartitionConstraint>,
    /// Independent solutions, one for each parallel loop. There is at least one.
    pub dimensions: Vec<PartitionDimension>,
    /// Whether the outermost loop is parallel as it stands, and no map is more than a counter.
    pub is_plain: bool,
}

/// The space-partition constraints of one dependence.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartitionConstraint {
    /// The earlier and the later access, each after its statement's label.
    pub ends: [String; 2],
    /// What holds of the two instances, as C. The later one's counters are primed.
    pub equalities: Vec<String>,
    /// What follows for the unknowns: `C11 = C21`.
    pub equations: Vec<String>,
}

/// One solution of the constraints.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartitionDimension {
    /// The name of its loop, such as `P`.
    pub name: String,
    /// The map of each statement.
    pub maps: Vec<PartitionMap>,
    /// If it only shifts statements along one loop: that loop, and how many iterations each waits.
    pub shift: Option<(String, Vec<i64>)>,
}

/// One statement's part of a solution.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartitionMap {
    /// The statement's label.
    pub label: String,
    /// The coefficient of the counter of each loop around it, outermost first.
    pub coefficients: Vec<i64>,
    /// The constant term as C, which is a number unless it has symbolic constants.
    pub constant: String,
    /// The whole map, as C.
    pub text: String,
    pub(super) form: Affine,
}

/// The partition of a nest that is as written, if it has one.
pub(super) fn report(plan: &Plan, speller: &Speller) -> Option<PartitionReport> {
    let partition = Partition::of(&plan.nest, &plan.dependences).ok()?;
    let nest = &plan.nest;
    let mut statements: Vec<_> = nest.statements.keys().collect();
    statements.retain(|&id| nest.statements[id].piece_of.is_none_or(|whole| whole == id));
    statements.sort_by_key(|&id| nest.is_check(id));
    let writer = PartitionWriter::new(&partition, speller, &statements);

    let shown: Vec<_> = statements.iter().copied().filter(|&id| !nest.is_check(id)).collect();
    let dimension = |(name, values): (String, &Vec<i64>)| PartitionDimension {
        name,
        maps: shown.iter().map(|&id| writer.map(id, values)).collect(),
        shift: shift(nest, &partition.system.rows(values), &shown),
    };
    let constraint = |demand| writer.constraint(plan, demand);
    Some(PartitionReport {
        unknowns: statements.iter().map(|&id| (nest.label(id), writer.unknown_map(id))).collect(),
        constraints: partition.demands.iter().map(constraint).collect::<Option<_>>()?,
        dimensions: partition
            .names(nest)
            .into_iter()
            .zip(&partition.dimensions)
            .map(dimension)
            .collect(),
        is_plain: is_plain(nest, &partition),
    })
}

fn is_plain(nest: &Nest, partition: &Partition) -> bool {
    let is_counter = |row: &Affine| nest.loops.keys().any(|id| *row == counter(nest, id));
    let is_bare = |row: &Affine| is_counter(row) || *row == Affine::default();
    let outermost = counter(nest, LoopId::OUTERMOST);
    partition.rows().take(1).all(|rows| rows.values().all(|row| *row == outermost))
        && partition.rows().all(|rows| rows.values().all(is_bare))
}

/// The loop whose counter each of `rows` is, but for constants that differ, and each one's delay.
fn shift(nest: &Nest, rows: &Rows, statements: &[StatementId]) -> Option<(String, Vec<i64>)> {
    nest.common_loops().iter().find_map(|&id| {
        let (counter, step) = (counter(nest, id), nest.loops[id].step);
        let delay = |statement| {
            let offset = rows[statement].offset_from(&counter)?;
            (offset % step == 0).then_some(offset / step)
        };
        let delays: Vec<_> = statements.iter().map(delay).collect::<Option<_>>()?;
        let least = *delays.iter().min()?;
        let delays: Vec<_> = delays.iter().map(|delay| delay - least).collect();
        delays.iter().any(|&delay| delay > 0).then(|| (nest.loop_name(id), delays))
    })
}

struct PartitionWriter<'a> {
    speller: &'a Speller<'a>,
    unknowns: &'a [Unknown],
    /// The unknowns to show, each by its position and with its name, statement by statement.
    names: Vec<(usize, String)>,
}

impl<'a> PartitionWriter<'a> {
    /// Names the unknowns as the book does: C12 is the first statement's second coefficient, and c1
    /// its constant term. A symbolic constant that no solution needs is left out, as if it had zeros.
    fn new(partition: &'a Partition, speller: &'a Speller<'a>, statements: &[StatementId]) -> Self {
        let unknowns = &partition.system.unknowns;
        let is_used = |at: usize| partition.dimensions.iter().any(|values| values[at] != 0);
        let is_needed = |term: &Affine| {
            !term.is_invariant()
                || (0..unknowns.len()).any(|at| unknowns[at].term == *term && is_used(at))
        };
        let mut names = Vec::new();
        for (number, statement) in (1..).zip(statements) {
            let (mut place, gap) = (0, if statements.len() < 10 { "" } else { "_" });
            for (at, Unknown { statements, term }) in unknowns.iter().enumerate() {
                if statements.contains(statement) && term.as_constant().is_some() {
                    names.push((at, format!("c{number}")));
                } else if statements.contains(statement) && is_needed(term) {
                    place += 1;
                    names.push((at, format!("C{number}{gap}{place}")));
                }
            }
        }
        names.sort();
        Self { speller, unknowns, names }
    }

    /// The unknowns of one statement: the position, the name and the term of each.
    fn own(&self, statement: StatementId) -> impl Iterator<Item = (usize, &str, &Affine)> {
        let own = move |(at, _): &&(usize, _)| self.unknowns[*at].statements.contains(&statement);
        self.names.iter().filter(own).map(|(at, name)| (*at, &**name, &self.unknowns[*at].term))
    }

    fn unknown_map(&self, statement: StatementId) -> String {
        let product = |(_, name, term): (_, &str, &Affine)| match term.as_constant() {
            Some(_) => name.to_owned(),
            None => match self.speller.form(term) {
                text if text.contains(' ') => format!("{name}*({text})"),
                text => format!("{name}*{text}"),
            },
        };
        Vec::from_iter(self.own(statement).map(product)).join(" + ")
    }

    fn map(&self, statement: StatementId, values: &[i64]) -> PartitionMap {
        let (constants, counters): (Vec<_>, Vec<_>) =
            self.own(statement).partition(|(_, _, term)| term.is_invariant());
        let sum = |terms: &[(usize, &str, &Affine)]| -> Affine {
            terms.iter().map(|&(at, _, term)| term.clone() * values[at]).sum()
        };
        let form = sum(&counters) + sum(&constants);
        PartitionMap {
            label: self.speller.nest.label(statement),
            coefficients: counters.iter().map(|&(at, ..)| values[at]).collect(),
            constant: self.speller.form(&sum(&constants)),
            text: self.speller.form(&form),
            form,
        }
    }

    fn constraint(&self, plan: &Plan, demand: &Demand) -> Option<PartitionConstraint> {
        let (dependence, speller) = (&plan.dependences[demand.dependence], self.speller);
        let mut equations = Vec::new();
        for factors in &demand.equations.rows {
            let shown = self.names.iter().map(|(at, _)| factors[*at]).collect();
            let simplest = Matrix { rows: vec![shown] }.simplest_equations().ok()?;
            let text = simplest.rows.first().map(|factors| self.equation(factors));
            equations.extend(text.filter(|text| !equations.contains(text)));
        }
        Some(PartitionConstraint {
            ends: [&dependence.from, &dependence.to].map(|end| {
                format!("{} {}", plan.nest.label(end.statement), speller.place(&end.place))
            }),
            equalities: demand.equalities.iter().map(|form| speller.relation(form, "==")).collect(),
            equations,
        })
    }

    /// The equation with its positive terms on the left, and the others on the right.
    fn equation(&self, factors: &[i64]) -> String {
        let side = |sign: i64| {
            let terms = self.names.iter().zip(factors).filter(|(_, factor)| *factor * sign > 0);
            let terms = terms.map(|((_, name), factor)| match factor.abs() {
                1 => name.clone(),
                size => format!("{size}*{name}"),
            });
            terms.reduce(|left, right| format!("{left} + {right}")).unwrap_or("0".into())
        };
        format!("{} = {}", side(1), side(-1))
    }
}
