//! What `loupec deps` says of each nest.

use loupec_ir::{Location, Module, Type};

use super::math::{Interval, Matrix, Step, Symbol, System};
use super::model::{
    Dependence, DependenceKind, Nest, Reference, Speller, accumulations, difference,
};
use super::plan::{Plan, Plans};
use super::request::{Request, RequestError, as_written, objection};
use super::space::Space;

/// A loop nest as it was written, and the order that its dependences demand.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NestReport {
    /// The function that it is in.
    pub function: String,
    /// The place of its outermost loop.
    pub location: Location,
    /// Why the nest has no model. If so, all that follows is empty.
    pub obstacle: Option<String>,
    /// The names of its loops, in source order.
    pub loops: Vec<String>,
    /// For each loop, whether it carries no dependence, reorderable reductions aside.
    pub parallel: Vec<bool>,
    /// Its statements, in source order.
    pub statements: Vec<StatementReport>,
    /// The dependences among them.
    pub dependences: Vec<DependenceReport>,
    /// The same statements and dependences, as numbers.
    pub space: Space,
    /// The places that they only update.
    pub reductions: Vec<ReductionReport>,
    /// What was done with each scalar, as a sentence.
    pub scalars: Vec<String>,
    /// What the guard makes sure of, as C.
    pub assumptions: Vec<String>,
    /// A matrix that brings out the nest's parallelism.
    pub parallelism: Option<Parallelism>,
    /// The tests behind the dependences, line by line, if they were asked for.
    pub working: Vec<String>,
    /// The verdict on the request, if it is about this nest.
    pub transform: Option<TransformReport>,
}

impl NestReport {
    /// Forgets the loop that was only there to hold several nests together.
    fn drop_outermost_loop(&mut self) {
        self.loops.remove(0);
        self.parallel.remove(0);
        let of_statements = self.statements.iter_mut().flat_map(|statement| &mut statement.loops);
        let of_reductions = self.reductions.iter_mut().flat_map(|reduction| &mut reduction.loops);
        let carriers =
            self.dependences.iter_mut().filter_map(|dependence| dependence.carrier.as_mut());
        of_statements.chain(of_reductions).chain(carriers).for_each(|position| *position -= 1);
    }
}

/// A statement of a nest.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StatementReport {
    /// `S1`, `S2` and so on.
    pub label: String,
    /// Its place in the source.
    pub location: Location,
    /// The statement as C, with forwarded scalars written out.
    pub text: String,
    /// The loops around it, as positions in [`NestReport::loops`].
    pub loops: Vec<usize>,
    /// The iterations in which it runs, as inequalities in C.
    pub domain: Vec<String>,
}

/// Two accesses that must stay in order.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DependenceReport {
    /// Which of them write.
    pub kind: DependenceKind,
    /// The array or variable.
    pub name: String,
    /// The labels of the earlier and the later statement.
    pub statements: [String; 2],
    /// The earlier and the later access, as C.
    pub accesses: [String; 2],
    /// For each loop around both, the later iteration less the earlier.
    pub vector: Vec<Interval>,
    /// The outermost loop in which the two differ, as a position in [`NestReport::loops`].
    pub carrier: Option<usize>,
    /// Whether both are updates of a reduction that may be reordered, so that it binds nothing.
    pub is_reorderable: bool,
}

/// A place that some loops only update.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReductionReport {
    /// The array or variable.
    pub name: String,
    /// The operator that combines partial results.
    pub operator: &'static str,
    /// Those loops, as positions in [`NestReport::loops`].
    pub loops: Vec<usize>,
    /// False for floats without `reassociate`.
    pub is_reorderable: bool,
}

/// A legal unimodular matrix under which some loops carry nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parallelism {
    /// D: a row for each loop that all statements share, and a column for each vector.
    pub vectors: Vec<Vec<Interval>>,
    /// T.
    pub matrix: Matrix,
    /// T·D.
    pub product: Vec<Vec<Interval>>,
    /// How many of the first rows of T·D are zero. If none is, T is a wavefront: its first row
    /// carries every dependence, which leaves the other loops parallel.
    pub zero_rows: usize,
}

