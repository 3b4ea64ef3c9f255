//! Finding the nest that a request is about.

use super::Request;
use super::RequestError::{self, Usage};
use super::sequence::{add_one_trip_loop, drop_one_trip_loop};
use super::syntax::Step;
use crate::loops::driver::{FunctionPlans, Plans, location_of};
use crate::loops::math::LoopId;
use crate::loops::model::Nest;
use crate::loops::plan::Plan;
use crate::loops::written::Written;

impl Request {
    /// Plans with just the nest that this is about.
    pub(crate) fn subject(&self, written: &mut Written) -> Result<Plans, RequestError> {
        let mut plans = written.plans(self.line);
        let to_fuse = |(function, plans)| Some((function, self.nests_to_fuse(plans)?));
        let (function, position) = match plans.functions.iter().enumerate().find_map(to_fuse) {
            None => self.find(&plans, written)?,
            Some((function, [first, last])) => {
                let apart =
                    || Usage("the loops to fuse do not always run one after the other".into());
                let FunctionPlans { id, baseline, .. } = &plans.functions[function];
                let (joined, location) = (&mut written.module.functions[*id], first.location());
                joined.clone_from(baseline);
                let header = add_one_trip_loop(joined, first.preheader, last.outermost().header);
                let header = header.ok_or_else(apart)?;
                plans = written.plans(self.line);
                let nests = &mut plans.functions[function].nests;
                let position = nests.iter().position(|nest| location_of(nest) == location);
                let position = position.ok_or_else(apart)?;
                match &mut nests[position] {
                    Ok(plan) if plan.nest.outermost().header != header => return Err(apart()),
                    Ok(plan) => {
                        drop_one_trip_loop(&mut plan.nest);
                        *plan = Plan::new(plan.nest.clone());
                    }
                    Err(_) => {}
                }
                (function, position)
            }
        };
        plans.functions = vec![plans.functions.swap_remove(function)];
        plans.functions[0].nests = vec![plans.functions[0].nests.swap_remove(position)];
        Ok(plans)
    }

    /// The first and last of a function's nests, if steps fuse several.
    fn nests_to_fuse<'a>(&self, plans: &'a FunctionPlans) -> Option<[&'a Nest; 2]> {
        let nests = plans.nests.iter().flatten().map(|plan| &plan.nest);
        let nests = nests.filter(|nest| self.line.is_none_or(|line| nest.location().line >= line));
        let mut found = Vec::new();
        for step in &self.steps {
            let Step::Fuse(first, second) = &step.0 else { continue };
            for name in [first, second] {
                found.extend(nests.clone().find(|nest| nest.is_named(LoopId::OUTERMOST, name)));
            }
        }
        found.sort_by_key(|nest| nest.location());
        let (&first, &last) = found.first().zip(found.last())?;
        let starts_there = self.line.is_none_or(|line| line == first.location().line);
        (starts_there && !std::ptr::eq(first, last)).then_some([first, last])
    }

    /// The positions, in `plans`, of the function and the nest. With no line to go by, one nest must
    /// stand out: by having a model, and then by having no loops but its function's own.
    fn find(&self, plans: &Plans, written: &Written) -> Result<(usize, usize), RequestError> {
        let mut all = Vec::new();
        for (function, FunctionPlans { id, nests, .. }) in plans.functions.iter().enumerate() {
            let has_inlined = |plan: &Plan| {
                plan.nest.loops.values().any(|source| written.is_inlined(*id, source.location))
            };
            for (position, nest) in nests.iter().enumerate() {
                let demerits = (nest.is_err(), nest.as_ref().is_ok_and(has_inlined));
                all.push((demerits, location_of(nest).line, (function, position)));
            }
        }
        let mut lines: Vec<_> = all.iter().map(|(_, line, _)| *line).collect();
        lines.sort_unstable();
        let lines = Vec::from_iter(lines.iter().map(u32::to_string)).join(", ");
        let lines = format!("nests start on line{} {lines}", if all.len() == 1 { "" } else { "s" });
        all.sort_unstable();
        let on_line = |wanted| all.iter().find(|(_, line, _)| *line == wanted);
        match (self.line, &all[..]) {
            (_, []) => Err(Usage("the program has no loop".into())),
            (Some(line), _) if let Some(&(.., found)) = on_line(line) => Ok(found),
            (Some(line), _) => Err(Usage(format!("no nest starts on line {line}; {lines}"))),
            (None, [(best, ..), (next, ..), ..]) if best == next => {
                Err(Usage(format!("choose a nest with `--nest LINE`; {lines}")))
            }
            (None, [(.., found), ..]) => Ok(*found),
        }
    }
}
