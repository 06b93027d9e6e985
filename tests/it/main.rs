//! Behaviour, through the public API and the binary. One test program, so that it links once.

mod cache;
mod command;
mod corpus;
mod diagnostics;
mod dumps;
mod gates;
mod hammer;
mod map_files;
mod moves;
mod properties;
mod queries;
mod routes;
mod samples;
mod support;
