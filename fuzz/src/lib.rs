//! What both fuzz targets demand of an input. `docs/testing.md` says how to run them.

use loupec::passes::Level;
use loupec::{Error, Options, Source};
use loupec_backend::{Failure, MachineCode, Resources};

/// A text is refused with a diagnostic, or else it goes all the way to machine code, both as it is
/// and through every pass. Nothing is run, since a program may loop, and IR may lack its checks.
pub fn compile(name: &str, text: &str) {
    for passes in [Some(Vec::new()), None] {
        let mut options = Options::default();
        (options.level, options.passes, options.wants_remarks) = (Level::O2, passes, true);
        options.verifies = true;
        let program = match loupec::compile(Source::new(name, text), &options) {
            Ok(program) => program,
            Err(Error::Compile(_)) => return,
            Err(other) => panic!("{other}"),
        };
        match MachineCode::compile(program.module(), Resources::default()) {
            Err(Failure::NoMachineCode(cause)) if !cause.contains("exceeds") => panic!("{cause}"),
            _ => {}
        }
    }
}
