//! `nodegraph fix` lists the fixes for a map's findings, or makes them.

use std::io::Write;
use std::path::PathBuf;

use clap::ValueEnum;
use nodegraph::edit::{Editor, FixKind, Repair};
use nodegraph::wording::{count, list};
use nodegraph::{Code, Severity};

use super::stdout::Stdout;
use super::{Abort, Exit, options, report};

/// Move misplaced nodes, merge duplicates, join islands and fill holes
#[derive(clap::Args)]
pub struct Args {
    /// A map, which need have no nodes
    map: PathBuf,
    /// Save the fixes in the map or, for an editor's map, in NAME.nodes.ron beside it
    #[arg(long)]
    write: bool,
    /// Make only these kinds of fix [default: all]
    #[arg(long, value_name = "KIND,...", value_delimiter = ',')]
    only: Vec<FixKind>,
    /// Join islands for every one of a game's preset hulls, not only the first
    #[arg(long)]
    all_hulls: bool,
}

pub fn run(args: &Args) -> Result<Exit, Abort> {
    if !nodegraph::is_map(&args.map) {
        bail!("fix needs a map, and {} is not one", args.map.display());
    }
    let mut editor = Editor::new(options::compiler(&args.map).all_hulls(args.all_hulls));
    report::with_progress(&args.map.to_string_lossy(), |progress| editor.refresh(progress));
    if let Some(failed) = editor.failure() {
        return Err(report::abort(&failed.diagnostics));
    }
    let before = editor.current()?;
    if before.root() != args.map {
        report::say(&format!("with the edits in {}", before.root().display()));
    }
    // Nodes would be moved off floors, and into solids, whose shapes are not known.
    let missing =
        before.findings().iter().filter(|it| (it.code, it.severity) == (Code::MissingCollision, Severity::Error));
    let missing = Vec::from_iter(missing.cloned());
    if !missing.is_empty() {
        report::diagnostics(&missing);
        return Ok(Exit::No);
    }

    let kinds = if args.only.is_empty() { FixKind::value_variants() } else { &args.only };
    let repair = Repair::new(before, kinds, &|label| _ = writeln!(Stdout, "{label}").and_then(|()| Stdout.flush()));
    for (finding, why) in &repair.left {
        let finding = if args.write { finding } else { repair.before_fixes(finding) };
        report::say(&format!("{finding}\n  no fix: {why}"));
    }
    repair.unfilled.iter().for_each(|why| report::say(why));
    let fixes = if repair.labels.len() == 1 { "1 fix".to_owned() } else { format!("{} fixes", repair.labels.len()) };
    let left = repair.result().findings().iter().filter(|found| found.severity != Severity::Note).count();
    let left = if left == 0 { String::new() } else { format!(", with {} left", count(left, "finding")) };
    if repair.labels.is_empty() {
        writeln!(Stdout, "nothing to fix{left}")?;
    } else if args.write {
        let saved = editor.apply_repair(repair)?;
        writeln!(Stdout, "wrote {fixes} to {}{left}", list(&saved.files, 4))?;
        saved.notice.iter().for_each(|notice| report::say(notice));
    } else {
        writeln!(Stdout, "found {fixes}{left}; nothing is saved without --write")?;
    }
    Ok(Exit::Done)
}
