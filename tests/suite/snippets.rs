//! `--snippet`, and code pasted from C++ and CUDA.
