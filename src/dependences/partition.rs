//! A nest's affine partition, in words and as JSON.

use loupec_passes::loops::PartitionReport;
use serde_json::{Value, json};

/// The lines of the section "partition".
pub(super) fn lines(partition: &PartitionReport) -> Vec<String> {
    partition.solution.iter().map(|(label, row)| format!("{label}: {row:?}")).collect()
}

/// Adds the keys about the partition to the JSON of its nest.
pub(super) fn add_keys(nest: &mut Value, partition: &PartitionReport) {
    nest["partition"] = partition.solution.iter().map(|(label, row)| (label, json!(row))).collect();
}
