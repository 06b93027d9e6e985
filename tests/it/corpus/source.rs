//! Source levels that come with their compiled map and with the graph that the engine built.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use nodegraph::audit::Diff;
use nodegraph::export::ain::{Ain, Export, MAX_NODES, Roster};
use nodegraph::{Compiler, Graph, HullId, Move, NodeId};

use super::folder;
use crate::hammer::entity;
use crate::props::writer::phy_of;
use crate::support::Project;

/// Each level's file with that extension, if it has one.
fn files(extension: &str) -> Vec<PathBuf> {
    let levels = std::fs::read_dir(folder("source")).unwrap().map(|entry| entry.unwrap().path());
    let named = levels.map(|level| level.join(level.file_name().unwrap()).with_extension(extension));
    let found: Vec<PathBuf> = named.filter(|file| file.exists()).collect();
    assert!(found.len() >= 9, "{found:?}");
    found
}

fn graph(map: &Path) -> Graph {
    let report = Compiler::new(map).check();
    report.graph.unwrap_or_else(|| panic!("{:#?}", report.diagnostics))
}

fn human_walks(graph: &Graph) -> BTreeSet<(NodeId, NodeId)> {
    graph.links(HullId(0)).filter(|link| link.by == Move::Walk).map(|link| (link.from, link.to)).collect()
}

fn export(map: &Path) -> (Graph, Export) {
    let (mut roster, version) =
        (Roster::load(map).unwrap(), Roster::version_for(None, &map.with_extension("ain")).unwrap());
    roster.ain_version = Some(version);
    let graph = Compiler::new(map).presets(Ain::preset_for(version)).check().graph.unwrap();
    let export = Export::new(&graph, &roster, MAX_NODES).unwrap();
    (graph, export)
}

#[track_caller]
fn assert_same_walks(a: &Graph, b: &Graph, level: &Path) {
    let (walks, others) = (human_walks(a), human_walks(b));
    let differing = walks.symmetric_difference(&others).count();
    assert!(differing * 100 <= walks.len(), "{}: {differing} of {}", level.display(), walks.len());
}

#[test]
#[ignore = "needs the corpus"]
fn a_bsp_gives_the_nodes_gates_and_walks_of_its_vmf() {
    for bsp in files("bsp") {
        let (compiled, source) = (graph(&bsp), graph(&bsp.with_extension("vmf")));
        assert_eq!((compiled.nodes(), compiled.gates()), (source.nodes(), source.gates()), "{}", bsp.display());
        assert_same_walks(&compiled, &source, &bsp);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn an_engines_graph_is_written_back_byte_for_byte() {
    for file in files("ain") {
        let bytes = std::fs::read(&file).unwrap();
        assert!(Ain::from_bytes(&bytes).unwrap().to_bytes() == bytes, "{}", file.display());
    }
}

/// The hulls that a level's game has in their stock sizes.
fn stock_hulls(level: &Path, ain: &Ain) -> Vec<usize> {
    // The note is about Half-Life 2's sizes.
    let note = std::fs::read_to_string(level.with_file_name("resized-hulls.txt")).ok().filter(|_| ain.version == 37);
    let resized =
        Vec::from_iter(note.unwrap_or_default().split_whitespace().map(|hull| hull.parse::<usize>().unwrap()));
    (0..ain.nodes[0].offsets.len()).filter(|hull| !resized.contains(hull)).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn an_export_has_the_engines_links() {
    let (mut kept, mut all) = (0, 0);
    for level in files("vmf") {
        let engines = Ain::from_bytes(&std::fs::read(level.with_extension("ain")).unwrap()).unwrap();
        let ours = BTreeSet::from_iter(export(&level).1.ain.links.iter().map(|link| link.ends));
        kept +=
            engines.links.iter().map(|link| link.ends).filter(|&[a, b]| ours.contains(&[a.min(b), a.max(b)])).count();
        all += engines.links.len();
    }
    println!("{kept} of the engine's {all} links are in the export");
    assert!(kept * 100 >= all * 98);
}

#[test]
#[ignore = "needs the corpus"]
fn an_export_has_the_engines_nodes_ids_and_floor_offsets() {
    for extension in ["vmf", "bsp"] {
        let (mut agreeing, mut all) = (0, 0);
        for level in files(extension) {
            let engines = Ain::from_bytes(&std::fs::read(level.with_extension("ain")).unwrap()).unwrap();
            let (ours, hulls, name) = (export(&level).1.ain, stock_hulls(&level, &engines), level.display());
            // One .vmf was saved again after its map was compiled.
            assert!(extension == "vmf" || ours.map_version == engines.map_version, "{name}");
            assert_eq!(ours.nodes.len(), engines.nodes.len(), "{name}");
            for (own, its) in ours.nodes.iter().zip(&engines.nodes) {
                assert_eq!((own.id, own.kind, own.info), (its.id, its.kind, its.info), "{name}");
                assert!((0..3).all(|axis| (own.origin[axis] - its.origin[axis]).abs() < 0.01), "{name}: {own:?}");
                agreeing +=
                    usize::from(hulls.iter().all(|&hull| (own.offsets[hull] - its.offsets[hull]).abs() <= 0.25));
                all += 1;
            }
        }
        println!("{extension}: {agreeing} of {all} nodes have the engine's offsets for every stock hull");
        assert!(agreeing * 100 >= all * 98);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn an_export_keeps_to_thirty_links_a_node_and_loses_no_route() {
    let large = ["dm_desert.vmf", "rd-area9800PP2.vmf"].map(|name| folder("source-unpaired").join(name));
    for level in files("vmf").into_iter().chain(large) {
        let ((graph, Export { ain, losses, .. }), name) = (export(&level), level.display());
        let mut counts = vec![0; ain.nodes.len()];
        ain.links.iter().flat_map(|link| link.ends).for_each(|end| counts[usize::from(end)] += 1);
        assert!(counts.iter().all(|&count| count <= 30), "{name}");
        assert!(losses.iter().all(|loss| !loss.contains("holds only")), "{name}: {losses:?}");
        let lost = Diff::between(&graph, &ain).routes_lost;
        assert!(lost.iter().all(|change| !change.hulls.contains(&"human".to_owned())), "{name}: {lost:?}");
    }
}

/// The corpus has no models, but a compiled map holds its world's collision in the format of a `.phy`.
#[test]
#[ignore = "needs the corpus"]
fn a_worlds_physics_solid_read_as_a_prop_gives_the_walks_of_its_brushes() {
    const PHYSICS_LUMP: usize = 29;
    let level = folder("source/dd01_wh/dd01_wh.bsp");
    let bsp = std::fs::read(&level).unwrap();
    let number = |at: usize| u32::from_le_bytes(bsp[at..at + 4].try_into().unwrap()) as usize;
    let first_solid = number(8 + 16 * PHYSICS_LUMP) + 16;

    let project = Project::with(&[
        ("world.vmf", &entity("prop_static", "model=world.mdl", "")),
        ("map.ron", r#"Map(geometry: [Import(path: "world.vmf"), Import(path: "nodes.ain")])"#),
    ]);
    project.write("world.phy", phy_of(&bsp[first_solid + 4..][..number(first_solid)]));
    project.write("nodes.ain", std::fs::read(level.with_extension("ain")).unwrap());
    let as_a_prop = Compiler::new(project.path("map.ron")).games([project.path("")]).check().graph.unwrap();
    assert_same_walks(&graph(&level), &as_a_prop, &level);
}
