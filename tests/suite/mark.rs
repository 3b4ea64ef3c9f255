//! `loupec mark`, and the assignments.
