//! Errors, warnings and notes about a map, as data. Only the command renders them.

use std::fmt;
#[cfg(feature = "compile")]
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// How much a diagnostic matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// No graph is written.
    Error,
    /// The graph is written, unless the build is strict.
    Warning,
    /// Advice, given on request.
    Note,
}

/// What a diagnostic is about. `docs/reference/diagnostics.md` explains each.
// Graph files hold these by index: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Code {
    Syntax,
    BadValue,
    MissingFile,
    DuplicateName,
    UnknownNode,
    UnknownHull,
    NoNodes,
    CannotWrite,
    NodeInSolid,
    NodeNoFloor,
    DuplicateNode,
    ForcedLinkBlocked,
    IdleSwitch,
    GateConflict,
    BadShape,
    MissingCollision,
    UnknownGate,
    ExpectationFailed,
    Island,
    Trap,
    Bottleneck,
    TightLink,
    SwitchBypass,
    NeedlessNodes,
    UnusedIntent,
    NodeOnMovable,
    MeshMisfit,
    OverLimit,
    UnknownEntity,
    BrokenEntity,
    Unreachable,
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// A range of characters on one line of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg(feature = "compile")]
pub(crate) struct Span {
    /// Relative to the folder of the map being compiled, with forward slashes.
    pub file: Arc<str>,
    /// From 1; 0 for the file as a whole.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// In characters; 0 for the rest of the line.
    pub width: u32,
}

#[cfg(feature = "compile")]
impl Span {
    pub fn line(file: &Arc<str>, line: u32) -> Span {
        Span { file: file.clone(), line, column: 1, width: 0 }
    }
}

/// One finding about a map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What it is about.
    pub code: Code,
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// The file that it points into.
    pub file: String,
    /// The line, from 1, unless it is about the file as a whole.
    pub line: Option<u32>,
    /// The first character that it points at, from 1.
    pub column: u32,
    /// How many characters it points at; 0 for the rest of the line.
    pub width: u32,
    /// What to do about it.
    pub help: Option<String>,
    /// Where in the level it is, in the map's frame.
    pub at: Option<[f32; 3]>,
    /// The ids of the nodes that it is about. The first is the one nearest to `at`, where that matters.
    pub nodes: Vec<u32>,
    /// The names of the hulls that it applies to; empty if it is not about particular hulls.
    pub hulls: Vec<String>,
}

#[cfg(feature = "compile")]
impl Diagnostic {
    pub(crate) fn error(code: Code, span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            code,
            severity: Severity::Error,
            message: message.into(),
            file: span.file.to_string(),
            line: (span.line > 0).then_some(span.line),
            column: span.column,
            width: span.width,
            help: None,
            at: None,
            nodes: Vec::new(),
            hulls: Vec::new(),
        }
    }

    pub(crate) fn warning(code: Code, span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(code, span, message) }
    }

    pub(crate) fn note(code: Code, span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Note, ..Diagnostic::error(code, span, message) }
    }

    pub(crate) fn about(self, nodes: impl IntoIterator<Item = impl Into<u32>>) -> Diagnostic {
        Diagnostic { nodes: nodes.into_iter().map(Into::into).collect(), ..self }
    }

    pub(crate) fn for_hulls(self, hulls: impl IntoIterator<Item = impl ToString>) -> Diagnostic {
        Diagnostic { hulls: hulls.into_iter().map(|name| name.to_string()).collect(), ..self }
    }

    pub(crate) fn with_help(self, help: impl Into<Option<String>>) -> Diagnostic {
        Diagnostic { help: help.into(), ..self }
    }

    pub(crate) fn help(self, help: &str) -> Diagnostic {
        self.with_help(help.to_owned())
    }

    pub(crate) fn located(self, at: [f32; 3]) -> Diagnostic {
        Diagnostic { at: Some(at), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.file)?;
        if let Some(line) = self.line {
            write!(out, ":{line}")?;
        }
        out.write_str(": ")?;
        self.severity.serialize(&mut *out)?;
        write!(out, "[{}]: {}", self.code, self.message)
    }
}
