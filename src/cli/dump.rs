//! Showing the IR around passes: `--print-before`, `--print-after`, `--print-changed`, `--diff`.

use std::time::Duration;

use loupec_ir::{Module, Printer};
use loupec_passes::Pass;
use similar::TextDiff;

use super::arguments::DumpArguments;
use super::terminal::tell;
use crate::selection::Selection;
use crate::style::{BAD, BOLD, FAINT, GOOD, styled};

/// After this long, a diff settles for being right without being the shortest.
pub(super) const DIFF_PATIENCE: Duration = Duration::from_secs(5);

/// Dumps what the options ask for. Call `before` and `after` around each pass.
pub(super) struct Dumper<'a> {
    arguments: &'a DumpArguments,
    selection: Selection<'a>,
    /// The IR before the current pass, if it will be needed after it.
    earlier: Option<String>,
}

impl<'a> Dumper<'a> {
    pub fn new(arguments: &'a DumpArguments, selection: Selection<'a>) -> Self {
        Self { arguments, selection, earlier: None }
    }

    pub fn before(&mut self, pass: &Pass, module: &Module) {
        let DumpArguments { print_before, print_after, diff, .. } = self.arguments;
        let wants_diff = *diff && (names(print_before, pass) || names(print_after, pass));
        self.earlier = (wants_diff || self.wants_changes()).then(|| self.text(module));
        if names(print_before, pass) && !diff {
            dump(&format!("before {}", pass.name), &self.text(module));
        }
    }

    pub fn after(&mut self, pass: &Pass, module: &Module) {
        let DumpArguments { print_before, print_after, diff, .. } = self.arguments;
        let is_named = names(print_after, pass) || *diff && names(print_before, pass);
        if !is_named && !self.wants_changes() {
            return;
        }
        let (earlier, later) = (self.earlier.take(), self.text(module));
        let is_changed = earlier.as_ref().is_some_and(|earlier| *earlier != later);
        match earlier {
            _ if !is_named && !is_changed => {}
            Some(_) if *diff && !is_changed => dump(&format!("{} changed nothing", pass.name), ""),
            Some(earlier) if *diff => {
                dump(&format!("changed by {}", pass.name), &colored(&difference(&earlier, &later)));
            }
            earlier => {
                if let Some(earlier) = earlier.filter(|_| is_changed && !names(print_before, pass))
                {
                    dump(&format!("before {}", pass.name), &earlier);
                }
                dump(&format!("after {}", pass.name), &later);
            }
        }
    }

    fn wants_changes(&self) -> bool {
        let DumpArguments { print_before, print_after, print_changed, diff } = self.arguments;
        *print_changed || *diff && print_before.is_empty() && print_after.is_empty()
    }

    fn text(&self, module: &Module) -> String {
        self.selection.text(module, Printer::new(module))
    }
}

fn names(list: &[String], pass: &Pass) -> bool {
    list.iter().any(|name| name == pass.name || name == "all")
}

/// The heading is a comment, so that a dump can be saved as a `.ir` file.
fn dump(heading: &str, text: &str) {
    tell(&format!("{}\n{text}\n", styled(BOLD, format_args!("// ---- {heading} ----"))));
}

/// A unified diff of two texts of IR. Each hunk names the function that it starts in.
pub(super) fn difference(earlier: &str, later: &str) -> String {
    let diff = TextDiff::configure().timeout(DIFF_PATIENCE).diff_lines(earlier, later);
    let (mut text, mut function, mut scanned) = (String::new(), "", 0);
    for hunk in diff.unified_diff().iter_hunks() {
        let start = hunk.ops()[0].new_range().start;
        let passed = &diff.new_slices()[std::mem::replace(&mut scanned, start)..start];
        function = passed.iter().rev().find_map(|line| function_name(line)).unwrap_or(function);
        text += format!("{} {function}", hunk.header()).trim_end();
        text.push('\n');
        text.extend(hunk.iter_changes().map(|change| format!("{}{change}", change.tag())));
    }
    text
}

fn function_name(heading: &str) -> Option<&str> {
    heading.trim_start_matches("static ").strip_prefix("function ")?.split('(').next()
}

pub(super) fn colored(difference: &str) -> String {
    let color = |line: &str| match line.as_bytes().first() {
        Some(b'+') => styled(GOOD, line),
        Some(b'-') => styled(BAD, line),
        Some(b'@') => styled(FAINT, line),
        _ => line.to_owned(),
    };
    difference.lines().map(|line| color(line) + "\n").collect()
}
