//! What the loop optimizer can model, and why it refuses the rest.
