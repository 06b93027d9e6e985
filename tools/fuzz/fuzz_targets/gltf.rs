#![no_main]

nodegraph_fuzz::fuzz!(GLTF);
