//! The loop optimizer.
//!
//! A nest is [raised](raise) from SSA to a [`model`] of statements, under a [`guard`]. Its
//! dependences say which [`schedule`]s are legal; the passes in [`tune`] choose one, or the user
//! [requests](request) one. A schedule is [scanned](scan) to [`code`], which is [printed](print)
//! as C and [generated](generate) as SSA.

mod code;
mod describe;
mod generate;
mod guard;
mod math;
mod model;
mod plan;
mod print;
mod raise;
pub(crate) mod request;
mod scan;
mod schedule;
mod space;
pub(crate) mod tune;

use loupec_ir::{Location, Module};

pub use self::describe::{
    DependenceReport, NestReport, Parallelism, ReductionReport, StatementReport, TransformReport,
    describe,
};
pub use self::math::{Interval, Matrix};
pub use self::model::DependenceKind;
use self::model::Speller;
use self::plan::Plans;
pub use self::request::{Request, RequestError, Transformation};
pub use self::space::{Bounds, Constraints, Pairs, Space};
use crate::Remarks;

/// A nest as the loop passes have left it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NestListing {
    /// The source function that the nest was in when it was optimized.
    pub function: String,
    /// The place of its outermost loop.
    pub location: Location,
    /// The nest as C, with comments on what it assumes, or only a comment on why it has no model.
    pub text: String,
}

/// What the loop passes keep from one to the next.
#[derive(Debug, Default)]
pub(crate) struct State {
    plans: Option<Plans>,
    /// Whether the latest change to the module is the one that the plans made.
    is_own_change: bool,
    /// Whether another loop pass comes before anyone looks at the module, and whether the module
    /// is therefore behind the plans.
    pub(crate) may_wait: bool,
    is_behind: bool,
    pub(crate) listings: Vec<NestListing>,
    pub(crate) request_error: Option<RequestError>,
}

impl State {
    /// Keeps `plans` for the next loop pass, and brings the module up to date with them unless
    /// that can wait. Says whether the module has changed.
    fn keep(
        &mut self,
        mut plans: Plans,
        module: &mut Module,
        has_changed: bool,
        remarks: &mut Remarks,
    ) -> bool {
        self.is_behind |= has_changed;
        self.is_own_change = !self.may_wait && std::mem::take(&mut self.is_behind);
        if self.is_own_change {
            plans.generate(module);
        }
        if remarks.is_wanted() && !self.may_wait {
            self.update_listings(&plans, module);
            let nests = plans.functions.iter().flat_map(|own| &own.nests).flatten();
            let loops = nests.filter(|plan| plan.is_replaced).flat_map(|plan| &plan.nest.loops);
            remarks.generated.extend(loops.map(|source| source.location));
        }
        self.plans = Some(plans);
        self.is_own_change
    }

    /// Notes that a pass has changed the module.
    pub(crate) fn note_change(&mut self) {
        if !std::mem::take(&mut self.is_own_change) {
            self.plans = None;
        }
    }

    fn update_listings(&mut self, plans: &Plans, module: &Module) {
        let mut new = Vec::new();
        for plans in &plans.functions {
            for nest in &plans.nests {
                let (location, text) = match nest {
                    Ok(plan) => (
                        plan.nest.location(),
                        plan.text(&Speller::new(module, &plans.baseline, &plan.nest)),
                    ),
                    Err(refusal) => {
                        (refusal.nest, format!("// not modelled: {}\n", refusal.reason))
                    }
                };
                new.push(NestListing {
                    function: plans.baseline.source_name().into(),
                    location,
                    text,
                });
            }
        }
        self.listings.retain(|old| {
            !new.iter().any(|it| (&it.function, it.location) == (&old.function, old.location))
        });
        self.listings.extend(new);
    }
}
