//! Generated loops, spelled as C. Pragmas stand for vectors, unroll-and-jam and threads.

use std::fmt::Write;

use super::code::{Code, For, Listing, Threads};
use super::math::{Affine, Formula, Symbol};
use super::model::{Combiner, Memory, Place, Speller, type_name};
use super::schedule::Manner;

/// The new nest, after comments on what it assumes.
pub(crate) fn print(speller: &Speller, listing: &Listing) -> String {
    let names: Vec<_> = listing.counters.iter().map(|counter| counter.name.clone()).collect();
    let mut printer = Printer {
        speller: Speller { generated: &names, ..speller.clone() },
        listing,
        text: String::new(),
        depth: 0,
    };
    for array in &speller.nest.arrays {
        if let Memory::Temporary { ranges } = &array.memory {
            let range = |(first, last): &(Formula, Formula)| {
                format!("[{} ... {}]", speller.formula(first), speller.formula(last))
            };
            let ranges: String = ranges.iter().map(range).collect();
            printer.line(&format!(
                "// temporary: {} {}{ranges}",
                type_name(array.element),
                array.name
            ));
        }
    }
    listing.body.iter().for_each(|code| printer.code(code));
    printer.text
}

struct Printer<'a> {
    speller: Speller<'a>,
    listing: &'a Listing,
    text: String,
    depth: usize,
}

impl Printer<'_> {
    fn line(&mut self, line: &str) {
        writeln!(self.text, "{}{line}", "    ".repeat(self.depth)).expect("a string grows");
    }

    /// Counters always go up. One that stands for a source counter which goes down is shown so.
    fn as_shown(&self, form: &Affine) -> Affine {
        let descends =
            |symbol| matches!(symbol, Symbol::Generated(it) if self.listing.counters[it].descends);
        form.substituted(|symbol| descends(symbol).then(|| -Affine::from(symbol)))
    }

    fn formula(&self, formula: &Formula) -> String {
        self.speller.formula(&formula.map_forms(&|form| self.as_shown(form)))
    }

    fn block(&mut self, heading: &str, body: &[Code]) {
        let needs_braces =
            !matches!(body, [Code::Run(_) | Code::For(For { manner: Manner::Plain, .. })]);
        self.line(&format!("{heading}{}", if needs_braces { " {" } else { "" }));
        self.depth += 1;
        body.iter().for_each(|code| self.code(code));
        self.depth -= 1;
        if needs_braces {
            self.line("}");
        }
    }

    fn code(&mut self, code: &Code) {
        match code {
            Code::For(generated) => self.counted(generated),
            Code::Threads(threads) => self.threads(threads),
            Code::If(conditions, body) => {
                let conditions: Vec<_> = conditions
                    .iter()
                    .map(|it| self.speller.relation(&self.as_shown(it), ">="))
                    .collect();
                self.block(&format!("if ({})", conditions.join(" && ")), body);
            }
            Code::Run(instance) => {
                let rewrite = |form: &Affine| self.as_shown(&instance.rewritten(form));
                let statement = &self.speller.nest.statements[instance.statement];
                let speller = Speller { rewrite: &rewrite, ..self.speller.clone() };
                let text = speller.statement(statement);
                self.line(&format!("{text}  // {}", self.speller.nest.label(instance.statement)));
            }
        }
    }

    fn counted(&mut self, For { counter, first, last, manner, accumulators, body, .. }: &For) {
        match manner {
            Manner::Jammed(count) => self.line(&format!("#pragma unroll_and_jam({count})")),
            Manner::Vector(lanes) => self.line(&format!(
                "#pragma omp simd simdlen({lanes}){}",
                self.reductions(accumulators)
            )),
            _ => {}
        }
        let counter = &self.listing.counters[*counter];
        let (first, relation, last, step) = match counter.descends {
            true => (first.negated(), ">=", last.negated(), "--"),
            false => (first.clone(), "<=", last.clone(), "++"),
        };
        let (name, first, last) = (&counter.name, self.formula(&first), self.formula(&last));
        self.block(
            &format!("for (long {name} = {first}; {name} {relation} {last}; {name}{step})"),
            body,
        );
    }

    fn threads(&mut self, Threads { ends, first, last, accumulators, body, .. }: &Threads) {
        let [low, high] = ends.map(|end| &self.listing.counters[end].name);
        let (first, last) = (self.formula(first), self.formula(last));
        self.line(&format!("#pragma omp parallel for{}", self.reductions(accumulators)));
        self.line(&format!("for (long {low} = {first}; {low} <= {last}; {low} += block) {{"));
        self.depth += 1;
        self.line(&format!("long {high} = min({low} + block - 1, {last});"));
        body.iter().for_each(|code| self.code(code));
        self.depth -= 1;
        self.line("}");
    }

    fn reductions(&self, accumulators: &[(Place, Combiner)]) -> String {
        let nest = self.speller.nest;
        let clause = |(place, combiner): &(Place, Combiner)| {
            format!(
                " reduction({}: {})",
                combiner.symbol(nest.element_type(place)),
                nest.storage_name(place)
            )
        };
        accumulators.iter().map(clause).collect()
    }
}
