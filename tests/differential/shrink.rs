//! Making a failure small, and finding the pass to blame.
//!
//! The language has no undefined behaviour, so any text that compiles is a fair test, and the
//! shrinker can cut blindly: it keeps each cut after which the same symptom shows.

use std::io;
use std::ops::Range;
use std::time::{Duration, Instant};

use crate::setup::{Engine, Setup};
use crate::trial::{Failure, Symptom, Trial};

pub struct Shrinker {
    pub text: String,
    pub failure: Failure,
    deadline: Instant,
}

/// A range of the text, and what to put there.
type Cut = (Range<usize>, String);

impl Shrinker {
    pub fn new(text: String, failure: Failure, patience: Duration) -> Self {
        Self { text, failure, deadline: Instant::now() + patience }
    }

    pub fn shrink(&mut self) -> io::Result<()> {
        self.drop_later_passes()?;
        // A program that is rejected would shrink to any other that is.
        while self.failure.symptom != Symptom::Rejected {
            let length = self.text.len();
            self.cut_all(statements)?;
            self.drop_passes()?;
            self.cut_all(operands)?;
            if self.text.len() == length {
                break;
            }
        }
        Ok(())
    }

    /// The part of the compiler after which the program first goes wrong.
    pub fn culprit(&self) -> io::Result<String> {
        let Setup { passes, engines, .. } = &self.failure.setup;
        let interpreted =
            Setup { engines: vec![Engine::Interpreter], ..self.failure.setup.clone() };
        Ok(match (&engines[0], passes.last()) {
            (Engine::Command(words), _) => format!("the command `{words}`"),
            (Engine::Gcc, _) => "the front end or the interpreter, which gcc contradicts".into(),
            (Engine::Jit(_), _) if fails(&self.text, interpreted)?.is_none() => {
                "the JIT, or a race that the interpreter does not show".into()
            }
            (_, Some(pass)) => format!("the pass `{pass}`"),
            (_, None) => "the front end".into(),
        })
    }

    /// Keeps the shortest run of passes that fails, so that the last one is to blame.
    fn drop_later_passes(&mut self) -> io::Result<()> {
        let whole = self.failure.setup.clone();
        for length in 0..whole.passes.len() {
            let setup = Setup { passes: whole.passes[..length].to_vec(), ..whole.clone() };
            if let Some(failure) = fails(&self.text, setup)? {
                self.failure = failure;
                break;
            }
        }
        Ok(())
    }

    fn drop_passes(&mut self) -> io::Result<()> {
        for position in (0..self.failure.setup.passes.len()).rev() {
            let mut setup = self.failure.setup.clone();
            if position < setup.passes.len() {
                setup.passes.remove(position);
                self.attempt(self.text.clone(), setup)?;
            }
        }
        Ok(())
    }

    /// Tries the cuts from the end backward, since uses must go before their declarations.
    fn cut_all(&mut self, cuts_at: fn(&str, usize) -> Vec<Cut>) -> io::Result<()> {
        for position in (0..self.text.len()).rev() {
            for (range, replacement) in cuts_at(&self.text, position) {
                let mut text = self.text.clone();
                text.replace_range(range, &replacement);
                if text.len() < self.text.len() && self.attempt(text, self.failure.setup.clone())? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn attempt(&mut self, text: String, setup: Setup) -> io::Result<bool> {
        if Instant::now() > self.deadline {
            return Ok(false);
        }
        let failure = fails(&text, setup)?.filter(|it| it.symptom == self.failure.symptom);
        let Some(failure) = failure else { return Ok(false) };
        (self.text, self.failure) = (text, failure);
        Ok(true)
    }
}

fn fails(text: &str, setup: Setup) -> io::Result<Option<Failure>> {
    Ok(Trial { text: text.into(), setups: vec![setup] }.run()?.failure)
}

/// For a line that starts at `start`: deleting it with its block, or keeping only the block's body.
fn statements(text: &str, start: usize) -> Vec<Cut> {
    if start >= text.len() || !(start == 0 || text[..start].ends_with('\n')) {
        return Vec::new();
    }
    let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |end| from + end + 1);
    let line = &text[start..line_end(start)];
    let close = line.find('{').and_then(|brace| closing(text, start + brace));
    match close.filter(|&close| close >= line_end(start)) {
        Some(close) => {
            let body = text[line_end(start)..close].trim_end().lines();
            let body = body.map(|line| format!("{}\n", line.strip_prefix("    ").unwrap_or(line)));
            vec![(start..line_end(close), String::new()), (start..line_end(close), body.collect())]
        }
        // Without its header, a name of the library could mean something else to gcc.
        None if line.trim_start().starts_with('}') || line.starts_with("#include") => Vec::new(),
        None => vec![(start..line_end(start), String::new())],
    }
}

/// For a bracket that opens at `open`: a number or one of its own terms in place of what it holds.
fn operands(text: &str, open: usize) -> Vec<Cut> {
    let close = text.get(open..).filter(|rest| rest.starts_with(['(', '[']));
    let Some(close) = close.and_then(|_| closing(text, open)) else { return Vec::new() };
    let stands_alone = text[open..].starts_with('(')
        && !text[..open].ends_with(char::is_alphanumeric)
        && !["if ", "while ", "for "].iter().any(|word| text[..open].ends_with(word));
    let range = if stands_alone { open..close + 1 } else { open + 1..close };

    let (mut terms, mut start, mut position) = (vec!["1"], open + 1, open + 1);
    while position <= close {
        if position == close || text[position..].starts_with(' ') {
            terms.push(text[start..position].trim_end_matches(','));
            start = position + 1;
        }
        position = closing(text, position).unwrap_or(position) + 1;
    }
    terms.retain(|term| term.contains(char::is_alphanumeric));
    match text[open..close].contains([';', '"']) {
        true => Vec::new(),
        false => terms.into_iter().map(|term| (range.clone(), term.into())).collect(),
    }
}

/// Where the bracket that opens at `open` closes.
fn closing(text: &str, open: usize) -> Option<usize> {
    let mut depth = 0;
    for (position, byte) in (open..).zip(text[open..].bytes()) {
        depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
        if depth <= 0 {
            return (position > open).then_some(position);
        }
    }
    None
}
