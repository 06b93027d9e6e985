//! Runs the plugin in apps that have no window.

mod followers;
mod gates;
#[cfg(feature = "gizmos")]
mod gizmos;
mod levels;
mod obstacles;
mod support;
