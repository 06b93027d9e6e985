//! From a map's files to its graph's bytes.

use std::hint::black_box;
use std::path::PathBuf;

pub fn run(maps: &[PathBuf]) -> Result<(), String> {
    println!("| Map | Nodes | Hulls | Links | Milliseconds |\n|---|--:|--:|--:|--:|");
    for map in maps {
        let graph = crate::compiled(map)?;
        let [time] = crate::race(5, [&mut || drop(black_box(crate::compiled(map).map(|graph| graph.to_bytes())))]);
        let (nodes, hulls, links) = (graph.nodes().len(), graph.hulls().len(), graph.link_count());
        println!("| {} | {nodes} | {hulls} | {links} | {} |", crate::name(map), time.as_millis());
    }
    Ok(())
}
