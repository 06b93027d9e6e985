//! An entity, as it stands once its instance has been placed.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3};
use wildmatch::WildMatch;

use super::keyvalues::{Block, has_non_finite, numbers};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::{heading, turn};
use crate::compiler::import::Inputs;
use crate::compiler::limits;
use crate::compiler::schema::{Located, Source, SourceRange};

/// The map itself, or one placing of an instance.
pub(crate) struct Scope {
    pub source: Arc<Source>,
    pub placement: DAffine3,
    /// What goes before and after an entity's name.
    pub affixes: (String, String),
    /// What goes before the names made from node ids. Never empty in an instance, since ids collide.
    pub id_prefix: String,
    /// Tells this placing from every other, even one of the same name.
    pub number: usize,
    /// `$variable` and its value, longest first so that `$ab` is not read as `$a`.
    pub replacements: Vec<(String, String)>,
    /// The files that led here, this one last.
    pub import_stack: Vec<PathBuf>,
    /// Values that were asked for and read as absent, being too long or not finite. The importer must report them.
    pub faults: RefCell<Vec<Diagnostic>>,
}

impl Scope {
    /// The map itself.
    pub fn whole(source: &Arc<Source>, inputs: &Inputs) -> Scope {
        Scope {
            source: source.clone(),
            placement: DAffine3::IDENTITY,
            affixes: Default::default(),
            id_prefix: String::new(),
            number: 0,
            replacements: Vec::new(),
            import_stack: vec![inputs.identity(&source.path)],
            faults: RefCell::default(),
        }
    }

    pub fn locate<T>(&self, value: T, at: &str) -> Located<T> {
        Located { value, site: self.site(at) }
    }

    /// A compiled map has no lines, so its entities point at the whole of it.
    fn site(&self, at: &str) -> SourceRange {
        if self.source.text.is_empty() { self.source.start() } else { self.source.site(at) }
    }
}

/// The frame at `origin`, turned by a pitch, a yaw and a roll in degrees.
pub(crate) fn pose(origin: DVec3, angles: DVec3) -> DAffine3 {
    let (pitch, roll) = (heading(angles.x), heading(angles.z));
    let about_y = DMat3::from_cols(DVec3::new(pitch.x, 0.0, -pitch.y), DVec3::Y, DVec3::new(pitch.y, 0.0, pitch.x));
    let about_x = DMat3::from_cols(DVec3::X, DVec3::new(0.0, roll.x, roll.y), DVec3::new(0.0, -roll.y, roll.x));
    DAffine3::from_mat3_translation(turn(angles.y) * about_y * about_x, origin)
}

/// The map compiler matches a variable without regard to case.
fn replaced(text: &str, variable: &str, with: &str) -> String {
    let (mut result, mut rest) = (String::new(), 0);
    for (start, found) in text.to_ascii_lowercase().match_indices(&variable.to_ascii_lowercase()) {
        result.extend([&text[rest..start], with]);
        rest = start + found.len();
    }
    result + &text[rest..]
}

pub(crate) struct Entity<'a> {
    pub block: &'a Block<'a>,
    pub scope: &'a Scope,
    /// In lower case.
    pub class: String,
}

impl<'a> Entity<'a> {
    pub fn new(block: &'a Block<'a>, scope: &'a Scope) -> Entity<'a> {
        Entity { block, scope, class: block.get("classname").unwrap_or_default().to_ascii_lowercase() }
    }

    /// Whether its class matches one of the patterns.
    pub fn is_among(&self, patterns: &[&str]) -> bool {
        patterns.iter().any(|pattern| WildMatch::new(pattern).matches(&self.class))
    }

    /// The value of a key or, if it has none, the entity's class.
    pub fn site_of(&self, key: &str) -> SourceRange {
        self.scope.site(self.block.get(key).or(self.block.get("classname")).unwrap_or(self.block.name))
    }

    pub fn locate<T>(&self, value: T) -> Located<T> {
        Located { value, site: self.site_of("classname") }
    }

    /// A key's value, unless it is empty.
    pub fn text(&self, key: &str) -> Option<String> {
        // Checked after each variable, since one's value may hold the next.
        let replace =
            |value: String, (variable, with): &(String, String)| self.bounded(key, replaced(&value, variable, with));
        let written = self.bounded(key, self.block.get(key)?.to_owned())?;
        self.scope.replacements.iter().try_fold(written, replace).filter(|value| !value.is_empty())
    }

    fn bounded(&self, key: &str, value: String) -> Option<String> {
        let Err(exceeded) = limits::NAME.check(value.len()) else { return Some(value) };
        let error = Diagnostic::over_limit(&self.site_of("classname").span(), exceeded);
        self.scope.faults.borrow_mut().push(error.with_help(format!("shorten its `{key}`")));
        None
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        let text = self.text(key)?;
        let found = numbers(&text);
        if found.is_none() && has_non_finite(&text) {
            let message = format!("`{key}` must be finite, and is {text:?}");
            self.scope.faults.borrow_mut().push(Diagnostic::error(Code::BadValue, &self.site_of(key).span(), message));
        }
        found?.first().copied()
    }

    pub fn integer(&self, key: &str) -> Option<i64> {
        self.number(key).map(|number| number as i64)
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.integer(key).is_some_and(|value| value != 0)
    }

    /// For a key that the game gives a default when it is 0.
    pub fn nonzero(&self, key: &str) -> Option<f64> {
        self.number(key).filter(|&number| number != 0.0)
    }

    pub fn flags(&self) -> u32 {
        self.integer("spawnflags").unwrap_or(0) as u32
    }

    /// Whether any of these spawn flags is set.
    pub fn flag(&self, bits: u32) -> bool {
        self.flags() & bits != 0
    }

    pub fn vector(&self, key: &str, default: DVec3) -> Result<DVec3, Diagnostic> {
        let Some(text) = self.text(key) else { return Ok(default) };
        match numbers(&text).as_deref() {
            Some(&[x, y, z]) => Ok(DVec3::new(x, y, z)),
            _ => {
                let message = format!("`{key}` needs three numbers, and is {text:?}");
                Err(Diagnostic::error(Code::BadValue, &self.site_of(key).span(), message))
            }
        }
    }

    /// From the entity's own frame to the map's.
    pub fn pose(&self) -> Result<DAffine3, Diagnostic> {
        Ok(self.scope.placement * pose(self.vector("origin", DVec3::ZERO)?, self.vector("angles", DVec3::ZERO)?))
    }

    /// An entity name held in a key, with its instance's affixes.
    pub fn name(&self, key: &str) -> Option<String> {
        let (name, (before, after)) = (self.text(key)?, &self.scope.affixes);
        self.bounded(key, if name.starts_with(['@', '!']) { name } else { format!("{before}{name}{after}") })
    }

    /// The entity's own name, or one made from its class and its id in the editor.
    pub fn name_or_id(&self) -> String {
        self.name("targetname").unwrap_or_else(|| format!("{}{}_{}", self.scope.id_prefix, self.class, self.id()))
    }

    /// A compiled map renames the editor's key. The oldest leave it out, and have no lines to go by either.
    fn id(&self) -> String {
        self.text("id").or_else(|| self.text("hammerid")).unwrap_or_else(|| match self.site_of("classname").line() {
            0 => {
                let model = self.text("model").and_then(|model| model.strip_prefix('*').map(str::to_owned));
                model.or_else(|| self.text("origin")).unwrap_or_default().replace(' ', "_")
            }
            line => line.to_string(),
        })
    }
}
