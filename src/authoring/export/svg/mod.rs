//! Writes the SVG dump: the graph over the level, seen from above.

mod lettering;

use std::collections::BTreeSet;

use glam::{Vec2, Vec3};

use super::floor::Floor;
use super::plan::{self, Patch, Surface};
use super::volumes::Volume;
use super::{Dump, palette};
use crate::base::geometry::{Bounds, Move};
use crate::runtime::graph::{Draw, Graph, Link, NodeId};
use crate::runtime::level::GateKind;
use crate::runtime::route::Route;

/// Pixels.
const MIN_WIDTH: f32 = 1100.0;
/// With more names than this, labels would hide the graph; each node still has a tooltip.
const MAX_LABELS: usize = 60;

const STYLE: &str = "text{font:12px sans-serif;fill:#20262e}\
    .halo{fill:none;stroke:#fff;stroke-width:3px;stroke-opacity:.85}\
    path{stroke-linejoin:round;stroke-linecap:round}.link{fill:none;stroke-width:1.4}.gated{stroke-dasharray:4 4}\
    .detour{fill:none;stroke-width:4;stroke-dasharray:7 7}.wall{fill:#39424e;stroke:#39424e}.unusable{fill:#fff;stroke:#8b95a1}";

/// Text that XML will not read as markup.
fn escape(text: &str) -> String {
    let visible = text.replace(|next: char| next.is_control() || matches!(next, '\u{fffe}' | '\u{ffff}'), " ");
    visible.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

struct Canvas<'a> {
    graph: &'a Graph,
    view: Bounds,
    scale: f32,
    size: Vec2,
    /// SVG elements. `under` is painted before `over`.
    under: Vec<String>,
    over: Vec<String>,
    labels: Vec<(Vec2, String)>,
    names_fit: bool,
    moves: BTreeSet<Move>,
    /// The names and colours of the other things that the legend must explain.
    keys: BTreeSet<(&'static str, &'static str)>,
}

pub(super) fn render(dump: &Dump<'_>) -> String {
    let (graph, hull) = (dump.graph, dump.pictured_hull());
    let floor = dump.floor(hull);
    let mut canvas = Canvas::new(graph, dump.route, &floor);
    canvas.level(&plan::patches(dump, canvas.view));
    canvas.floor(&floor);
    graph.draw(hull, &mut canvas);
    if let Some(route) = dump.route {
        canvas.route(route);
    }
    canvas.place_labels();
    let legend_height = canvas.legend(graph.hull_name(hull), dump.route);
    let (width, height) = (canvas.size.x, canvas.size.y + legend_height);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {width} {height}\" width=\"{width}\" height=\"{height}\">\n\
         <style>{STYLE}</style>\n<rect width=\"100%\" height=\"100%\" fill=\"#20262e\"/>\n{}\n{}\n</svg>\n",
        canvas.under.join("\n"),
        canvas.over.join("\n"),
    )
}

fn path(points: impl IntoIterator<Item = Vec2>) -> String {
    let points: Vec<String> = points.into_iter().map(|at| format!("{:.1} {:.1}", at.x, at.y)).collect();
    format!("M{}", points.join("L"))
}

