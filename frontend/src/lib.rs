//! The front end of loupec: from C source to IR.
