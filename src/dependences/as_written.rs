//! The source's own statements, which the front end knows and the loop optimizer quotes.

use loupec_frontend::{SimpleStatement, StatementRole, simple_statements};
use loupec_passes::loops::{NestReport, Quotation, QuotationKind, describe_as_written};

use crate::{Error, Options, Program};

pub(super) fn nests(
    program: &Program,
    options: &Options,
    shows_steps: bool,
) -> Result<Vec<NestReport>, Error> {
    if !options.request.steps.is_empty() {
        let reason = "a transformation applies once scalars are forwarded, so ask about it without `--as-written`";
        return Err(Error::Usage(reason.into()));
    }
    let (statements, _) = program.source().clone().run_front_end(simple_statements, options)?;
    let quotations: Vec<_> = statements.into_iter().map(quotation).collect();
    Ok(describe_as_written(program.module(), &quotations, &options.request, shows_steps)?)
}

fn quotation(SimpleStatement { role, start, end, text, branch, .. }: SimpleStatement) -> Quotation {
    let (kind, mut text) = match role {
        StatementRole::Declarator => (QuotationKind::Declaration, text),
        StatementRole::LoopCondition => (QuotationKind::LoopCondition, text),
        StatementRole::Condition => (QuotationKind::Statement, format!("if ({text})")),
        StatementRole::Result => (QuotationKind::Statement, format!("return {text};")),
        _ => (QuotationKind::Statement, text + ";"),
    };
    if let Some((test, outcome)) = branch {
        text += &format!("  // {} {test}", if outcome { "if" } else { "unless" });
    }
    Quotation::new(start..end, text, kind)
}
