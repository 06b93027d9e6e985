//! Compares the findings before and after a step. Lines and ids change, so findings are matched by what they are about.

use std::collections::{BTreeMap, HashSet};

use super::{Key, Snapshot};
use crate::base::diagnostic::{Code, Diagnostic, Severity};
use crate::runtime::graph::NodeId;

#[derive(PartialEq, Eq, Hash)]
enum Subject<'a> {
    /// A node, for one hull or for any.
    Node(Code, Key, Option<&'a str>),
    /// An expectation's place among those of the map.
    Expectation(usize),
    /// An entity, and a hull that cannot reach it.
    Entity(&'a str, &'a str),
    Message(&'a str),
}

/// A snapshot's findings other than notes, each with its subjects.
struct Faults<'a>(Vec<(&'a Diagnostic, Vec<Subject<'a>>)>);

impl<'a> Faults<'a> {
    fn of(snapshot: &'a Snapshot) -> Faults<'a> {
        let (graph, notes) = (&snapshot.graph, &snapshot.details.notes);
        let start = |(index, expectation): (usize, &crate::compiler::map::Expectation)| {
            let span = expectation.site().span();
            ((snapshot.map.folder().join(&*span.file), span.line, span.column), index)
        };
        let expectations = BTreeMap::from_iter(notes.expectations.iter().enumerate().map(start));
        let subjects = |found: &'a Diagnostic| match found.code {
            Code::ExpectationFailed => {
                let place = (found.file.clone().into(), found.line.unwrap_or(0), found.column);
                Vec::from_iter(expectations.range(..=place).next_back().map(|(_, &index)| Subject::Expectation(index)))
            }
            // The findings do not list their entities, so each stands for all that its hulls cannot reach.
            Code::Unreachable => {
                let names = |&(entity, hull): &(_, _)| (&*graph.level.entity(entity).name, graph.hull_name(hull));
                let own = snapshot.details.unreached.iter().map(names);
                let own = own.filter(|(_, hull)| found.hulls.iter().any(|name| name == hull));
                own.map(|(entity, hull)| Subject::Entity(entity, hull)).collect()
            }
            _ if found.nodes.is_empty() => vec![Subject::Message(&found.message)],
            code => {
                let hulls = || found.hulls.iter().map(|hull| Some(&**hull)).chain([None]);
                let keys = found.nodes.iter().map(|&node| snapshot.keys.of(NodeId(node)));
                keys.flat_map(|key| hulls().map(move |hull| Subject::Node(code, key, hull))).collect()
            }
        };
        let faults = snapshot.findings().iter().filter(|found| found.severity != Severity::Note);
        Faults(faults.map(|found| (found, subjects(found))).collect())
    }

    fn count(&self, code: Code) -> usize {
        self.0.iter().filter(|(found, _)| found.code == code).count()
    }

    fn subjects(&self) -> HashSet<&Subject<'a>> {
        self.0.iter().flat_map(|(_, subjects)| subjects).collect()
    }
}

/// What a step did to the findings.
pub(super) struct Effects {
    /// The findings that are new, or that now cover more.
    pub broke: Vec<Diagnostic>,
    /// How many findings have gone.
    pub mended: usize,
}

impl Effects {
    pub fn between(before: &Snapshot, after: &Snapshot) -> Effects {
        let (old, new) = (Faults::of(before), Faults::of(after));
        let (known, left) = (old.subjects(), new.subjects());
        let is_known = |subject: &Subject<'_>| match *subject {
            // A way into an island makes it a trap, which is no worse.
            Subject::Node(Code::Trap, key, hull) if known.contains(&Subject::Node(Code::Island, key, hull)) => true,
            _ => known.contains(subject),
        };
        // When two islands are joined they may outgrow the rest of the graph, which is then called the island.
        let has_fewer_islands = new.count(Code::Island) < old.count(Code::Island);
        let is_new = |(found, subjects): &&(&Diagnostic, Vec<Subject<'_>>)| match found.code {
            Code::Island if has_fewer_islands => false,
            Code::Unreachable if old.0.iter().any(|(earlier, _)| earlier.message == found.message) => false,
            _ => !subjects.iter().all(is_known),
        };
        Effects {
            broke: new.0.iter().filter(is_new).map(|&(found, _)| found.clone()).collect(),
            mended: old.0.iter().filter(|(_, subjects)| subjects.iter().all(|it| !left.contains(it))).count(),
        }
    }
}
