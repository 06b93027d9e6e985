//! What the importers make of teleporters, pads, lifts, ladders, buttons, keys, items and exits.

pub mod quake;
mod source;

use nodegraph::{Code, EntityKind, Graph, Report};

/// Each entity but the starts, as `kind name for hulls`, then any gate and its state, and any key.
pub fn entities(graph: &Graph) -> Vec<String> {
    let listed = graph.entities().iter().filter(|entity| entity.kind != EntityKind::Start);
    let lines = listed.map(|entity| {
        let hulls = Vec::from_iter(entity.hulls.iter().map(|hull| graph.hulls()[hull.index()].name.as_str()));
        let hulls =
            if hulls.len() == graph.hulls().len() && hulls.len() > 1 { "all".to_owned() } else { hulls.join(" ") };
        let gate = entity.gate.map(|gate| &graph.gates()[gate.index()]);
        let gate = gate.map(|gate| format!(", {} {}", gate.name, if gate.open { "open" } else { "shut" }));
        let key = entity.key.as_ref().map(|key| format!(", gives {key}"));
        format!("{} {} for {hulls}{}{}", entity.kind, entity.name, gate.unwrap_or_default(), key.unwrap_or_default())
    });
    lines.collect()
}

/// Each way to open a gate, as `a+b>gate`, sorted and joined by spaces.
pub fn openings(graph: &Graph) -> String {
    let lines = graph.openings().iter().map(|opening| {
        let by = Vec::from_iter(opening.by.iter().map(|id| graph.entities()[id.index()].name.as_str()));
        format!("{}>{}", by.join("+"), graph.gates()[opening.gate.index()].name)
    });
    let mut lines = Vec::from_iter(lines);
    lines.sort();
    lines.join(" ")
}

fn bounds(graph: &Graph, name: &str) -> [[f32; 3]; 2] {
    let entity = &graph.entities()[graph.entity_named(name).unwrap().index()];
    [entity.min, entity.max].map(|corner| corner.map(f32::round))
}

/// Asserts that the map compiles, and that its one broken entity is on `line` and has both a cause and advice.
#[track_caller]
fn assert_broken(report: &Report, line: u32, cause: &str, advice: &str) {
    let broken = Vec::from_iter(report.diagnostics.iter().filter(|found| found.code == Code::BrokenEntity));
    assert!(report.graph.is_some() && broken.len() == 1, "{cause}: {:#?}", report.diagnostics);
    let (found, help) = (broken[0], broken[0].help.as_deref().unwrap_or_default());
    assert!(found.line == Some(line) && found.message.contains(cause) && help.contains(advice), "{found:#?}");
}
