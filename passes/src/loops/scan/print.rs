//! The new loops, spelled as C. Pragmas stand for vectors, unroll-and-jam and threads.

use super::{Ast, Code, For, Threads};
use crate::analysis::c_syntax::type_name;
use crate::loops::math::{Affine, Formula, Symbol};
use crate::loops::model::{Accumulator, Array, Memory, Speller};
use crate::loops::schedule::LoopKind;

/// The new nest, after comments that declare its temporary arrays.
pub(crate) fn print(speller: &Speller, ast: &Ast) -> String {
    let counter_name = &|counter| speller.new_counter(&ast.counters[counter].name);
    let speller = Speller { counter_name, ..speller.clone() };
    let mut printer = Printer { speller: &speller, ast, text: String::new(), depth: 0 };
    for Array { name, element, memory } in speller.nest.arrays.values() {
        let Memory::Temporary { ranges } = memory else { continue };
        let range = |[first, last]: &[Formula; 2]| {
            format!("[{} ... {}]", speller.formula(first), speller.formula(last))
        };
        let ranges: String = ranges.iter().map(range).collect();
        printer.line(&format!("// temporary: {} {name}{ranges}", type_name(*element)));
    }
    for (ty, name) in speller.temporaries() {
        printer.line(&format!("// temporary: {ty} {name}"));
    }
    ast.body.iter().for_each(|code| printer.code(code));
    printer.text
}

struct Printer<'a> {
    speller: &'a Speller<'a>,
    ast: &'a Ast,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        self.text += &format!("{}{line}\n", "    ".repeat(self.depth));
    }

    /// Counters always go up. One that stands for a source counter which goes down is shown so.
    fn as_shown(&self, form: &Affine) -> Affine {
        form.substituted(|symbol| match symbol {
            Symbol::Generated(id) if self.ast.counters[id].descends => Some(-Affine::from(id)),
            _ => None,
        })
    }

    fn formula(&self, formula: &Formula) -> String {
        self.speller.formula(&formula.map_forms(&|form| self.as_shown(form)))
    }

    /// That all of `tests` are at least zero. Two that are opposed make an equation.
    fn condition(&self, tests: &[Affine]) -> String {
        let relation = |(position, test): (usize, &Affine)| {
            let relation = match tests.iter().position(|other| *other == -test.clone()) {
                Some(other) if other < position => return None,
                Some(_) => "==",
                None => ">=",
            };
            Some(self.speller.relation(&self.as_shown(test), relation))
        };
        Vec::from_iter(tests.iter().enumerate().filter_map(relation)).join(" && ")
    }

    /// `heading`, and under it a `declaration` and `body`.
    fn block(&mut self, heading: &str, declaration: Option<String>, body: &[Code]) {
        let is_one_line = declaration.is_none()
            && matches!(body, [Code::Run(_) | Code::For(For { kind: LoopKind::Sequential, .. })]);
        self.line(&format!("{heading}{}", if is_one_line { "" } else { " {" }));
        self.depth += 1;
        declaration.iter().for_each(|line| self.line(line));
        body.iter().for_each(|code| self.code(code));
        self.depth -= 1;
        if !is_one_line {
            self.line("}");
        }
    }

    fn code(&mut self, code: &Code) {
        let speller = self.speller;
        match code {
            Code::For(counted) => self.counted(counted),
            Code::Threads(threads) => self.threads(threads),
            Code::If(tests, body) => {
                self.block(&format!("if ({})", self.condition(tests)), None, body);
            }
            Code::Run(instance) => {
                let rewrite = &|form: &Affine| self.as_shown(&form.at(&instance.iterations));
                let statement = &speller.nest.statements[instance.statement];
                let text = Speller { rewrite, ..speller.clone() }.statement(statement);
                self.line(&format!("{text}  // {}", speller.nest.label(instance.statement)));
            }
        }
    }

    fn counted(&mut self, For { counter, bounds, kind, accumulators, body, .. }: &For) {
        let clauses = self.reduction_clauses(accumulators);
        match kind {
            LoopKind::Jammed(count) => self.line(&format!("#pragma unroll_and_jam({count})")),
            LoopKind::Vector(n) => self.line(&format!("#pragma omp simd simdlen({n}){clauses}")),
            _ => {}
        }
        let (name, descends) =
            (self.speller.symbol((*counter).into()), self.ast.counters[*counter].descends);
        let shown =
            |end: &Formula| self.formula(&if descends { end.negated() } else { end.clone() });
        let [first, last] = bounds.each_ref().map(shown);
        let (relation, step) = if descends { (">=", "--") } else { ("<=", "++") };
        let heading =
            format!("for (long {name} = {first}; {name} {relation} {last}; {name}{step})");
        self.block(&heading, None, body);
    }

    fn threads(&mut self, Threads { ends, bounds, accumulators, body, .. }: &Threads) {
        let [low, high] = ends.map(|end| self.speller.symbol(end.into()));
        let block = self.speller.new_counter("block");
        let [first, last] = bounds.each_ref().map(|end| self.formula(end));
        self.line(&format!("#pragma omp parallel for{}", self.reduction_clauses(accumulators)));
        let heading = format!("for (long {low} = {first}; {low} <= {last}; {low} += {block})");
        self.block(
            &heading,
            Some(format!("long {high} = min({low} + {block} - 1, {last});")),
            body,
        );
    }

    fn reduction_clauses(&self, accumulators: &[Accumulator]) -> String {
        let nest = self.speller.nest;
        let clause = |Accumulator { place, combiner }: &Accumulator| {
            let operator = combiner.symbol(nest.element_type(place));
            format!(" reduction({operator}: {})", nest.storage_name(place))
        };
        accumulators.iter().map(clause).collect()
    }
}
