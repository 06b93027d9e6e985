//! A map's units and up axis, and the conversion to and from the Z-up frame used inside.

use glam::{DMat3, DVec2, DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::Tolerance;

/// What one unit of a map's coordinates measures.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Units {
    /// As in Source and Quake.
    #[default]
    Inches,
    /// As in glTF and most modern engines.
    #[serde(alias = "Meters")]
    Metres,
}

impl Units {
    /// The length of an inch in these units.
    pub fn inch(self) -> f64 {
        match self {
            Units::Inches => 1.0,
            Units::Metres => 0.0254,
        }
    }
}

/// The axis that points up. Both frames are right-handed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Up {
    /// As in Hammer and Blender.
    #[default]
    Z,
    /// As in glTF and OBJ.
    Y,
}

impl Up {
    /// Converts a position to Z-up. It is exact, so converting back returns the same position.
    pub(crate) fn to_z_up(self, [x, y, z]: [f32; 3]) -> Vec3 {
        match self {
            Up::Z => Vec3::new(x, y, z),
            Up::Y => Vec3::new(x, -z, y),
        }
    }

    pub(crate) fn to_map_axes(self, at: Vec3) -> [f32; 3] {
        let turned = match self {
            Up::Z => at,
            Up::Y => Vec3::new(at.x, at.z, -at.y),
        };
        // Adding zero turns -0 into 0.
        (turned + 0.0).to_array()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frame {
    pub units: Units,
    pub up: Up,
}

impl Frame {
    pub fn tolerance(self) -> Tolerance {
        Tolerance { inch: self.units.inch() }
    }

    /// Formats a length, with as many decimals as the units need and no trailing zeros.
    pub fn show_length(self, length: f32) -> String {
        let scale = match self.units {
            Units::Inches => 100.0,
            Units::Metres => 1000.0,
        };
        ((f64::from(length) * scale).round() / scale + 0.0).to_string()
    }

    /// Formats a position that is in the map's axes.
    pub fn show_point(self, at: [f32; 3]) -> String {
        format!("({})", at.map(|axis| self.show_length(axis)).join(", "))
    }
}

/// The horizontal direction of a yaw in degrees. It is exact at right angles, so rotated boxes stay axis-aligned.
pub(crate) fn heading(yaw: f64) -> DVec2 {
    let quarters = yaw.rem_euclid(360.0) / 90.0;
    if quarters.fract() == 0.0 {
        return [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][quarters as usize % 4];
    }
    let (sin, cos) = libm::sincos(yaw.to_radians());
    DVec2::new(cos, sin)
}

/// The rotation about Z by a yaw in degrees.
pub(crate) fn turn(yaw: f64) -> DMat3 {
    let forward = heading(yaw);
    DMat3::from_cols(forward.extend(0.0), forward.perp().extend(0.0), DVec3::Z)
}
