//! Facts about a function that passes ask for. An analysis never changes the IR.

mod loop_forest;

pub use loop_forest::{Loop, LoopData, LoopForest};
