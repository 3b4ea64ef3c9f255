//! The marks of a class, and their table.

use std::path::PathBuf;

use annotate_snippets::normalize_untrusted_str;
use serde::Serialize;

use crate::cli::check::{Finding, Verdict};
use crate::cli::terminal::text_cell;
use crate::columns::table;
use crate::style::{BOLD, styled};

/// The most characters of a message, since a pass can have any amount of its own text quoted.
const LONGEST_MESSAGE: usize = 600;

#[derive(Serialize)]
pub(super) struct Sheet {
    programs: Vec<Standard>,
    students: Vec<Mark>,
    /// The files among the submissions that are not passes.
    skipped: Vec<String>,
}

/// What every pass is held to on one program.
#[derive(Serialize)]
pub(super) struct Standard {
    program: String,
    /// The cycles with a pass that does nothing.
    cycles: Option<u64>,
    /// How many of those the reference saves.
    saved: Option<i64>,
}

#[derive(Serialize)]
struct Mark {
    student: String,
    /// The first verdict other than `correct`, if there is one.
    verdict: Verdict,
    /// Over all programs. A pass that is not correct on all of them has no saving, and a share of 0.
    saved: Option<i64>,
    share: Option<f64>,
    programs: Vec<Outcome>,
}

/// What one pass made of one program.
#[derive(Serialize)]
struct Outcome {
    program: String,
    verdict: Verdict,
    saved: Option<i64>,
    share: Option<f64>,
    /// Why it is not correct.
    message: Option<String>,
}

impl Standard {
    pub fn new(program: String, idle: &Finding, reference: &Finding) -> Self {
        let cycles = reference.after.and(idle.after).map(|score| score.cycles);
        Self { program, cycles, saved: saving(cycles, reference) }
    }

    fn judge(&self, mut finding: Finding) -> Outcome {
        let saved = saving(self.cycles, &finding).filter(|_| finding.verdict == Verdict::Correct);
        if finding.verdict == Verdict::Correct && self.cycles.is_some() && saved.is_none() {
            finding = Finding::new(Verdict::Inconclusive, None, "it was too slow to be scored");
        }
        let Finding { verdict, message, .. } = finding;
        Outcome {
            program: self.program.clone(),
            verdict,
            saved,
            share: saved.zip(self.saved).and_then(|(own, whole)| share(own, whole)),
            message: (verdict != Verdict::Correct).then(|| format!("{message:.LONGEST_MESSAGE$}")),
        }
    }
}

fn saving(cycles: Option<u64>, finding: &Finding) -> Option<i64> {
    Some(cycles? as i64 - finding.after?.cycles as i64)
}

/// There is no share of a saving that the reference does not make.
fn share(saved: i64, by_reference: i64) -> Option<f64> {
    (by_reference > 0).then(|| saved as f64 / by_reference as f64)
}

impl Mark {
    fn first_failure(&self) -> Option<String> {
        let describe = |outcome: &Outcome| {
            let message = outcome.message.as_ref()?;
            let is_general = outcome.verdict == Verdict::Error
                && self.programs.iter().all(|other| other.message == outcome.message);
            Some(if is_general {
                message.clone()
            } else {
                format!("on {}, {message}", outcome.program)
            })
        };
        self.programs.iter().find_map(describe)
    }
}

impl Sheet {
    pub fn new(programs: Vec<Standard>, skipped: &[PathBuf]) -> Self {
        let skipped = skipped.iter().map(|path| path.to_string_lossy().into()).collect();
        Self { programs, students: Vec::new(), skipped }
    }

    fn saved_by_reference(&self) -> i64 {
        self.programs.iter().filter_map(|standard| standard.saved).sum()
    }

    /// There is a finding for each program.
    pub fn add(&mut self, student: String, findings: Vec<Finding>) {
        let pairs = self.programs.iter().zip(findings);
        let programs: Vec<_> = pairs.map(|(standard, finding)| standard.judge(finding)).collect();
        let mut verdicts = programs.iter().map(|outcome| outcome.verdict);
        let verdict = verdicts.find(|&own| own != Verdict::Correct).unwrap_or(Verdict::Correct);
        let total = programs.iter().filter_map(|outcome| outcome.saved).sum();
        let saved = (verdict == Verdict::Correct).then_some(total);
        let share = share(saved.unwrap_or(0).max(0), self.saved_by_reference());
        self.students.push(Mark { student, verdict, saved, share, programs });
    }

    pub fn as_text(&self) -> String {
        let titles = self
            .programs
            .iter()
            .map(|Standard { program, .. }| shown(program.strip_suffix(".c").unwrap_or(program)));
        let titles: Vec<_> =
            ["student", "verdict", "share"].map(String::from).into_iter().chain(titles).collect();
        let rows: Vec<_> = self.students.iter().map(cells).collect();
        let mut text = table(&Vec::from_iter(titles.iter().map(String::as_str)), &rows) + "\n";

        for mark in &self.students {
            if let Some(failure) = mark.first_failure() {
                let lines: Vec<_> = failure.lines().map(shown).collect();
                text +=
                    &format!("{}: {}\n\n", styled(BOLD, shown(&mark.student)), lines.join("\n  "));
            }
        }
        let cycles: u64 = self.programs.iter().filter_map(|standard| standard.cycles).sum();
        text += &match self.saved_by_reference() {
            saved @ 1.. => {
                format!("100% is the {saved} of {cycles} cycles that the reference saves.\n")
            }
            _ => {
                "The reference saves no cycles on these programs, so there are no shares.\n".into()
            }
        };
        text
    }

    /// A row for each student, with a verdict and a share for each program.
    pub fn as_csv(&self) -> Result<String, Box<dyn std::error::Error>> {
        let mut writer = csv::WriterBuilder::new().has_headers(false).from_writer(Vec::new());
        let titles = self.programs.iter().map(|Standard { program, .. }| {
            ["verdict", "share"].map(|column| text_cell(&format!("{program} {column}")))
        });
        writer.serialize((
            ["student", "verdict", "share", "saved"],
            Vec::from_iter(titles),
            "message",
        ))?;
        let rounded = |share: Option<f64>| share.map(|share| format!("{share:.4}"));
        for mark @ Mark { student, verdict, saved, share, programs } in &self.students {
            let outcomes =
                Vec::from_iter(programs.iter().map(|own| (own.verdict, rounded(own.share))));
            let message = mark.first_failure().as_deref().map(text_cell);
            writer.serialize((
                text_cell(student),
                verdict,
                rounded(*share),
                saved,
                outcomes,
                message,
            ))?;
        }
        Ok(String::from_utf8(writer.into_inner()?)?)
    }
}

fn cells(mark: &Mark) -> Vec<String> {
    let word = |verdict: Verdict| styled(verdict.appearance().1, verdict.appearance().0);
    let outcome = |outcome: &Outcome| match outcome.verdict {
        Verdict::Correct => outcome.share.map_or("ok".into(), percentage),
        failure => word(failure),
    };
    let total = mark.share.map_or("-".into(), percentage);
    let lead = [shown(&mark.student), word(mark.verdict), styled(BOLD, total)];
    lead.into_iter().chain(mark.programs.iter().map(outcome)).collect()
}

/// Only all is shown as 100%, and only nothing as 0%.
fn percentage(share: f64) -> String {
    match (share * 100.0).round() as i64 {
        0 if share > 0.0 => "<1%".into(),
        100 if share < 1.0 => "99%".into(),
        percent => format!("{percent}%"),
    }
}

/// A student's text on one line, and unable to steer the terminal.
pub(super) fn shown(text: &str) -> String {
    normalize_untrusted_str(text).replace('\n', " ")
}
