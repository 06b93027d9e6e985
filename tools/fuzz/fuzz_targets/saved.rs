#![no_main]

nodegraph_fuzz::fuzz!(SAVED);
