//! Which options each side of a comparison has.
//!
//! `--against` stands alone, but for the options that choose the program and the machine. Were it
//! to add to all of the others, nothing could take back a `--disable` or a `--fast-math`.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};

use crate::Error;
use crate::cli::arguments::CompileArguments;

/// These hold for both sides, unless `--against` gives them anew.
const SHARED: [&str; 6] =
    ["-D", "--cache", "--vector-bits", "--threads", "--nest", "--external-pass"];

/// These hold for both sides in any case.
const OUTSIDE_ONLY: [&str; 3] = ["--function", "--format", "--snippet"];

/// One option as it was typed, such as `--disable` with `licm,cse`.
struct Setting {
    option: String,
    value: Option<String>,
}

impl Setting {
    fn is_shared(&self) -> bool {
        SHARED.iter().chain(&OUTSIDE_ONLY).any(|&option| option == self.option)
    }

    fn as_argument(&self) -> String {
        match &self.value {
            Some(value) => format!("{}={value}", self.option),
            None => self.option.clone(),
        }
    }

    fn as_text(&self) -> String {
        let needs_quotes = |letter: char| !letter.is_alphanumeric() && !",=-_.".contains(letter);
        match &self.value {
            Some(level) if self.option == "-O" => format!("-O{level}"),
            Some(value) if value.contains(needs_quotes) => format!("{} '{value}'", self.option),
            Some(value) => format!("{} {value}", self.option),
            None => self.option.clone(),
        }
    }
}

/// The options of the right side, and for each side those that set it apart.
pub(super) fn resolve(
    typed: &ArgMatches,
    against: &str,
) -> Result<(CompileArguments, [String; 2]), Error> {
    let words = shlex::split(against).ok_or_else(|| in_quotes("a quote is not closed"))?;
    let (outside, inside) = (settings(typed), settings(&parse(words.iter().cloned())?));
    if let Some(Setting { option, .. }) =
        inside.iter().find(|setting| OUTSIDE_ONLY.contains(&setting.option.as_str()))
    {
        return Err(in_quotes(&format!(
            "`{option}` is for both sides, so it goes outside the quotes"
        )));
    }
    let shared = outside.iter().filter(|setting| setting.is_shared());
    let matches = parse(shared.map(Setting::as_argument).chain(words))?;
    let right = CompileArguments::from_arg_matches(&matches).map_err(refusal)?;

    let is_given_anew = |shared: &Setting| inside.iter().any(|own| own.option == shared.option);
    let left = outside.iter().filter(|setting| !setting.is_shared() || is_given_anew(setting));
    Ok((right, [title(left.collect()), title(inside.iter().collect())]))
}

/// The same error, with a word on where its cause is.
pub(super) fn blame_quotes(error: Error) -> Error {
    match error {
        Error::Usage(message) => in_quotes(&message),
        Error::Refused(message) => Error::Refused(format!("in `--against`: {message}")),
        other => other,
    }
}

fn in_quotes(message: &str) -> Error {
    Error::Usage(format!("in `--against`: {message}"))
}

fn grammar() -> Command {
    let command = Command::new("--against").no_binary_name(true).disable_help_flag(true);
    CompileArguments::augment_args(command.args_override_self(true))
}

fn parse(words: impl Iterator<Item = String>) -> Result<ArgMatches, Error> {
    grammar().try_get_matches_from(words).map_err(refusal)
}

/// The parser's complaint and its tip, without the usage of a command that does not exist.
fn refusal(error: clap::Error) -> Error {
    let text = error.to_string();
    let complaint = text.split("\nUsage:").next().unwrap_or_default();
    let mut message = complaint.trim_start_matches("error: ").trim_end().replace("\n\n", "\n");
    if error.kind() == clap::error::ErrorKind::UnknownArgument && !message.contains("tip:") {
        message += "\n  the quotes take only options that say how to compile, such as '-O1 --disable licm'";
    }
    in_quotes(&message)
}

/// The compile options among `matches`.
fn settings(matches: &ArgMatches) -> Vec<Setting> {
    let mut settings = Vec::new();
    for argument in grammar().get_arguments() {
        let id = argument.get_id().as_str();
        if matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        let option = match argument.get_short() {
            Some(letter) => format!("-{letter}"),
            None => format!("--{}", argument.get_long().unwrap_or(id)),
        };
        for values in matches.get_raw_occurrences(id).into_iter().flatten() {
            let values: Vec<_> = values.map(|value| value.to_string_lossy()).collect();
            let value = argument.get_action().takes_values().then(|| values.join(","));
            settings.push(Setting { option: option.clone(), value });
        }
    }
    settings
}

/// The level is spelt out even if it is the default, lest it be taken for the other side's.
fn title(settings: Vec<&Setting>) -> String {
    let has_level = settings.iter().any(|setting| ["-O", "--passes"].contains(&&*setting.option));
    let mut words = if has_level { Vec::new() } else { vec!["-O2".to_owned()] };
    words.extend(settings.into_iter().map(Setting::as_text));
    words.join(" ")
}
