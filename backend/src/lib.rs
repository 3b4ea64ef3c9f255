//! The interpreter, JIT and runtime of loupec.
