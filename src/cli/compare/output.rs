//! A comparison as text and as JSON.

use annotate_snippets::normalize_untrusted_str;
use loupec_ir::Printer;
use loupec_passes::Remark;
use serde_json::{Map, Value, json};

use super::columns::side_by_side;
use super::trial::Trial;
use super::{Arguments, Comparison, NAMES};
use crate::cli::behaviour::{Behaviour, Ending};
use crate::columns::table;
use crate::remark::{self, prominence, verdict_name};
use crate::score::Score;
use crate::style::{BAD, BOLD, GOOD, styled};

/// What the text calls each of [`Score::COLUMNS`].
const SCORE_NAMES: [&str; 4] =
    ["executed operations", "estimated cycles", "L1 misses", "L2 misses"];

/// Something that was measured, on each side that got that far.
struct Figure {
    key: &'static str,
    name: &'static str,
    decimals: usize,
    values: [Option<f64>; 2],
}

impl Figure {
    fn ratio(&self) -> Option<f64> {
        Some(self.values[1]? / self.values[0].filter(|&left| left > 0.0)?)
    }

    fn cells(&self) -> Vec<String> {
        let cell = |value: Option<f64>, decimals| {
            value.map_or("-".into(), |value| format!("{value:.decimals$}"))
        };
        let [left, right] = self.values.map(|value| cell(value, self.decimals));
        vec![self.name.into(), left, right, cell(self.ratio(), 3)]
    }
}

impl Comparison<'_> {
    fn figures(&self) -> Vec<Figure> {
        let values = [0, 1].map(|side| Some(self.instructions(side) as f64));
        let mut figures = vec![Figure {
            key: "instructions",
            name: "instructions in the IR",
            decimals: 0,
            values,
        }];
        let Some(Trial { runs, seconds, .. }) = &self.trial else { return figures };
        for (index, (key, name)) in Score::COLUMNS.into_iter().zip(SCORE_NAMES).enumerate() {
            let values = runs.each_ref().map(|run| Some(run.score?.columns()[index] as f64));
            figures.push(Figure { key, name, decimals: 0, values });
        }
        let values = [0, 1].map(|side| self.seconds(side));
        let timed = Figure { key: "seconds", name: "seconds as machine code", decimals: 3, values };
        figures.extend(seconds.map(|_| timed));
        figures.retain(|figure| figure.values != [None, None]);
        figures
    }

    fn seconds(&self, side: usize) -> Option<f64> {
        let trial = self.trial.as_ref().filter(|trial| !trial.runs[side].is_cut_short())?;
        Some(trial.seconds?[side])
    }

    pub fn as_json(&self) -> Value {
        let side = |index: usize| {
            let (side, run) =
                (&self.sides[index], self.trial.as_ref().map(|trial| &trial.runs[index]));
            let module = side.program.module();
            json!({
                "options": side.title,
                "passes": side.passes,
                "ir": self.selection.text(module, Printer::new(module)),
                "remarks": Vec::from_iter(self.own_remarks(index).into_iter().map(remark::as_json)),
                "instructions": self.instructions(index),
                "score": run.and_then(|run| run.score),
                "seconds": self.seconds(index),
                "ending": run.map(Behaviour::describe),
            })
        };
        let ratio = |figure: &Figure| (figure.key.to_owned(), json!(figure.ratio()));
        let difference = self.trial.as_ref().and_then(|trial| trial.difference.as_ref());
        let has_ended = |trial: &Trial| !trial.runs.iter().any(Behaviour::is_cut_short);
        let behaviour = match &self.trial {
            _ if difference.is_some() => "different",
            Some(trial) if has_ended(trial) => "same",
            _ => "unknown",
        };
        json!({
            "file": self.sides[0].program.source().name(),
            "left": side(0),
            "right": side(1),
            "lines": self.rows,
            "ratios": Map::from_iter(self.figures().iter().map(ratio)),
            "behaviour": behaviour,
            "difference": difference,
        })
    }

    pub fn as_text(&self, arguments: &Arguments) -> String {
        let titles = [0, 1].map(|side| {
            format!("{}: {}", NAMES[side], normalize_untrusted_str(&self.sides[side].title))
        });
        let ir = match self.rows.iter().all(|row| row.same) {
            true => {
                titles.map(|title| styled(BOLD, title) + "\n").concat() + "\nThe IR is the same.\n"
            }
            false => {
                let titles = titles.each_ref().map(String::as_str);
                side_by_side(titles, &self.rows, arguments.context, arguments.width())
            }
        };
        let figures: Vec<_> = self.figures().iter().map(Figure::cells).collect();
        let mut parts = vec![
            ir,
            self.remarks(arguments.all),
            table(&["", "left", "right", "right/left"], &figures),
        ];
        match &self.trial {
            Some(trial) => parts.push(outcome(trial)),
            None if arguments.no_run => {}
            None => parts.push("The program has no `main` to run, so it has no scores.\n".into()),
        }
        parts.join("\n")
    }

    /// The remarks that differ, in the source's order: `all` of them, or the main ones.
    fn remarks(&self, all: bool) -> String {
        let of_side = |side| self.own_remarks(side).into_iter().map(move |remark| (side, remark));
        let mut remarks: Vec<_> = of_side(0).chain(of_side(1)).collect();
        if remarks.is_empty() {
            return "No remark differs.\n".into();
        }
        remarks.sort_by_key(|(_, remark)| remark.location);
        let prominent =
            prominence::of(&Vec::from_iter(remarks.iter().map(|&(_, remark)| remark)), false);
        let mut text = styled(BOLD, "Remarks only on the left (<) or the right (>)") + "\n";
        let mut hidden = 0;
        for ((side, remark), is_prominent) in remarks.into_iter().zip(prominent) {
            match all || is_prominent {
                true => text += &remark_text(side, remark),
                false => hidden += 1,
            }
        }
        text.extend((hidden > 0).then(|| format!("`--all` shows {hidden} more\n")));
        text
    }
}

