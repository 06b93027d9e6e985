//! Prefabs: one map, read once and placed many times.

use glam::{DVec2, I64Vec2, Vec2, Vec3};

use super::imports::Opened;
use super::{Loader, Placement};
use crate::diagnostic::Severity;
use crate::geometry::Frame;
use crate::import::beside;
use crate::procedural::Dice;
use crate::schema::{Copies, PrefabSpec, Site};

/// Over the whole map, since prefabs that place prefabs multiply.
const MAX_COPIES: u64 = 4_000_000;

/// One copy's name, its place in the Z-up frame of the file that lists it, and its yaw.
type Placing = (Option<String>, Vec3, f32);

impl Loader<'_> {
    pub(super) fn add_prefab(&mut self, spec: PrefabSpec, site: &Site, placement: &Placement) -> Option<()> {
        let ground = spec.on.as_ref().map(|name| self.terrain_named(name, site, placement));
        let copies: Option<Vec<_>> = spec.copies.iter().map(|copies| self.copies(copies, site, placement)).collect();
        let path = beside(&site.source.path, &spec.path);
        let opened = self.open_import(&path, site, placement, &placement.rules);
        self.incomplete |= copies.is_none() || ground == Some(None);
        let (Opened { file, identity, id }, copies) = opened.zip(copies).filter(|_| ground != Some(None))?;

        let stem = || std::path::Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (family, own) = (spec.name.unwrap_or_else(stem), Frame { units: file.units, up: file.up });
        let scale = placement.frame.units.inch() / own.units.inch();
        self.lineage.push(identity);
        for (number, (name, at, yaw)) in (1..).zip(copies.into_iter().flatten()) {
            let (name, known) = (name.unwrap_or_else(|| format!("{family}{number}")), self.diagnostics.len());
            let mut inner = placement.nested(own, scale, yaw, placement.frame.up.outward(at));
            if let Some(terrain) = ground.flatten() {
                inner.transform.translation.z =
                    self.on_terrain(terrain, inner.transform.translation) + f64::from(placement.length(at.z));
            }
            inner.add_prefix(&format!("{name}/"));
            (inner.name, inner.file, inner.is_in_prefab) = (Some(placement.name(&name)), id, true);
            self.absorb(file.clone(), &inner);
            // The next copy would only say the same again.
            if self.diagnostics[known..].iter().any(|found| found.severity == Severity::Error) {
                self.incomplete = true;
                break;
            }
        }
        self.lineage.pop();
        Some(())
    }

    fn copies(&mut self, copies: &Copies, site: &Site, placement: &Placement) -> Option<Vec<Placing>> {
        let (&Copies::One { at, yaw, .. } | &Copies::Grid { at, yaw, .. }) = copies;
        let (first, count) =
            (placement.frame.up.inward(at), if let Copies::Grid { count, .. } = copies { *count } else { [1, 1] });
        self.copies = self.copies.saturating_add(u64::from(count[0]) * u64::from(count[1]));
        let is_sound = self.require_in_range(&[at[0], at[1], at[2], yaw], site, "copies")
            && self.require(
                self.copies <= MAX_COPIES,
                site,
                "copies",
                &format!("at most {MAX_COPIES} in the whole map"),
            );
        match *copies {
            Copies::One { ref name, .. } => is_sound.then(|| vec![(name.clone(), first, yaw)]),
            Copies::Grid { spacing, jitter, seed, .. } => {
                let copy = |cell: I64Vec2| {
                    let mut dice = Dice::at(seed, cell);
                    let stray = (DVec2::new(dice.roll(), dice.roll()) * 2.0 - 1.0).as_vec2() * jitter;
                    (None, first + (cell.as_vec2() * Vec2::from(spacing) + stray).extend(0.0), yaw)
                };
                let cells = (0..count[1]).flat_map(|y| (0..count[0]).map(move |x| I64Vec2::new(x.into(), y.into())));
                (is_sound && self.require_in_range(&[spacing[0], spacing[1], jitter], site, "copies"))
                    .then(|| cells.map(copy).collect())
            }
        }
    }
}
