//! Reads an entity's keys, applying the transform, name affixes and variables of its instance.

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

/// The main map, or one copy of a `func_instance`.
pub(crate) struct Scope {
    pub source: Arc<Source>,
    pub placement: DAffine3,
    /// The prefix and suffix for entity names.
    pub affixes: (String, String),
    /// The prefix for names made from ids. It is never empty in an instance, since ids repeat between files.
    pub id_prefix: String,
    /// 0 for the main map, and unique for each instance.
    pub number: usize,
    /// `$variable` and its value, longest first so that `$ab` is not read as `$a`.
    pub replacements: Vec<(String, String)>,
    /// The chain of files from the main map to this one.
    pub import_stack: Vec<PathBuf>,
    /// Errors for values that were too long or not finite, and so were read as absent. The importer reports them.
    pub errors: RefCell<Vec<Diagnostic>>,
}

impl Scope {
    pub fn root(source: &Arc<Source>, inputs: &Inputs) -> Scope {
        Scope {
            source: source.clone(),
            placement: DAffine3::IDENTITY,
            affixes: Default::default(),
            id_prefix: String::new(),
            number: 0,
            replacements: Vec::new(),
            import_stack: vec![inputs.canonical_path(&source.path)],
            errors: RefCell::default(),
        }
    }

    pub fn locate<T>(&self, value: T, at: &str) -> Located<T> {
        Located { value, site: self.site(at) }
    }

    pub fn with_affixes(&self, name: &str) -> String {
        let (before, after) = &self.affixes;
        if name.starts_with(['@', '!']) { name.to_owned() } else { format!("{before}{name}{after}") }
    }

    /// A `.bsp` has no lines, so its entities point at the whole file.
    pub fn site(&self, at: &str) -> SourceRange {
        if self.source.text.is_empty() { self.source.start() } else { self.source.site(at) }
    }
}

/// Returns the transform for an origin and a pitch, yaw and roll in degrees.
pub(crate) fn pose(origin: DVec3, angles: DVec3) -> DAffine3 {
    let (pitch, roll) = (heading(angles.x), heading(angles.z));
    let about_y = DMat3::from_cols(DVec3::new(pitch.x, 0.0, -pitch.y), DVec3::Y, DVec3::new(pitch.y, 0.0, pitch.x));
    let about_x = DMat3::from_cols(DVec3::X, DVec3::new(0.0, roll.x, roll.y), DVec3::new(0.0, -roll.y, roll.x));
    DAffine3::from_mat3_translation(turn(angles.y) * about_y * about_x, origin)
}

/// Replaces a variable without regard to case, as the map compiler does.
fn replace_variable(text: &str, variable: &str, with: &str) -> String {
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

    pub fn class_matches(&self, patterns: &[&str]) -> bool {
        patterns.iter().any(|pattern| WildMatch::new(pattern).matches(&self.class))
    }

    /// Returns where a key's value is written or, if the key is absent, where the class name is.
    pub fn site_of(&self, key: &str) -> SourceRange {
        self.scope.site(self.block.get(key).or(self.block.get("classname")).unwrap_or(self.block.name))
    }

    pub fn locate<T>(&self, value: T) -> Located<T> {
        Located { value, site: self.site_of("classname") }
    }

    /// Returns a key's value with the instance's variables replaced, or `None` if it is empty.
    pub fn text(&self, key: &str) -> Option<String> {
        self.expand(key, self.block.get(key)?)
    }

    /// Does the same for one of the values of a key that repeats.
    pub fn expand(&self, key: &str, value: &str) -> Option<String> {
        // The length is checked after each replacement, since one variable's value may contain the next.
        let replace = |value: String, (variable, with): &(String, String)| {
            self.check_length(key, replace_variable(&value, variable, with))
        };
        let written = self.check_length(key, value.to_owned())?;
        self.scope.replacements.iter().try_fold(written, replace).filter(|value| !value.is_empty())
    }

    fn check_length(&self, key: &str, value: String) -> Option<String> {
        let Err(exceeded) = limits::NAME.check(value.len()) else { return Some(value) };
        let error = Diagnostic::over_limit(&self.site_of("classname").span(), exceeded);
        self.scope.errors.borrow_mut().push(error.with_help(format!("shorten its `{key}`")));
        None
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        let text = self.text(key)?;
        let found = numbers(&text);
        if found.is_none() && has_non_finite(&text) {
            let message = format!("`{key}` must be finite, and is {text:?}");
            self.scope.errors.borrow_mut().push(Diagnostic::error(Code::BadValue, &self.site_of(key).span(), message));
        }
        found?.first().copied()
    }

    pub fn integer(&self, key: &str) -> Option<i64> {
        self.number(key).map(|number| number as i64)
    }

    pub fn is_set(&self, key: &str) -> bool {
        self.integer(key).is_some_and(|value| value != 0)
    }

    /// Treats 0 as absent, for keys where the game does.
    pub fn nonzero(&self, key: &str) -> Option<f64> {
        self.number(key).filter(|&number| number != 0.0)
    }

    pub fn flags(&self) -> u32 {
        self.integer("spawnflags").unwrap_or(0) as u32
    }

    /// Whether any of the `bits` is set in the spawn flags.
    pub fn has_flag(&self, bits: u32) -> bool {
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

    /// Returns the transform from the entity's frame to the map's.
    pub fn pose(&self) -> Result<DAffine3, Diagnostic> {
        Ok(self.scope.placement * pose(self.vector("origin", DVec3::ZERO)?, self.vector("angles", DVec3::ZERO)?))
    }

    /// Returns the pose with the uniform scale in `key`, if that is positive.
    pub fn scaled_pose(&self, key: &str) -> Result<DAffine3, Diagnostic> {
        let scale = self.number(key).filter(|&scale| scale > 0.0).unwrap_or(1.0);
        Ok(self.pose()? * DAffine3::from_scale(DVec3::splat(scale)))
    }

    /// Returns the entity name in a key, with the instance's affixes.
    pub fn name(&self, key: &str) -> Option<String> {
        self.check_length(key, self.scope.with_affixes(&self.text(key)?))
    }

    /// Returns the `targetname`, or else a name made from the class and the editor's id.
    pub fn name_or_id(&self) -> String {
        self.name("targetname").unwrap_or_else(|| self.made_up_name())
    }

    pub fn made_up_name(&self) -> String {
        format!("{}{}_{}", self.scope.id_prefix, self.class, self.id())
    }

    /// A `.bsp` calls the key `hammerid`. The oldest have neither that nor lines, so the model or origin is used.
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
