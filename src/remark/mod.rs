//! A pass's remark, as `explain` and the report give it.

pub(crate) mod advice;
#[cfg(feature = "cli")]
pub(crate) mod prominence;

use loupec_passes::{CallSite, Remark, Verdict};
use serde_json::{Value, json};

use crate::selection::Selection;

/// Whether the remark is on a line of the selected function, or on code that has been inlined there.
pub(crate) fn is_selected(remark: &Remark, selection: Selection) -> bool {
    let callers = remark.calls.iter().map(|call| &call.function);
    callers.chain([&remark.function]).any(|name| selection.has_name(name))
}

pub(crate) fn as_json(remark: &Remark) -> Value {
    let call = |CallSite { function, location, .. }: &CallSite| json!({ "function": function, "line": location.line, "column": location.column });
    json!({
        "pass": remark.pass,
        "verdict": verdict_name(remark.verdict),
        "function": remark.function,
        "line": remark.location.line,
        "column": remark.location.column,
        "message": remark.message,
        "calls": Vec::from_iter(remark.calls.iter().map(call)),
    })
}

pub(crate) fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Applied => "applied",
        Verdict::Missed => "missed",
        _ => "warning",
    }
}
