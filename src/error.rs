//! What can go wrong.

use std::{fmt, io};

use loupec_ir::VerifyError;
use loupec_passes::loops::RequestError;

use crate::{Diagnostic, PassFault};

/// Why a program did not compile, or did not run to its end.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// The operating system refused something.
    Io {
        /// What could not be done, such as "read a.c".
        action: String,
        /// Why not.
        cause: io::Error,
    },
    /// The options make no sense, or do not fit the program.
    Usage(String),
    /// The source has these errors, with any warnings among them.
    Compile(Vec<Diagnostic>),
    /// The loop transformation that was asked for could change what the program does.
    Refused(String),
    /// A pass has a bug.
    InvalidIr {
        /// The pass, or the front end.
        culprit: String,
        /// The invariant that it broke.
        cause: Box<VerifyError>,
    },
    /// An external pass gave no IR back.
    Pass(PassFault, String),
    /// The program did something that the language forbids.
    Fault(Diagnostic),
    /// The program ran out of stack, memory or time.
    Limit(Diagnostic),
}

impl Error {
    pub(crate) fn io(action: impl Into<String>, cause: io::Error) -> Self {
        Self::Io { action: action.into(), cause }
    }

    pub(crate) fn output(cause: io::Error) -> Self {
        Self::io("write the output", cause)
    }

    /// The diagnostics that make up the error, if it is about a place in the program.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        match self {
            Self::Compile(diagnostics) => diagnostics,
            Self::Fault(diagnostic) | Self::Limit(diagnostic) => std::slice::from_ref(diagnostic),
            _ => &[],
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io { action, cause } => write!(formatter, "cannot {action}: {cause}"),
            Self::Usage(message) | Self::Refused(message) | Self::Pass(_, message) => {
                formatter.write_str(message)
            }
            Self::InvalidIr { culprit, cause } => {
                write!(formatter, "{culprit} made invalid IR: {cause}")
            }
            Self::Compile(_) | Self::Fault(_) | Self::Limit(_) => {
                let reports: Vec<_> =
                    self.diagnostics().iter().map(Diagnostic::to_string).collect();
                formatter.write_str(&reports.join("\n\n"))
            }
        }
    }
}

impl std::error::Error for Error {}

impl From<RequestError> for Error {
    fn from(error: RequestError) -> Self {
        match error {
            RequestError::Usage(message) => Self::Usage(message),
            refusal => Self::Refused(refusal.to_string()),
        }
    }
}
