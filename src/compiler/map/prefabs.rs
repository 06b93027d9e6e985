//! The positions and names of a prefab's copies. A prefab is a map that is read once and placed many times.

use std::collections::HashMap;

use glam::{DVec2, I64Vec2, Vec2, Vec3};

use super::validator::ItemContext;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::MAX_COORDINATE;
use crate::base::procedural::SplitMix64;
use crate::compiler::schema::{Copies, SourceRange};

/// The names of the copies that are placed so far, each with the item that named it.
#[derive(Default)]
pub(super) struct CopyNames(HashMap<String, SourceRange>);

impl CopyNames {
    pub fn insert(&mut self, name: String, site: &SourceRange) -> Result<(), Diagnostic> {
        let Some(first) = self.0.get(&name) else {
            self.0.insert(name, site.clone());
            return Ok(());
        };
        let hint = format!("the first is at {}:{}; give one of them another `name`", first.source.path, first.line());
        Err(Diagnostic::error(Code::DuplicateName, &site.span(), format!("two copies are called `{name}`")).help(&hint))
    }
}

/// One validated entry of `copies`.
pub(super) struct Batch {
    pub name: Option<String>,
    /// In the Z-up frame of the file that lists them.
    pub positions: Vec<Vec3>,
    pub yaw: f32,
    pub site: SourceRange,
}

impl Batch {
    pub fn new(copies: Copies, item: &mut ItemContext) -> Option<Batch> {
        let (name, at, yaw, count, spacing, jitter, seed) = match copies {
            Copies::One { at, yaw, name } => (name, at, yaw, [1, 1], [0.0; 2], 0.0, 0),
            Copies::Grid { at, count, spacing, yaw, jitter, seed } => (None, at, yaw, count, spacing, jitter, seed),
        };
        let is_valid = item.require_in_range(&at, "at")
            & item.require_in_range(&[yaw], "yaw")
            & item.require_in_range(&spacing, "spacing")
            & item.require_in_range(&[jitter], "jitter")
            & item.require(!count.contains(&0), "count", "at least 1 on both axes")
            & item.require_name(name.as_deref());
        is_valid.then_some(())?;
        item.count_copies((count[0] as usize).saturating_mul(count[1] as usize))?;

        let (first, transform) = (item.placement.frame.up.to_z_up(at), item.placement.transform);
        let position = |cell: I64Vec2| {
            let mut random = SplitMix64::at(seed, cell);
            let offset = (DVec2::new(random.next_f64(), random.next_f64()) * 2.0 - 1.0).as_vec2() * jitter;
            first + (cell.as_vec2() * Vec2::from(spacing) + offset).extend(0.0)
        };
        let cells = (0..count[1]).flat_map(|y| (0..count[0]).map(move |x| I64Vec2::new(x.into(), y.into())));
        let positions = Vec::from_iter(cells.map(position));
        let is_far = |at: &Vec3| transform.transform_point3(at.as_dvec3()).abs().max_element() > MAX_COORDINATE.into();
        if positions.iter().any(is_far) {
            let message = format!("this puts a copy further than {MAX_COORDINATE} from the origin");
            item.validator.report(Diagnostic::error(Code::BadValue, &item.site.span(), message));
            return None;
        }
        Some(Batch { name, positions, yaw, site: item.site.clone() })
    }
}
