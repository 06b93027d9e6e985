//! quake
