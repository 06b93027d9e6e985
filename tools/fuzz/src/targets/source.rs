//! The Source engine's files.

use std::sync::LazyLock;

use nodegraph::Graph;
use nodegraph::audit::Diff;
use nodegraph::export::ain::{Ain, Export, MAX_NODES, Roster};

use super::folder::{Folder, checked};
use super::{Target, project_file};
use crate::bsp::quake3_writer::Quake3;
use crate::bsp::writer::{Brush, Bsp, SOLID, StaticProp};
use crate::props::writer::{mdl, phy_of, solid, vpk, zip};

const OUTPOST: &[u8] = project_file!("maps/outpost.vmf");
const HUT: &[u8] = project_file!("maps/instances/hut.vmf");

/// A `.vmf`, which may place the sample's instance.
pub const VMF: Target = Target {
    seeds: || vec![project_file!("tools/fuzz/seeds/quarry.vmf").into(), OUTPOST.into(), HUT.into()],
    run: |input| level("level.vmf", &[("level.vmf", input), ("instances/hut.vmf", HUT)]),
};

/// A Source `.bsp` with its pakfile, or a Quake 3 one.
pub const BSP: Target = Target { seeds: bsp_seeds, run: |input| level("level.bsp", &[("level.bsp", input)]) };

/// A prop's `.phy`, or its `.mdl`.
pub const PHY: Target = Target {
    seeds: || vec![crate_phy(true), crate_phy(false), mdl([0.0, -20.0, 0.0], [40.0, 20.0, 45.0])],
    run: |input| props(&[(if input.starts_with(b"IDST") { "game/models/drum.mdl" } else { CRATE }, input)]),
};

/// A package's directory, beside an archive that holds a `.phy`.
pub const VPK: Target = Target {
    seeds: vpk_seeds,
    run: |input| props(&[("game/pak01_dir.vpk", input), ("game/pak01_000.vpk", &vpk(2, 0, &crate_phy(true)).1)]),
};

/// An `.ain` is written back as it was read, compared with a graph, and imported.
pub const AIN: Target = Target { seeds: ain_seeds, run: ain };

const CRATE: &str = "game/models/crate.phy";

/// One hull of the ten is enough to probe what was read.
fn level(map: &str, files: &[(&str, &[u8])]) -> bool {
    let folder = Folder::with(files);
    let has_roster = Roster::load(folder.path(map)).is_ok();
    let compiles = folder.compiles_and_converts(&folder.compiler(map).presets(["source.human"]));
    let is_quake3 = files.iter().any(|(name, bytes)| *name == map && bytes.starts_with(b"IBSP"));
    assert!(has_roster || is_quake3 || !compiles, "a Source level that compiles has no roster");
    compiles
}

fn props(files: &[(&str, &[u8])]) -> bool {
    let map = br#"world { }
        entity { "classname" "prop_static" "model" "models/crate.mdl" "origin" "0 0 0" "angles" "0 30 0" }
        entity { "classname" "prop_static" "model" "models/drum.mdl" "origin" "0 0 0" "solid" "2" }
        entity { "classname" "info_node" "nodeid" "1" "origin" "20 10 64" }
        entity { "classname" "info_node" "nodeid" "2" "origin" "220 120 64" }"#;
    let folder = Folder::with(files);
    folder.write("level.vmf", map);
    checked(&folder.compiler("level.vmf").games([folder.path("game")]).presets(["source.human"])).graph.is_some()
}

fn crate_phy(with_header: bool) -> Vec<u8> {
    phy_of(&solid([[[0.0, -20.0, 0.0], [100.0, 20.0, 30.0]], [[200.0, -20.0, 0.0], [300.0, 20.0, 60.0]]], with_header))
}

fn vpk_seeds() -> Vec<Vec<u8>> {
    const EMBEDDED: u16 = 0x7fff;
    let (directory, content) = vpk(1, EMBEDDED, &crate_phy(true));
    vec![vpk(2, 0, &crate_phy(true)).0, [directory, content].concat()]
}

fn bsp_seeds() -> Vec<Vec<u8>> {
    let seed = |(version, version_first, compressed, prop_format)| {
        let mut bsp = Bsp {
            version,
            version_first,
            compressed,
            prop_format,
            displacement: Some(0),
            props: vec![StaticProp { at: [0.0, 100.0, 0.0], yaw: 90.0, solid: 6 }],
            pakfile: zip("models/crate.phy", &crate_phy(true)),
            ..Bsp::default()
        };
        let wall = |x, contents, texture| Brush { min: [x, -99.0, 0.0], max: [x + 8.0, 99.0, 99.0], contents, texture };
        bsp.models[0].push(wall(50.0, 0x20, "maps/town/water_1_2_3"));
        bsp.models.push(vec![wall(0.0, SOLID, "wood")]);
        bsp.with_entity("classname=func_door;model=*1;origin=0 0 0;angles=0 10 0")
            .with_entity("classname=info_node_link;targetname=way;StartNode=2;EndNode=1;spawnflags=1")
            .bytes()
    };
    let layouts = [(19, false, false, (4, 56)), (20, false, true, (10, 72)), (21, true, false, (11, 80))];
    let mut quake3 = Quake3 { patch: Some(SOLID), ..Quake3::default() }
        .with_entity("classname=func_door;model=*1;targetname=door")
        .with_entity("classname=trigger_multiple;model=*1;origin=-90 0 0;target=door")
        .with_entity("classname=trigger_teleport;model=*1;origin=0 300 0;target=east");
    quake3.models.push(vec![Brush {
        min: [0.0, -99.0, 0.0],
        max: [8.0, 99.0, 99.0],
        contents: SOLID,
        texture: "wood",
    }]);
    layouts.map(seed).into_iter().chain([quake3.bytes()]).collect()
}

fn ain_seeds() -> Vec<Vec<u8>> {
    let export = |level: &[u8]| {
        let folder = Folder::with(&[("level.vmf", level), ("instances/hut.vmf", HUT)]);
        let graph = folder.compiler("level.vmf").presets(["source.human"]).check().graph.unwrap();
        Export::new(&graph, &Roster::load(folder.path("level.vmf")).unwrap(), MAX_NODES).unwrap().ain
    };
    let quarry = export(project_file!("tools/fuzz/seeds/quarry.vmf"));
    let mut later = quarry.clone();
    later.version = 41;
    later.nodes.iter_mut().for_each(|node| node.offsets.resize(12, 0.0));
    later.links.iter_mut().for_each(|link| link.moves.resize(12, 0));
    [export(OUTPOST), quarry, later].iter().map(Ain::to_bytes).collect()
}

fn ain(input: &[u8]) -> bool {
    static OWN: LazyLock<Graph> = LazyLock::new(|| Graph::from_bytes(project_file!("graphs/outpost.graph")).unwrap());
    let Ok(ain) = Ain::from_bytes(input) else { return false };
    assert!(ain.to_bytes() == input, "an .ain was not written as it was read");
    assert!(!Diff::between(&ain, &ain).loses_routes(), "an .ain has routes that it lacks");
    Diff::between(&ain, &*OWN);
    let map = br#"Map(geometry: [Box(min: (-2000, -2000, -16), max: (2000, 2000, 0)), Import(path: "nodes.ain")])"#;
    checked(&Folder::with(&[("map.ron", map), ("nodes.ain", input)]).compiler("map.ron").presets(["source.human"]));
    true
}