fn remark_text(side: usize, remark: &Remark) -> String {
    let Remark { pass, verdict, function, location, message, .. } = remark;
    let (mark, style) = [('<', BAD), ('>', GOOD)][side];
    let owner = if function.is_empty() { String::new() } else { format!(" in {function}") };
    let lead = format!("{mark} {location}{owner}: {} {pass}:", verdict_name(*verdict));
    let lines: Vec<_> = message.lines().map(normalize_untrusted_str).collect();
    format!("{} {}\n", styled(style, lead), lines.join("\n      "))
}

/// Whether the two programs did the same, and why a figure may be missing.
fn outcome(Trial { runs, input, difference, .. }: &Trial) -> String {
    let mut lines = Vec::from_iter(input.iter().map(|name| format!("The input was {name}.")));
    let has_failed = runs.iter().any(|run| matches!(run.ending, Ending::Error(_)));
    for (name, run) in NAMES.into_iter().zip(runs).filter(|(_, run)| run.is_cut_short()) {
        lines.push(format!("The {name} was stopped: {}.", run.describe()));
    }
    let is_cut_short = runs.iter().any(Behaviour::is_cut_short);
    if !is_cut_short && runs.iter().any(|run| run.score.is_none()) {
        let advice = "a smaller problem or a longer `--timeout` would give one";
        lines.push(format!("A run that is too long for the interpreter has no score; {advice}."));
    }
    lines.push(match difference {
        Some(difference) => format!("{} in {difference}", styled(BAD.bold(), "The two differ")),
        None if is_cut_short => "Their output is the same as far as it goes.".into(),
        None => format!("Both print the same, and end with {}.", runs[0].describe()),
    });
    lines
        .extend(has_failed.then(|| "A score counts only the work before a run-time error.".into()));
    lines.join("\n") + "\n"
}
