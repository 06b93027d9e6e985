//! Draws the plan's labels and its legend.

use glam::Vec2;

use super::{Canvas, escape};
use crate::authoring::export::palette;
use crate::base::geometry::Units;
use crate::runtime::route::Route;

/// Pixels.
const MARGIN: f32 = 16.0;
const ROW: f32 = 20.0;
const SCALE_ROOM: f32 = 260.0;

impl Canvas<'_> {
    /// Puts each label at the first corner of its marker where it overlaps no other label.
    pub(super) fn place_labels(&mut self) {
        let mut taken: Vec<(Vec2, Vec2)> = Vec::new();
        for (at, text) in std::mem::take(&mut self.labels) {
            let size = Vec2::new(7.0 * text.chars().count() as f32, 13.0);
            let corners = [(7.0, -17.0), (7.0, 5.0), (-7.0 - size.x, -17.0), (-7.0 - size.x, 5.0)]
                .map(|offset| at + Vec2::from(offset));
            let is_free = |min: &Vec2| {
                min.x > 0.0
                    && min.x + size.x < self.size.x
                    && taken.iter().all(|(low, high)| min.cmpgt(*high).any() || (min + size).cmplt(*low).any())
            };
            if let Some(min) = corners.into_iter().find(is_free) {
                taken.push((min, min + size));
                let (x, y, text) = (min.x, min.y + 11.0, escape(&text));
                self.over.push(format!(
                    r#"<text class="halo" x="{x:.1}" y="{y:.1}">{text}</text><text x="{x:.1}" y="{y:.1}">{text}</text>"#
                ));
            }
        }
    }

    /// Draws the legend, and returns its height.
    pub(super) fn legend(&mut self, hull: &str, route: Option<&Route>) -> f32 {
        let top = self.size.y;
        self.over.push(format!(r##"<rect y="{top}" width="100%" height="100%" fill="#fff"/>"##));
        let mut entries = vec![(format!("hull: {hull}"), None)];
        entries.extend(self.moves.iter().map(|&by| (by.to_string(), Some((palette::of_move(by), 3)))));
        if !self.graph.gates().is_empty() {
            entries.push(("gate (its links are dashed)".to_owned(), Some((palette::GATE, 6))));
        }
        if let Some(route) = route {
            entries.push((format!("route, {} long", self.graph.show_length(route.length)), Some((palette::ROUTE, 6))));
        }
        entries.extend(self.keys.iter().map(|&(name, colour)| (name.to_owned(), Some((colour, 10)))));
        let (mut x, mut middle) = (MARGIN, top + ROW);
        for (text, swatch) in entries {
            let width = 7.0 * text.chars().count() as f32;
            if x > MARGIN && x + width > self.size.x - SCALE_ROOM {
                (x, middle) = (MARGIN, middle + ROW);
            }
            if let Some((colour, width)) = swatch {
                self.over.push(format!(r#"<path d="M{x} {middle}h20" stroke="{colour}" stroke-width="{width}"/>"#));
                x += 28.0;
            }
            self.over.push(format!(r#"<text x="{x}" y="{}">{}</text>"#, middle + 4.0, escape(&text)));
            x += width + 20.0;
        }
        let units = if self.graph.units() == Units::Inches { "in" } else { "m" };
        let lengths = [0.1, 1.0, 10.0, 100.0, 1.0e3, 1.0e4, 1.0e5, 1.0e6];
        let length = lengths.into_iter().find(|length| length * self.scale > 14.0).unwrap_or(0.0);
        let (right, bar) = (self.size.x - MARGIN, length * self.scale);
        let (bar_y, text_x, text_y) = (middle - 2.0, right - bar - 8.0, middle + 4.0);
        self.over.push(format!(r##"<path d="M{right} {bar_y}v4h-{bar:.1}v-4" fill="none" stroke="#20262e"/>"##));
        self.over.push(format!(r#"<text x="{text_x:.1}" y="{text_y}" text-anchor="end">{length} {units}</text>"#));
        middle + ROW - top
    }
}
