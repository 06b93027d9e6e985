//! Loads a level as a game would, and routes a guard and a thief to the vault.

use nodegraph::{Compiler, Outcome, Request, Router, Traveller, World};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // This rebuilds the graph only if the map changed. A shipped game calls `Graph::load` instead.
    let report = Compiler::new("maps/depot.ron").open();
    report.diagnostics.iter().for_each(|found| eprintln!("{found}"));
    let world = World::new(report.graph.ok_or("the map has errors")?);

    let mut router = Router::new();
    let human = Traveller::new(world.graph().hull_named("human")?);
    for (who, traveller) in [("guard", human.clone().keys(["guard"])), ("thief", human)] {
        let request = Request::new([-900.0, -500.0, 0.0], "vault").by(traveller);
        if let Outcome::Arrived(route) = router.route(&world, &request)? {
            println!("the {who} goes:");
            route.legs.iter().for_each(|leg| println!("  {} to {:?}", leg.by, leg.to));
        } else if let Some(diagnosis) = router.diagnose(&world, &request)? {
            println!("the {who} has no route: {}", diagnosis.message);
        }
    }
    Ok(())
}