/// The verdict on a request.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct TransformReport {
    /// The matrix that the request amounts to, if it is one.
    pub matrix: Option<Matrix>,
    /// Why it is illegal: nothing if it is legal.
    pub objections: Vec<String>,
    /// The dependences that it reverses, as positions in [`NestReport::dependences`].
    pub violated: Vec<usize>,
    /// The new nest as C, if the request is legal or forced.
    pub code: Option<String>,
}

/// Describes the nests of a module that has been through no pass. A request that names a line
/// or has steps narrows that to its own nest.
pub fn describe(
    module: &Module,
    request: &Request,
    shows_working: bool,
) -> Result<Vec<NestReport>, RequestError> {
    let mut module = as_written(module);
    let is_narrowed = request.line.is_some() || !request.steps.is_empty();
    let plans = if is_narrowed {
        request.subject(&mut module)?
    } else {
        Plans::new(&module, &mut Default::default())
    };
    let mut reports = Vec::new();
    for own in &plans.functions {
        for nest in &own.nests {
            let mut report =
                NestReport { function: own.baseline.source_name().into(), ..NestReport::default() };
            match nest {
                Ok(plan) => {
                    Describer { plan, speller: Speller::new(&module, &own.baseline, &plan.nest) }
                        .fill(&mut report, request, shows_working)?
                }
                Err(refusal) => {
                    (report.location, report.obstacle) =
                        (refusal.nest, Some(refusal.reason.clone()));
                    let objections =
                        vec!["the nest has no model, so no transformation is proven legal".into()];
                    report.transform = (!request.steps.is_empty())
                        .then(|| TransformReport { objections, ..Default::default() });
                }
            }
            reports.push(report);
        }
    }
    reports.sort_by_key(|report| report.location);
    Ok(reports)
}

struct Describer<'a> {
    plan: &'a Plan,
    speller: Speller<'a>,
}

