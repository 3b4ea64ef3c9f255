//! What was written against a release keeps working.
