//! Follows the mapper's guide to the letter.

use crate::support::Project;

/// In a `console` block, each `$` line is run, and the lines under it must be what it prints. A `diff` block edits
/// the map that it names, or else the first. The viewer is left to the browser tests.
#[test]
fn the_guide_goes_from_an_empty_folder_to_a_checked_graph() {
    let (guide, project) = (std::fs::read_to_string("docs/mapping/guide.md").unwrap(), Project::samples());
    let mut commands = 0;
    for (language, block) in guide.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n')) {
        if let Some(map) = language.strip_prefix("diff") {
            let side = |mark: char| {
                block
                    .lines()
                    .filter(|line| line.starts_with([' ', mark]))
                    .map(|line| format!("{}\n", &line[1..]))
                    .collect::<String>()
            };
            project.edit(
                &format!("maps/{}.ron", if map.is_empty() { "level" } else { map.trim() }),
                &side('-'),
                &side('+'),
            );
        }
        for (command, expected) in
            block.split("$ nodegraph ").filter(|_| language == "console").filter_map(|step| step.split_once('\n'))
        {
            let run = project.run_expecting(
                i32::from(expected.contains("error[expectation-failed]") || expected.starts_with("no route from")),
                command,
            );
            assert_eq!((run.stderr + &run.stdout).replace('\\', "/").trim(), expected.trim(), "nodegraph {command}");
            commands += 1;
        }
    }
    assert!(commands >= 6);
    project.run("check maps/level.ron --strict");
}