impl Describer<'_> {
    fn fill(
        &self,
        report: &mut NestReport,
        request: &Request,
        shows_working: bool,
    ) -> Result<(), RequestError> {
        let (nest, speller, dependences) = (&self.plan.nest, &self.speller, &self.plan.dependences);
        let shown: Vec<_> =
            (0..dependences.len()).filter(|&index| self.is_shown(&dependences[index])).collect();
        let carries = |index: usize| {
            dependences.iter().any(|it| it.carrier() == Some(index) && !it.is_reorderable())
        };
        report.location = nest.location();
        report.loops = (0..nest.loops.len()).map(|index| nest.loop_name(index)).collect();
        report.parallel = (0..nest.loops.len()).map(|index| !carries(index)).collect();
        report.statements = (0..nest.statements.len())
            .filter(|&it| !nest.is_check(it))
            .map(|it| self.statement(it))
            .collect();
        report.dependences =
            shown.iter().map(|&index| self.dependence(&dependences[index])).collect();
        let statements = nest.statements.iter().enumerate().filter(|it| !nest.is_check(it.0));
        report.space = Space::new(
            nest,
            statements.map(|it| it.1),
            shown.iter().map(|&index| &dependences[index]),
        );
        for found in accumulations(nest, dependences).into_iter().filter(|it| !it.loops.is_empty())
        {
            let target = &nest.statements[found.statement].target;
            let (name, operator) = (
                nest.storage_name(target).into(),
                found.reduction.combiner.symbol(nest.element_type(target)),
            );
            report.reductions.push(ReductionReport {
                name,
                operator,
                loops: found.loops,
                is_reorderable: found.reduction.is_reorderable,
            });
        }
        report.scalars = self.scalars();
        report.assumptions = nest.guard.texts(speller);
        report.parallelism = parallelism(nest, dependences);
        report.working = if shows_working { self.working() } else { Vec::new() };
        report.transform =
            (!request.steps.is_empty()).then(|| self.verdict(request, &shown)).transpose()?;
        if nest.statements.iter().all(|statement| !statement.loops.contains(&0)) {
            report.drop_outermost_loop();
        }
        Ok(())
    }

    /// A check reads nothing that the statement behind it does not.
    fn is_shown(&self, dependence: &Dependence) -> bool {
        !self.plan.nest.is_check(dependence.from.statement)
            && !self.plan.nest.is_check(dependence.to.statement)
    }

    fn statement(&self, index: usize) -> StatementReport {
        let own = &self.plan.nest.statements[index];
        StatementReport {
            label: self.plan.nest.label(index),
            location: own.location,
            text: self.speller.statement(own),
            loops: own.loops.clone(),
            domain: own
                .domain
                .constraints()
                .map(|constraint| self.speller.relation(&constraint, ">="))
                .collect(),
        }
    }

    fn dependence(&self, dependence: &Dependence) -> DependenceReport {
        let ends = [&dependence.from, &dependence.to];
        let is_one_instance =
            ends[0].statement == ends[1].statement && dependence.carrier().is_none();
        DependenceReport {
            kind: dependence.kind(),
            name: self.plan.nest.storage_name(&dependence.from.place).into(),
            statements: ends.map(|end| self.plan.nest.label(end.statement)),
            accesses: ends.map(|end| self.speller.place(&end.place)),
            vector: dependence.vector.clone(),
            carrier: dependence.carrier(),
            is_reorderable: dependence.is_reorderable() && !is_one_instance,
        }
    }

    fn scalars(&self) -> Vec<String> {
        let nest = &self.plan.nest;
        let mut notes: Vec<_> = nest
            .forwarded
            .iter()
            .map(|name| format!("`{name}` is forwarded: its value stands in its place"))
            .collect();
        for (index, variable) in
            nest.variables.iter().enumerate().filter(|it| it.1.ty != Type::VOID)
        {
            let Some(&innermost) = variable.private_to.last() else { continue };
            let home = nest
                .home_cell(index)
                .map(|home| format!(", and can live in `{}`", self.speller.place(home)));
            notes.push(format!(
                "`{}` is private to each iteration of `{}`{}",
                variable.name,
                nest.loop_name(innermost),
                home.unwrap_or_default()
            ));
        }
        notes.extend(nest.last_values.iter().map(|name| {
            format!("`{name}` is assigned only in the last iteration, whose value is kept")
        }));
        notes
    }

    fn verdict(&self, request: &Request, shown: &[usize]) -> Result<TransformReport, RequestError> {
        let outcome = match request.applied_to(self.plan) {
            Err(RequestError::Refused(reason)) => {
                return Ok(TransformReport { objections: vec![reason], ..Default::default() });
            }
            outcome => outcome?,
        };
        let violated: Vec<_> = outcome
            .violations
            .iter()
            .filter_map(|it| shown.binary_search(&it.dependence).ok())
            .collect();
        let told = outcome
            .violations
            .iter()
            .filter(|it| violated.is_empty() || shown.contains(&it.dependence));
        let objections: Vec<_> =
            told.map(|violation| objection(self.plan, &self.speller, violation)).collect();
        let speller = Speller { nest: &outcome.plan.nest, ..self.speller.clone() };
        let code =
            (objections.is_empty() || request.is_forced).then(|| outcome.plan.text(&speller));
        Ok(TransformReport { matrix: outcome.matrix, objections, violated, code })
    }

    /// For each pair of accesses: the equations, the GCD test, and the eliminations for each loop.
    fn working(&self) -> Vec<String> {
        let (nest, speller) = (&self.plan.nest, &self.speller);
        let mut references = Reference::all(nest);
        references.retain(|it| !nest.is_check(it.statement) && it.place.cell().is_some());
        let mut lines = Vec::new();
        for (from, to) in
            references.iter().flat_map(|from| references.iter().map(move |to| (from, to)))
        {
            if !from.conflicts_with(to) {
                continue;
            }
            let spell = |it: &Reference| {
                format!(
                    "the {} of `{}` in {}",
                    if it.is_write { "write" } else { "read" },
                    speller.place(&it.place),
                    nest.label(it.statement)
                )
            };
            lines.push(format!("from {} to {}, whose counters are primed", spell(from), spell(to)));
            for equation in from.equations(to, nest) {
                let (divisor, constant) = (equation.content(), equation.constant.abs());
                let divides = constant.checked_rem(divisor).unwrap_or(constant) == 0;
                let verdict = if divides { "divides" } else { "does not divide" };
                lines.push(format!(
                    "  GCD test of {}: {divisor} {verdict} {constant}",
                    speller.relation(&equation, "==")
                ));
            }
            let mut pairs = from.meetings(to, nest);
            if pairs.is_plainly_empty() {
                lines.push("  so they never meet".into());
                continue;
            }
            for &index in
                nest.statements[from.statement].shared_loops(&nest.statements[to.statement])
            {
                let name = &nest.loops[index].name;
                lines.push(format!(
                    "  carried by `{name}`? Add {}",
                    speller.relation(&(difference(index) - 1), ">=")
                ));
                self.eliminations(&pairs.and(difference(index) - 1), &mut lines);
                pairs.equate(difference(index));
            }
        }
        lines
    }

    fn eliminations(&self, system: &System, lines: &mut Vec<String>) {
        let name = |symbol: Symbol| self.speller.symbol(symbol);
        for step in system.working() {
            lines.push(match step {
                Step::Solved { symbol, equation } => format!(
                    "    substitute for {} from {}",
                    name(symbol),
                    self.speller.relation(&equation, "==")
                ),
                Step::Eliminated { symbol, lower, upper, left } => {
                    let rest: Vec<_> =
                        left.constraints().map(|it| self.speller.relation(&it, ">=")).collect();
                    let rest = if left.is_plainly_empty() {
                        "a contradiction".into()
                    } else if rest.is_empty() {
                        "nothing".into()
                    } else {
                        rest.join(", ")
                    };
                    format!(
                        "    eliminate {} ({lower} lower and {upper} upper bounds), which leaves \
                         {rest}",
                        name(symbol)
                    )
                }
            });
        }
        lines.push(
            if system.is_empty() { "    no solution: no" } else { "    no contradiction: yes" }
                .into(),
        );
    }
}

