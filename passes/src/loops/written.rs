//! The nests as their author wrote them, which `deps` describes and `--transform` changes.
//!
//! They go through [the optimizer's own preparation](crate::pipeline::prepare_as_written) and are
//! raised by its driver, so what has a model there has one here. Exact dependences take long to
//! find, so a caller [asks for them](Plan::analyze) in the nests that it needs.

use loupec_ir::{FunctionId, Location, Module};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Remarks;
use crate::analysis::LoopForest;
use crate::loops::driver::{FunctionPlans, Plans, location_of};
use crate::loops::markers::Markers;
use crate::loops::plan::Plan;
use crate::loops::raise::Purpose;
use crate::loops::tune::reductions;
use crate::pipeline::prepare_as_written;

pub(crate) struct Written {
    pub(crate) module: Module,
    /// If there are any, the nests have the statements that these mark.
    pub(crate) markers: Option<Markers>,
    /// For the place of each loop, the functions that had it before any was inlined.
    owners: FxHashMap<Location, Vec<FunctionId>>,
}

impl Written {
    pub(crate) fn new(module: &Module) -> Self {
        let mut owners = FxHashMap::<_, Vec<_>>::default();
        for (id, function) in &module.functions {
            let forest = LoopForest::of(function);
            for header in forest.loops().map(|id| forest[id].header) {
                owners.entry(function[header].location).or_default().push(id);
            }
        }
        Self { module: prepare_as_written(module), markers: None, owners }
    }

    /// Whether the loop at `location` of `function` came there by inlining.
    pub(crate) fn is_inlined(&self, function: FunctionId, location: Location) -> bool {
        self.owners.get(&location).is_some_and(|owners| !owners.contains(&function))
    }

    /// Each nest in its own function. The loops around one on `line` are passed over.
    pub(crate) fn plans(&self, line: Option<u32>) -> Plans {
        let mut plans = self.plans_with_copies(line);
        for FunctionPlans { id, nests, .. } in &mut plans.functions {
            nests.retain(|nest| !self.is_inlined(*id, location_of(nest)));
        }
        plans
    }

    /// The same, and each inlined copy that has a model where the original has none, as when the
    /// step of a loop is an argument that the caller makes constant.
    pub(crate) fn plans_with_copies(&self, line: Option<u32>) -> Plans {
        let purpose = self.markers.as_ref().map_or(Purpose::Precision, Purpose::Quoting);
        let mut plans = Plans::raise(&self.module, purpose, line, &mut Remarks::default());
        let mut modelled = FxHashSet::default();
        for FunctionPlans { id, nests, .. } in &plans.functions {
            let locations = nests.iter().flatten().map(|plan| plan.nest.location());
            modelled.extend(locations.filter(|&location| !self.is_inlined(*id, location)));
        }
        let tells_more =
            |nest: &Result<_, _>| nest.is_ok() && !modelled.contains(&location_of(nest));
        for FunctionPlans { id, nests, .. } in &mut plans.functions {
            nests.retain(|nest| !self.is_inlined(*id, location_of(nest)) || tells_more(nest));
        }
        plans
    }
}

impl Plans {
    pub(crate) fn analyzed(mut self) -> Self {
        self.all_mut().for_each(Plan::analyze);
        self
    }

    pub(crate) fn all_mut(&mut self) -> impl Iterator<Item = &mut Plan> {
        self.functions.iter_mut().flat_map(|function| &mut function.nests).flatten()
    }
}

impl Plan {
    /// Makes the dependences exact, and finds the reductions.
    pub(crate) fn analyze(&mut self) {
        self.make_exact();
        reductions::recognize(self);
    }
}
