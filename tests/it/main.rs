//! Behaviour, through the public API and the binary. One test program, so that it links once.

mod audit;
mod blockers;
mod cache;
mod command;
mod corpus;
mod costs;
mod diagnostics;
mod diff;
mod dumps;
mod explain;
mod gates;
mod guide;
mod hammer;
mod live;
mod map_files;
mod moves;
mod properties;
mod queries;
mod routes;
mod samples;
mod support;
mod tactics;
