//! Finding the nest that a request is about.

use loupec_ir::Module;

use super::Request;
use super::RequestError::{self, Usage};
use super::sequence::wrap_in_one_trip;
use super::syntax::Step;
use crate::loops::plan::{Plan, Plans};
use crate::loops::raise::Refusal;
use crate::scalar::{fold, if_convert, inline, simplify, simplify_cfg, ssa};
use crate::{Context, Options, Pass};

/// The program with its nests as they were written: in SSA, with constants known and small
/// helpers inlined, but with no load or store moved or removed.
pub(in crate::loops) fn as_written(module: &Module) -> Module {
    let (mut module, mut context) = (module.clone(), Context::new(Options::default()));
    let helpers = Pass::new("inline", "", inline::inline_helpers);
    let tidying = [&simplify::PASS, &simplify_cfg::PASS];
    // A bound such as `MIN(n, m)` is a branch until it has been converted.
    let bounds = [&if_convert::SELECTS_ONLY, &simplify::PASS, &simplify_cfg::PASS];
    for pass in [&[&ssa::PASS, &helpers, &ssa::PASS, &fold::PASS][..], &tidying, &bounds].concat() {
        pass.run(&mut module, &mut context);
    }
    module
}

impl Request {
    /// Plans with just the nest of `module` that this is about.
    pub(in crate::loops) fn subject(&self, module: &mut Module) -> Result<Plans, RequestError> {
        let mut plans = Plans::new(module, &mut Default::default());
        let (function, position) = match self.nests_to_fuse(&plans) {
            None => self.find(&plans)?,
            Some((function, [first, last])) => {
                let own = &mut plans.functions[function];
                let header = wrap_in_one_trip(
                    &mut own.baseline,
                    first.nest.preheader,
                    last.nest.loops[0].header,
                );
                let apart =
                    || Usage("the loops to fuse do not always run one after the other".into());
                let header = header.ok_or_else(apart)?;
                module.functions[own.id] = own.baseline.clone();
                plans = Plans::new(module, &mut Default::default());
                let line = first.nest.location().line;
                let nests = &mut plans.functions[function].nests;
                let position =
                    nests.iter().position(|nest| first_line(nest) == line).ok_or_else(apart)?;
                if let Ok(plan) = &mut nests[position] {
                    (plan.nest.loops[0].header == header).then_some(()).ok_or_else(apart)?;
                    plan.nest.drop_outermost_loop();
                    *plan = Plan::new(plan.nest.clone());
                }
                (function, position)
            }
        };
        plans.functions = vec![plans.functions.swap_remove(function)];
        plans.functions[0].nests = vec![plans.functions[0].nests.swap_remove(position)];
        Ok(plans)
    }

    /// The position of a function, and the first and last of its nests, if steps fuse several.
    fn nests_to_fuse(&self, plans: &Plans) -> Option<(usize, [Plan; 2])> {
        let names = self.steps.iter().flat_map(|step| match &step.0 {
            Step::Fuse(first, second) => vec![first, second],
            _ => Vec::new(),
        });
        plans.functions.iter().enumerate().find_map(|(position, own)| {
            let all = own
                .nests
                .iter()
                .flatten()
                .filter(|plan| self.line.is_none_or(|line| plan.nest.location().line >= line));
            let named = |name: &String| all.clone().find(|plan| plan.nest.is_named(0, name));
            let found: Vec<_> = names.clone().filter_map(named).collect();
            let [first, last] = [
                found.iter().min_by_key(|it| it.nest.location())?,
                found.iter().max_by_key(|it| it.nest.location())?,
            ];
            let starts_there = self.line.is_none_or(|line| line == first.nest.location().line);
            (starts_there && !std::ptr::eq(*first, *last))
                .then(|| (position, [(*first).clone(), (*last).clone()]))
        })
    }

    /// The positions, in `plans`, of the function and the nest.
    fn find(&self, plans: &Plans) -> Result<(usize, usize), RequestError> {
        let mut all = Vec::new();
        for (function, own) in plans.functions.iter().enumerate() {
            all.extend(
                own.nests
                    .iter()
                    .enumerate()
                    .map(|(position, nest)| (first_line(nest), nest.is_ok(), (function, position))),
            );
        }
        all.sort_by_key(|&(line, is_modelled, _)| (line, !is_modelled));
        let lines: Vec<_> = all.iter().map(|nest| nest.0.to_string()).collect();
        let lines = format!(
            "nests start on line{} {}",
            if all.len() == 1 { "" } else { "s" },
            lines.join(", ")
        );
        let modelled: Vec<_> = all.iter().filter(|nest| nest.1).collect();
        match (self.line, &all[..], &modelled[..]) {
            (_, [], _) => Err(Usage("the program has no loop".into())),
            (None, [only], _) | (None, _, &[only]) => Ok(only.2),
            (None, ..) => Err(Usage(format!("choose a nest with `--nest LINE`; {lines}"))),
            (Some(line), ..) => (all.iter().find(|nest| nest.0 == line).map(|nest| nest.2))
                .ok_or_else(|| Usage(format!("no nest starts on line {line}; {lines}"))),
        }
    }
}

fn first_line(nest: &Result<Plan, Refusal>) -> u32 {
    nest.as_ref().map_or_else(|refusal| refusal.nest, |plan| plan.nest.location()).line
}
