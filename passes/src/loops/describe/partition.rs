//! A nest's affine partition, as `deps` shows it.

/// A map from each statement's iterations to the number of a chain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PartitionReport {
    /// For each statement, its label, and the coefficients of its loops followed by the constant.
    pub solution: Vec<(String, Vec<i64>)>,
}
