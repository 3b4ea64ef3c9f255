//! `loupec explain`: the passes' remarks, shown on the source.

use annotate_snippets::normalize_untrusted_str;
use annotate_snippets::renderer::Style;
use clap::Args;
use loupec_passes::{Remark, Remarks, Verdict};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::arguments::FileArguments;
use super::catalog::Catalog;
use super::session::{Session, warn};
use super::terminal::{note, print_json, print_styled};
use crate::kernels::BACKEND;
use crate::remark::{as_json, is_selected, prominence, verdict_name};
use crate::style::{BAD, BOLD, DOUBTFUL, GOOD, MARGIN, styled};
use crate::{Backend, Error, Options, Program, compile};

/// A source line with more characters than this is shown in excerpts.
const LONGEST_LINE: usize = 140;

#[derive(Args, Debug)]
pub(super) struct Arguments {
    /// Show only the remarks of these passes, or of the `backend`
    #[arg(long, value_name = "PASS,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Show every remark, and not just the main ones
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    input: FileArguments,
}

pub(super) fn main(arguments: &Arguments, catalog: &Catalog) -> Result<(), Error> {
    let Arguments { only, all, input } = arguments;
    only.iter()
        .filter(|&name| name != BACKEND)
        .try_for_each(|name| catalog.find(name).map(drop))?;
    let mut session = Session::new(&input.compile, catalog)?;
    session.options.wants_remarks = true;
    let mut program = session.translate(&input.file)?;
    let outcome = session.optimize(&mut program);
    // The front end's warnings are among the remarks, if those of all passes are shown.
    if outcome.is_err() || !only.is_empty() {
        warn(program.source_warnings());
    }
    outcome?;
    let remarks = program.remarks();
    let is_backend_asked =
        session.options.backend == Backend::Own || session.options.registers.is_some();
    let mut remarks: Vec<_> =
        remarks.iter().copied().zip(prominence::of(&remarks, is_backend_asked)).collect();
    remarks.retain(|(remark, _)| {
        is_selected(remark, session.selection) && (only.is_empty() || only.contains(&remark.pass))
    });
    if input.compile.wants_json("explain")? {
        let entry = |&(remark, is_prominent): &(&Remark, bool)| {
            let mut entry = as_json(remark);
            entry["prominent"] = is_prominent.into();
            entry
        };
        return print_json(&json!({ "remarks": Vec::from_iter(remarks.iter().map(entry)) }));
    } else if remarks.is_empty() {
        note("no pass has anything to say");
        if only.iter().any(|name| name == BACKEND) {
            note(
                "no function goes to our own back end; `--backend own` sends it all that it can take",
            );
        } else if !only.is_empty() && !input.compile.chooses_passes() {
            suggest_running_alone(only, &session, &program, catalog)?;
        }
        return Ok(());
    }
    let shown =
        remarks.iter().filter(|(_, is_prominent)| *is_prominent || *all || !only.is_empty());
    let shown: Vec<_> = shown.map(|&(remark, _)| remark).collect();
    let closing = match remarks.len() - shown.len() {
        0 => String::new(),
        1 => "`--all` shows 1 more remark\n".into(),
        hidden => format!("`--all` shows {hidden} more remarks\n"),
    };
    print_styled(&(listing(&program, &shown) + &closing))
}

/// Earlier passes may have done the work of those that the reader asks about.
fn suggest_running_alone(
    only: &[String],
    session: &Session,
    program: &Program,
    catalog: &Catalog,
) -> Result<(), Error> {
    let names = Vec::from_iter(["ssa"].into_iter().chain(only.iter().map(String::as_str)));
    let passes = names.iter().map(|name| catalog.find(name)).collect::<Result<_, _>>()?;
    let options = Options { passes: Some(passes), ..session.options.clone() };
    let is_asked =
        |remark: &&Remark| is_selected(remark, session.selection) && only.contains(&remark.pass);
    let trial = compile(program.source().clone(), &options);
    if trial.is_ok_and(|trial| trial.remarks().iter().any(is_asked)) {
        note(&format!("there is more to say with `--passes {}`", names.join(",")));
    }
    Ok(())
}

fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Applied => GOOD,
        Verdict::Missed => DOUBTFUL,
        _ => BAD,
    }
}

/// Each source line that has remarks, with the remarks under it.
fn listing(program: &Program, remarks: &[&Remark]) -> String {
    let digits = remarks.last().map_or(0, |remark| remark.location.line.to_string().len());
    let mut page = Page { text: String::new(), digits };
    let share_heading = |first: &&Remark, second: &&Remark| {
        first.location.line == second.location.line && first.function == second.function
    };
    for remarks in remarks.chunk_by(share_heading) {
        let Remark { location, function, .. } = remarks[0];
        let (place, (_, within)) = (program.place(*location), program.source().file_at(*location));
        let owner = if function.is_empty() { String::new() } else { format!(" in {function}") };
        page.text += &format!("{}{owner}\n", styled(BOLD, normalize_untrusted_str(&place)));
        let line: Vec<_> =
            program.source().line(location.line).unwrap_or_default().chars().collect();
        page.add_line(within.line, &line, remarks);
        page.text.push('\n');
    }
    page.text
}

struct Page {
    text: String,
    /// The width of the line numbers.
    digits: usize,
}

impl Page {
    fn add_line(&mut self, number: u32, line: &[char], remarks: &[&Remark]) {
        let shown = |characters: &[char]| normalize_untrusted_str(&String::from_iter(characters));
        let mut window = 0..0;
        for remark in remarks {
            let column = (remark.location.column.saturating_sub(1) as usize).min(line.len());
            if !line.is_empty() && (window.is_empty() || column > window.end) {
                let start = if column < LONGEST_LINE { 0 } else { column - LONGEST_LINE / 4 };
                window = start..line.len().min(start + LONGEST_LINE);
                self.add_row(&number.to_string(), shown(&line[window.clone()]).trim_end());
            }
            self.add_remark(shown(&line[window.start..column]).width(), remark);
        }
    }

    fn add_remark(&mut self, indent: usize, remark: &Remark) {
        let (verdict, style) = (verdict_name(remark.verdict), style_of(remark.verdict));
        let mut lead = match &*remark.pass {
            Remarks::FRONT_END => styled(style.bold(), format_args!("^ {verdict}: ")),
            pass => styled(style.bold(), format_args!("^ {verdict} {pass}: ")),
        };
        for line in remark.message.lines() {
            let lead = std::mem::replace(&mut lead, "    ".into());
            self.add_row("", &format!("{:indent$}{lead}{}", "", normalize_untrusted_str(line)));
        }
    }

    fn add_row(&mut self, number: &str, text: &str) {
        let margin = styled(MARGIN, format_args!(" {number:>0$} |", self.digits));
        self.text += &format!("{margin} {text}\n");
    }
}
