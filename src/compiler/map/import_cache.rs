//! Keeps what an importer read for the next build, so that an edit of a RON file does not parse the level again.

use crate::base::diagnostic::{Diagnostic, Severity};
use crate::compiler::import::{ImportRules, Inputs, MapFormat};
use crate::compiler::schema::MapFile;
use crate::runtime::graph::Input;

/// Each entry has a copy of the inputs before it, so a map with many files caches only its first imports.
const MAX_EARLIER_INPUTS: usize = 1024;

/// One call of an importer.
#[derive(PartialEq)]
pub(super) struct ImportCall {
    path: String,
    rules: ImportRules,
    /// They fix the index of each file that it reads, and may include such files. No importer reads RON.
    earlier_inputs: Vec<Input>,
}

/// All that the call gave and did.
pub(super) struct Imported {
    file: MapFile,
    warnings: Vec<Diagnostic>,
    inputs: Vec<Input>,
    work: [u64; 4],
}

impl ImportCall {
    /// `None` if it is not to be cached.
    pub fn new(path: &str, rules: &ImportRules, inputs: &Inputs) -> Option<ImportCall> {
        let is_ron = |path: &str| MapFormat::of(path) == Some(MapFormat::Ron);
        let copy = |Input { path, hash }: &Input| Input { path: path.clone(), hash: hash.filter(|_| !is_ron(path)) };
        (!is_ron(path) && inputs.record.len() <= MAX_EARLIER_INPUTS).then(|| ImportCall {
            path: path.to_owned(),
            rules: rules.clone(),
            earlier_inputs: inputs.record.iter().map(copy).collect(),
        })
    }

    /// `before` is the meters' totals before the call. `None` if the call had an error.
    pub fn result(&self, file: &MapFile, found: &[Diagnostic], inputs: &Inputs, before: [u64; 4]) -> Option<Imported> {
        found.iter().all(|found| found.severity != Severity::Error).then(|| Imported {
            file: file.clone(),
            warnings: found.to_vec(),
            inputs: inputs.record[self.earlier_inputs.len()..].to_vec(),
            work: std::array::from_fn(|index| inputs.meters.all()[index].total() - before[index]),
        })
    }
}

impl Imported {
    /// Has the effects of calling the importer again. `None` if a file has changed, or a limit would be exceeded.
    pub fn repeat(&self, inputs: &mut Inputs, diagnostics: &mut Vec<Diagnostic>) -> Option<MapFile> {
        inputs.record_if_unchanged(&self.inputs).then_some(())?;
        inputs.meters.all().into_iter().zip(self.work).try_for_each(|(meter, work)| meter.add(work)).ok()?;
        diagnostics.extend_from_slice(&self.warnings);
        Some(self.file.clone())
    }
}
