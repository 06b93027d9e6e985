//! A quick, seeded run of each of the fuzz targets, and tests for the faults that they found.

mod found;
#[path = "../../tools/fuzz/src/targets/mod.rs"]
mod targets;

use std::path::Path;

use nodegraph::query::Session;
use nodegraph::{Graph, World};

use targets::Target;

/// Every seed must be accepted, and a twentieth of the mutants at least must go each way.
fn fuzz(name: &str, target: &Target, count: usize) {
    let is_accepted = |input: &[u8]| {
        std::panic::catch_unwind(|| (target.run)(input)).unwrap_or_else(|_| {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fuzz-{name}"));
            std::fs::write(&kept, input).unwrap();
            panic!("to see it again: tools/fuzz/run {name} {}", kept.display())
        })
    };
    let (seeds, mut random) = ((target.seeds)(), fastrand::Rng::with_seed(1));
    for (index, seed) in seeds.iter().enumerate() {
        assert!(is_accepted(seed), "seed {index} is refused");
    }
    // Short seeds are the quick ones, so they come up more often.
    let mut some_seed =
        || [(); 2].map(|()| &seeds[random.usize(..seeds.len())]).into_iter().min_by_key(|seed| seed.len());
    let parents = Vec::from_iter((0..count).filter_map(|_| some_seed()));
    let accepted = parents.into_iter().filter(|seed| is_accepted(&targets::mutant(seed, &mut random))).count();
    assert!(accepted.min(count - accepted) >= count / 20, "{accepted} of {count} mutants are accepted");
}

macro_rules! survives_its_mutants {
    ($($name:ident: $target:ident * $count:literal,)*) => {$(
        #[test]
        fn $name() {
            fuzz(stringify!($name), &targets::$target, $count);
        }
    )*};
}

survives_its_mutants! {
    ron: RON * 600,
    splice: SPLICE * 1800,
    vmf: VMF * 600,
    quake: QUAKE * 600,
    bsp: BSP * 600,
    phy: PHY * 1200,
    vpk: VPK * 1200,
    gltf: GLTF * 1500,
    obj: OBJ * 900,
    ain: AIN * 300,
    graph: GRAPH * 1200,
    saved: SAVED * 1800,
    requests: REQUESTS * 900,
}

#[test]
fn a_graph_file_that_is_opened_out_and_sealed_is_the_same() {
    for name in ["depot", "valley"] {
        let file = std::fs::read(format!("graphs/{name}.graph")).unwrap();
        assert!(targets::graph::seal(&targets::graph::open(&file)) == file, "{name}");
    }
}

#[test]
fn the_seeds_have_every_op_in_the_manual() {
    let seeds = String::from_utf8((targets::REQUESTS.seeds)().concat()).unwrap().replace(": ", ":");
    let manual = std::fs::read_to_string("docs/reference/queries.md").unwrap();
    let mut session = Session::new(World::new(Graph::load("graphs/depot.graph").unwrap()));
    let first_cells = manual.lines().filter_map(|line| line.strip_prefix("| ")?.split('|').next());
    let mut ops = Vec::from_iter(first_cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)));
    ops.retain(|word| !session.answer(format!(r#"{{"op": "{word}"}}"#)).contains("no op is called"));
    assert!(ops.len() >= 45, "{ops:?}");
    ops.retain(|op| !seeds.contains(&format!(r#""op":"{op}""#)));
    assert_eq!(ops, [""; 0], "add these to tools/fuzz/seeds/requests.jsonl");
}
