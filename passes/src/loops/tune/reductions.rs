//! Reductions: updates whose order does not matter. See `reductions.md`.

use super::{Tuner, for_each_nest};
use crate::loops::model::accumulations;
use crate::{Level, Pass};

pub(crate) static PASS: Pass = Pass {
    name: "reductions",
    summary: "Finds the sums and their like, whose updates later loop passes may reorder",
    explanation: include_str!("reductions.md"),
    level: Some(Level::O2),
    transform: |module, context| for_each_nest(module, context, recognise),
};

fn recognise(tuner: &mut Tuner) {
    tuner.plan.reorders = true;
    let found = if tuner.wants_remarks {
        accumulations(&tuner.plan.nest, &tuner.plan.dependences)
    } else {
        Vec::new()
    };
    for accumulation in found {
        let (nest, speller) = (&tuner.plan.nest, tuner.speller());
        let target = &nest.statements[accumulation.statement].target;
        let (place, operator) = (
            speller.place(target),
            accumulation.reduction.combiner.symbol(nest.element_type(target)),
        );
        let loops: Vec<_> = accumulation
            .loops
            .iter()
            .map(|&index| format!("`{}`", nest.loop_name(index)))
            .collect();
        let finding = format!("`{place}` is a `{operator}` reduction over {}", loops.join(", "));
        match accumulation.spoiler.filter(|_| loops.is_empty()) {
            Some(spoiler) => {
                let dependence = speller.dependence(&tuner.plan.dependences[spoiler]);
                tuner.did_not(|_| {
                    format!(
                        "`{place}` is not a reduction, because its running value matters: there \
                         is {dependence}"
                    )
                });
            }
            None if accumulation.reduction.is_reorderable => {
                tuner.did(|_| format!("{finding}, so its updates may run in any order"))
            }
            None => tuner.did_not(|_| {
                format!(
                    "{finding}, but its rounding depends on the order; `--fp reassociate` would \
                     free it"
                )
            }),
        }
    }
}
