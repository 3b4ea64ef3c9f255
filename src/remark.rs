//! A pass's remark, as `explain` and the report give it.

use loupec_passes::{Remark, Verdict};
use serde_json::{Value, json};

pub(crate) fn as_json(remark: &Remark) -> Value {
    json!({
        "pass": remark.pass,
        "verdict": verdict_name(remark.verdict),
        "function": remark.function,
        "line": remark.location.line,
        "column": remark.location.column,
        "message": remark.message,
    })
}

pub(crate) fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Applied => "applied",
        Verdict::Missed => "missed",
        _ => "warning",
    }
}
