//! Affine partitions.
