//! A check that is wrongly removed is invisible to correct programs, so each program in
//! `tests/programs/errors` fails on purpose. It must print its `NAME.out`, then stop on the line
//! that has `// error: TEXT`, with TEXT in the message.

use crate::support::{MODES, for_each, on_file, programs_in, read, same};

#[test]
fn each_run_time_error_happens_in_every_mode() {
    for_each(programs_in("tests/programs/errors"), |file| {
        let (source, expected) = (read(file)?, read(&file.with_extension("out"))?);
        let marked = |(line, text)| Some((line, str::split_once(text, "// error: ")?.1));
        let (line, text) = (1..).zip(source.lines()).find_map(marked).ok_or("no `// error:`")?;
        let place = format!("{}:{line}:", file.display());
        MODES.into_iter().try_for_each(|mode| {
            let run = on_file(&format!("run {mode}"), file);
            // The lines after the first quote the source, comment and all.
            let message = run.errors.lines().find(|line| line.starts_with("run-time error"));
            let is_right = message.is_some_and(|message| message.contains(text));
            if run.status != Some(70) || !is_right || !run.errors.contains(&place) {
                return Err(format!("{mode}: status {:?}\n{}", run.status, run.errors));
            }
            same(mode, &expected, &run.output)
        })
    });
}
