//! Finding the nest that a request is about.

use super::Request;
use super::RequestError::{self, Usage};
use super::sequence::add_one_trip_loop;
use super::syntax::Step;
use crate::loops::driver::{FunctionPlans, Plans, location_of};
use crate::loops::math::LoopId;
use crate::loops::model::{Nest, SourceLoop};
use crate::loops::written::Written;

/// A nest, by its function's position in some plans and its own position there.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NestPosition {
    function: usize,
    nest: usize,
}

/// How likely a nest is to be the one that is meant, the likeliest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It has a model, and the loop that the first step names.
    Named,
    Modelled,
    /// It has a model, but holds the loops of a function that it calls.
    Calling,
    Refused,
}

impl Request {
    /// Plans with just the nest that this is about.
    pub(crate) fn subject(&self, written: &mut Written) -> Result<Plans, RequestError> {
        let plans = written.plans(self.line);
        let to_fuse = |owner| Some((owner, self.nests_to_fuse(owner)?));
        let apart = || Usage("the loops to fuse do not always run one after the other".into());
        let (NestPosition { function, nest }, mut plans) =
            match plans.functions.iter().find_map(to_fuse) {
                None => (self.find(&plans, written)?, plans),
                Some((owner, nests)) => self.joined(written, owner, nests).ok_or_else(apart)?,
            };
        plans.functions = vec![plans.functions.swap_remove(function)];
        plans.functions[0].nests = vec![plans.functions[0].nests.swap_remove(nest)];
        Ok(plans.analyzed())
    }

    /// The one nest that some nests of `owner` become, and the new plans that it is in.
    fn joined(
        &self,
        written: &mut Written,
        owner: &FunctionPlans,
        [first, last]: [&Nest; 2],
    ) -> Option<(NestPosition, Plans)> {
        let edited = &mut written.module.functions[owner.id];
        edited.clone_from(&owner.baseline);
        let header = add_one_trip_loop(edited, first.preheader, last.outermost().header)?;
        let mut plans = written.plans(self.line);
        let function = plans.functions.iter().position(|new| new.id == owner.id)?;
        let nests = &mut plans.functions[function].nests;
        let nest = nests.iter().position(|nest| location_of(nest) == first.location())?;
        if let Ok(plan) = &mut nests[nest] {
            let mut whole =
                Some(plan.nest.clone()).filter(|new| new.outermost().header == header)?;
            whole.drop_one_trip_loop();
            *plan = plan.for_nest(whole);
        }
        Some((NestPosition { function, nest }, plans))
    }

    /// The first and last of a function's nests, if steps fuse several.
    fn nests_to_fuse<'a>(&self, plans: &'a FunctionPlans) -> Option<[&'a Nest; 2]> {
        let nests = plans.nests.iter().flatten().map(|plan| &plan.nest);
        let start = (self.line.unwrap_or(0), self.column.unwrap_or(0));
        let nests = nests.filter(|nest| (nest.location().line, nest.location().column) >= start);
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

    /// The nest on the request's line or, with no line to go by, the one that stands out.
    fn find(&self, plans: &Plans, written: &Written) -> Result<NestPosition, RequestError> {
        let wanted = self.steps.first().and_then(|step| step.0.first_loop());
        let has_wanted_loop = |nest: &Nest| {
            wanted.is_some_and(|name| nest.loops.keys().any(|id| nest.is_named(id, name)))
        };
        let mut all = Vec::new();
        for (function, FunctionPlans { id, nests, .. }) in plans.functions.iter().enumerate() {
            let is_inlined = |source: &SourceLoop| written.is_inlined(*id, source.location);
            for (nest, outcome) in nests.iter().enumerate() {
                let standing = match outcome {
                    Ok(plan) if plan.nest.loops.values().any(is_inlined) => Standing::Calling,
                    Ok(plan) if has_wanted_loop(&plan.nest) => Standing::Named,
                    Ok(_) => Standing::Modelled,
                    Err(_) => Standing::Refused,
                };
                all.push((standing, location_of(outcome), NestPosition { function, nest }));
            }
        }
        let mut lines: Vec<_> = all.iter().map(|(_, at, _)| at.line).collect();
        lines.sort_unstable();
        let lines = Vec::from_iter(lines.iter().map(u32::to_string)).join(", ");
        let lines = format!("nests start on line{} {lines}", if all.len() == 1 { "" } else { "s" });
        all.sort_unstable();
        let on_line = || all.iter().filter(|(_, at, _)| Some(at.line) == self.line);
        let there = on_line().find(|(_, at, _)| self.column.is_none_or(|it| it == at.column));
        match (self.line, &all[..]) {
            (_, []) => Err(Usage("the program has no loop".into())),
            _ if let Some(&(.., found)) = there => Ok(found),
            (Some(line), _) if let Some((column, _)) = self.column.zip(on_line().next()) => {
                let places = Vec::from_iter(on_line().map(|(_, at, _)| at.to_string())).join(", ");
                Err(Usage(format!("no nest starts at {line}:{column}; that line has {places}")))
            }
            (Some(line), _) => Err(Usage(format!("no nest starts on line {line}; {lines}"))),
            (None, [(best, ..), (next, ..), ..]) if best == next => {
                Err(Usage(format!("choose a nest with `--nest LINE`; {lines}")))
            }
            (None, [(.., found), ..]) => Ok(*found),
        }
    }
}
