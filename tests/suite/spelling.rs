//! What `deps` and `emit loops` print means what the source does.