/// Completes the left null space of D to a unimodular matrix or, failing that, finds a wavefront.
fn parallelism(nest: &Nest, dependences: &[Dependence]) -> Option<Parallelism> {
    let size = Some(nest.shared_loops().len()).filter(|&size| size > 1)?;
    let mut columns: Vec<&[Interval]> = Vec::new();
    for vector in dependences.iter().filter(|it| !it.is_reorderable()).map(|it| &it.vector[..size])
    {
        let is_new =
            vector.iter().any(|&entry| entry != Interval::ZERO) && !columns.contains(&vector);
        columns.extend(is_new.then_some(vector));
    }
    // A row that cancels a direction such as `+` must ignore that loop altogether.
    let spanning = columns.iter().flat_map(|column| {
        let loose = (0..size)
            .filter(|&at| column[at].distance().is_none())
            .map(|at| Matrix::identity(size).rows.swap_remove(at));
        loose.chain([column.iter().map(|entry| entry.distance().unwrap_or(0)).collect()])
    });
    let (mut matrix, zero_rows) =
        Matrix::from_columns(size, &spanning.collect::<Vec<_>>()).null_space_completed()?;
    let times = |row: &[i64], column: &[Interval]| {
        row.iter().zip(column).fold(Interval::ZERO, |sum, (&factor, &entry)| sum + entry * factor)
    };
    if zero_rows == 0 {
        let candidates = (0..5_i64.pow(size.min(5) as u32 - 1)).map(|code| {
            let digits = (0..size as u32 - 1).rev().map(|place| code / 5_i64.pow(place) % 5);
            digits.chain([1]).collect::<Vec<_>>()
        });
        let carrying =
            candidates.filter(|row| columns.iter().all(|column| times(row, column).is_at_least(1)));
        matrix.rows = vec![carrying.min_by_key(|row| row.iter().sum::<i64>())?];
        matrix.rows.extend(Matrix::identity(size).rows.drain(..size - 1));
    }
    let product: Vec<Vec<_>> = matrix
        .rows
        .iter()
        .map(|row| columns.iter().map(|column| times(row, column)).collect())
        .collect();
    let is_legal = |column: usize| {
        let mut entries =
            product.iter().map(|row| row[column]).take_while(|entry| entry.is_at_least(0));
        entries.clone().count() == size || entries.any(|entry| entry.is_at_least(1))
    };
    let vectors = (0..size).map(|at| columns.iter().map(|column| column[at]).collect()).collect();
    (!columns.is_empty() && (0..columns.len()).all(is_legal)).then_some(Parallelism {
        vectors,
        matrix,
        product,
        zero_rows,
    })
}
