//! Reading binary files that may be cut short or corrupt.
