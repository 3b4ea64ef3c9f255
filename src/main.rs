//! The `loupec` command.

fn main() -> std::process::ExitCode {
    loupec::CommandLine::new().main()
}
