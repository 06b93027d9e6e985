//! ain
