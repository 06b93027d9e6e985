#![no_main]

nodegraph_fuzz::fuzz!(RON);
