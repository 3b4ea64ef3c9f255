//! IR that passes the verifier has one meaning, or the interpreter stops at it.
