//! An optimizing compiler for a small subset of C that you can look inside.
//!
//! [`compile`] takes a [`Source`] through the front end and the passes, and [`Program::run`] runs
//! the result. A program that fails returns an [`Error`]; it does not end the process.
//!
//! ```
//! use loupec::{Options, RunOptions, Source};
//!
//! let text = r#"int main(void) { int n; scanf("%d", &n); printf("%d\n", 42 / n); }"#;
//! let program = loupec::compile(Source::new("answer.c", text), &Options::default())?;
//!
//! let mut output = Vec::new();
//! let status = program.run(&RunOptions::default(), &mut &b"6"[..], &mut output)?;
//! assert_eq!((status, &output[..]), (0, &b"7\n"[..]));
//!
//! let failed = program.run(&RunOptions::default(), &mut &b"0"[..], &mut output);
//! assert!(matches!(failed, Err(loupec::Error::Fault(_))));
//! # Ok::<(), loupec::Error>(())
//! ```
//!
//! To watch the passes one by one, start from [`Program::translate`]. [`report()`] shows them all on
//! a page of HTML, and [`dependences()`] describes the loop nests. To add a pass of your own to the
//! `loupec` command, see [`CommandLine`].
//!
//! # Features
//!
//! Both are on by default.
//!
//! - `cli`: [`CommandLine`] and the `loupec` binary.
//! - `jit`: machine code, by way of Cranelift and our own back end. Without it programs are
//!   interpreted, as on a host that cannot run machine code, and a report has no listings of it.

// Some private items serve only the commands. The default build still finds those that are unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code))]

#[cfg(feature = "cli")]
mod cli;
mod columns;
mod compile;
mod dependences;
mod diagnostic;
mod document;
mod error;
mod execute;
mod external;
mod headers;
mod host;
mod json_ir;
mod kernels;
mod options;
mod promise;
mod remark;
mod report;
mod score;
mod selection;
mod source;
mod style;

#[cfg(feature = "cli")]
pub use cli::CommandLine;
pub use compile::{Program, compile};
pub use dependences::{Dependences, dependences};
pub use diagnostic::Diagnostic;
pub use error::Error;
pub use execute::RunOptions;
pub use external::PassFault;
pub use loupec_backend::{Backend, Statistics};
pub use loupec_ir as ir;
pub use loupec_passes as passes;
pub use options::Options;
pub use promise::may_report_either;
pub use report::report;
pub use source::{Language, Source};