fn arrowhead(from: Vec2, to: Vec2, size: f32, paint: &str) -> String {
    let (along, at) = ((to - from).normalize_or_zero() * size, from.lerp(to, 0.6));
    let outline = path([at + along, at - along + along.perp() * 0.7, at - along - along.perp() * 0.7]);
    format!(r#"<path d="{outline}Z" {paint}/>"#)
}

impl<'a> Canvas<'a> {
    fn new(graph: &'a Graph, route: Option<&Route>, floor: &Floor<'_>) -> Canvas<'a> {
        let waypoints = route.iter().flat_map(|route| &route.legs).flat_map(|leg| [leg.from, leg.to]);
        let points = graph.nodes().iter().map(|node| node.at).chain(waypoints).map(|at| graph.to_z_up(at));
        let shown = Some(Bounds::of(points.chain(floor.points()))).filter(|shown| shown.min.is_finite());
        let shown = shown.unwrap_or(Bounds::of([Vec3::ZERO]));
        let margin = (shown.size().max_element() / 20.0).max(128.0 * graph.units().inch() as f32);
        let extent = shown.size().truncate() + 2.0 * margin;
        // A large graph gets a larger page, so that its nodes stay apart.
        let longest = (60.0 * (graph.nodes().len() as f32).sqrt()).clamp(MIN_WIDTH, 8000.0);
        let scale = longest / extent.max_element();
        let size = (extent * scale).max(Vec2::new(MIN_WIDTH, 0.0)).round();
        let half = (size / scale / 2.0).extend(shown.size().z / 2.0);
        let view = Bounds { min: shown.centre() - half, max: shown.centre() + half };
        let names_fit = graph.nodes().iter().filter(|node| node.name.is_some()).count() <= MAX_LABELS;
        let (under, over, labels, moves, keys) = Default::default();
        Canvas { graph, view, scale, size, names_fit, under, over, labels, moves, keys }
    }

    fn on_page(&self, at: Vec2) -> Vec2 {
        Vec2::new(at.x - self.view.min.x, self.view.max.y - at.y) * self.scale
    }

    fn project(&self, at: [f32; 3]) -> Vec2 {
        self.on_page(self.graph.to_z_up(at).truncate())
    }

    fn level(&mut self, patches: &[Patch]) {
        let floors = patches.iter().filter(|patch| matches!(patch.surface, Surface::Floor { .. }));
        let (low, high) = floors.fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), patch| {
            (low.min(patch.height), high.max(patch.height))
        });
        let mut named = BTreeSet::new();
        for Patch { surface, outline, height, .. } in patches {
            let outline: Vec<Vec2> = outline.iter().map(|&at| self.on_page(at)).collect();
            let paint = match *surface {
                Surface::Wall => r#"class="wall""#.to_owned(),
                Surface::Floor { light, is_mesh } => {
                    // Higher floors are paler.
                    let rise = if high > low { (height - low) / (high - low) } else { 0.7 };
                    let colour = Vec3::new(150.0, 161.0, 176.0).lerp(Vec3::new(253.0, 251.0, 245.0), rise.sqrt())
                        * (0.7 + 0.365 * light);
                    let [r, g, b] = colour.to_array().map(|channel| channel as u8);
                    let fill = format!("#{r:02x}{g:02x}{b:02x}");
                    let stroke = if is_mesh || outline.len() == 3 { &fill } else { "#98a2ae" };
                    format!(r#"fill="{fill}" stroke="{stroke}" stroke-width=".9""#)
                }
                Surface::Volume(volume) => {
                    let colour = palette::of_volume(volume);
                    let opacity = if volume == Volume::Platform { 0.7 } else { 0.35 };
                    self.keys.insert((volume.name(), colour));
                    format!(r#"class="volume" fill="{colour}" fill-opacity="{opacity}" stroke="{colour}""#)
                }
                Surface::Gate(id) => {
                    let gate = &self.graph.gates()[id.index()];
                    if self.graph.gates().len() <= MAX_LABELS / 4 && named.insert(id) {
                        self.labels.push((outline[0], gate.name.clone()));
                    }
                    let opacity = if gate.open || gate.kind == GateKind::Controller { 0.25 } else { 0.9 };
                    format!(r#"fill="{0}" fill-opacity="{opacity}" stroke="{0}""#, palette::GATE)
                }
            };
            self.under.push(format!(r#"<path d="{}Z" {paint}/>"#, path(outline)));
        }
    }

    fn floor(&mut self, floor: &Floor<'_>) {
        let kinds = [(true, "covered", palette::NAVMESH, 0.3), (false, "hole", palette::HOLE, 0.7)];
        for (is_covered, name, colour, opacity) in kinds {
            let quads = floor.quads.iter().filter(|quad| quad.1 == is_covered);
            let outlines: String = quads.map(|quad| path(quad.0.map(|at| self.on_page(at.truncate()))) + "Z").collect();
            if !outlines.is_empty() {
                self.keys.insert((name, colour));
                self.under
                    .push(format!(r#"<path class="{name}" d="{outlines}" fill="{colour}" fill-opacity="{opacity}"/>"#));
            }
        }
        for way in &floor.detours {
            self.keys.insert(("missing way", palette::ROUTE));
            let line = path(way.iter().map(|&at| self.project(at)));
            self.over.push(format!(r#"<path class="detour" d="{line}" stroke="{}"/>"#, palette::ROUTE));
        }
    }

    fn route(&mut self, route: &Route) {
        let Some(first) = route.legs.first() else { return };
        let waypoints = [first.from].into_iter().chain(route.legs.iter().map(|leg| leg.to));
        let points: Vec<Vec2> = waypoints.map(|at| self.project(at)).collect();
        let line = path(points.iter().copied());
        for (colour, width) in [("#20262e", 8), (palette::ROUTE, 5)] {
            let paint = format!(r#"fill="none" stroke="{colour}" stroke-width="{width}""#);
            self.under.push(format!(r#"<path class="route" d="{line}" {paint}/>"#));
        }
        for (leg, ends) in route.legs.iter().zip(points.windows(2)).filter(|(leg, _)| leg.by != Move::Walk) {
            let (line, colour) = (path(ends.iter().copied()), palette::of_move(leg.by));
            self.under.push(format!(r#"<path d="{line}" stroke="{colour}" stroke-width="5"/>"#));
        }
        let paint = format!(r##"fill="{}" stroke="#20262e" stroke-width="1.5""##, palette::ROUTE);
        let long = points.windows(2).filter(|leg| leg[0].distance(leg[1]) > 50.0);
        self.under.extend(long.map(|leg| arrowhead(leg[0], leg[1], 9.0, &paint)));
        for Vec2 { x, y } in [points[0], points[points.len() - 1]] {
            self.under.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="9" {paint}/>"#));
        }
    }
}

impl Draw for Canvas<'_> {
    fn link(&mut self, link: Link<'_>, two_way: bool, points: &[[f32; 3]]) {
        let (from, to) = (self.project(points[0]), self.project(points[points.len() - 1]));
        let (colour, gated) = (palette::of_move(link.by), if link.gates.is_empty() { "" } else { " gated" });
        // Flights and steps off ladders are many and long, and would hide the walks.
        let faint = if matches!(link.by, Move::Fly | Move::Climb) { r#" stroke-opacity=".45""# } else { "" };
        self.moves.insert(link.by);
        // Only a link that was made for an entity bends, seen from above.
        let corners =
            if link.by.is_probed() { vec![from, to] } else { points.iter().map(|&at| self.project(at)).collect() };
        let (by, line) = (link.by, path(corners));
        let title = |entity| format!("><title>{}</title></path>", escape(&self.graph.entity_label(entity)));
        let end = link.entity.map_or_else(|| "/>".to_owned(), title);
        self.under.push(format!(r#"<path class="link {by}{gated}" d="{line}" stroke="{colour}"{faint}{end}"#));
        if !two_way {
            self.under.push(arrowhead(from, to, 4.5, &format!(r#"fill="{colour}""#)));
        }
    }

    fn node(&mut self, id: NodeId, at: [f32; 3], usable: bool) {
        let (node, at) = (&self.graph.nodes[id], self.project(at));
        let paint = if usable {
            format!(r##"fill="{}" stroke="#fff""##, palette::of_node(node))
        } else {
            r#"class="unusable""#.to_owned()
        };
        let (label, radius) = (escape(&self.graph.node_label(id)), if usable { 4.5 } else { 3.0 });
        let Vec2 { x, y } = at;
        self.over
            .push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" {paint}><title>{label}</title></circle>"#));
        if self.names_fit && self.graph.node_entity(id).is_none() {
            self.labels.extend(node.name.clone().map(|name| (at, name)));
        }
    }

    fn facing(&mut self, id: NodeId, at: [f32; 3], direction: [f32; 3]) {
        let (at, along) = (self.project(at), self.graph.to_z_up(direction).truncate() * Vec2::new(1.0, -1.0));
        let colour = palette::of_node(&self.graph.nodes[id]);
        let paint = format!(r##"fill="{colour}" stroke="#20262e" stroke-width=".5""##);
        self.over.push(arrowhead(at + along * 5.0, at + along * 13.0, 3.5, &paint));
    }
}
