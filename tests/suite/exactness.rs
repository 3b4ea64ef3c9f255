//! Dependences are exact, and `deps --steps` shows why.
