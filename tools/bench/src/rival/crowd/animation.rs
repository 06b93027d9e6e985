//! Runs two groups through one doorway, and draws the run as an animated SVG for the manual.

use std::path::Path;

use glam::{Vec2, vec2};

use super::followers::{Followers, TICKS_A_SECOND, seconds};
use super::scenes::{Plan, WALL, passages};
use super::score::{Cylinder, Score};
use crate::rival::Fallible;
use crate::rival::level::graph_of_text;
use crate::rival::mesh::Point;

const FOLLOWERS: usize = 24;
const ABREAST: usize = 4;
const DOOR: f32 = 48.0;
const LIMIT_SECONDS: usize = 60;
/// The browser draws straight lines between samples that are this many frames apart.
const FRAMES_A_SAMPLE: usize = 3;
/// Blue and orange differ in every common kind of colour blindness. The orange is also much lighter.
const COLOURS: [&str; 2] = ["#0072b2", "#f0a830"];
/// The floor that is shown beyond the outermost followers.
const BORDER: f32 = 40.0;

pub fn write(path: &Path) -> Fallible<()> {
    let (plan, trips) = passages(FOLLOWERS, ABREAST, vec2(WALL, DOOR));
    let graph = graph_of_text(&plan.to_map())?;
    let (mut followers, mut score) = (Followers::new(&graph, &trips)?, Score::new(&graph, &trips));
    let mut frames = vec![Vec::from_iter(trips.iter().map(|&[from, _]| from))];
    // The last second shows them at rest.
    while score.frames_until(100).is_none_or(|last| frames.len() <= last + TICKS_A_SECOND) {
        for frame in followers.step(FRAMES_A_SAMPLE)? {
            score.add(&frame);
            frames.push(frame.positions);
        }
        if !score.overlapped.is_empty() || frames.len() > LIMIT_SECONDS * TICKS_A_SECOND {
            let (pairs, late, time) = (score.overlapped.len(), score.late().count(), seconds(frames.len()));
            return Err(format!("after {time:.0} s, {pairs} pairs have overlapped and {late} have not arrived").into());
        }
    }
    Ok(std::fs::write(path, draw(&plan, &frames, Cylinder::of(&graph).width))?)
}

/// It has a background of its own, so that it looks the same on light and dark pages.
fn draw(plan: &Plan, frames: &[Vec<Point>], width: f32) -> String {
    let extent = frames.iter().flatten().fold(Vec2::ZERO, |most, &[x, y, _]| most.max(vec2(x, y).abs()));
    let (half, duration) = ((extent + BORDER).ceil(), seconds(frames.len() - 1));
    let rectangle = |[min, max]: [Vec2; 2], fill: &str| {
        let (Vec2 { x, y }, size) = (vec2(min.x, -max.y), max - min);
        format!("<rect x=\"{x}\" y=\"{y}\" width=\"{}\" height=\"{}\" fill=\"{fill}\"/>\n", size.x, size.y)
    };
    let walls = plan.walls.iter().map(|wall| rectangle(wall.map(|at| at.clamp(-half, half)), "#39424e"));
    let followers = (0..FOLLOWERS).map(|index| {
        let samples = frames.iter().step_by(FRAMES_A_SAMPLE).map(|frame| frame[index]);
        let samples = Vec::from_iter(samples.map(|[x, y, _]| format!("{},{}", x.round(), -y.round() + 0.0)));
        // A viewer that cannot animate shows the start.
        format!(
            "<circle r=\"{}\" fill=\"{}\" stroke=\"#20262e\" transform=\"translate({})\"><animateTransform \
             attributeName=\"transform\" type=\"translate\" dur=\"{duration:.1}s\" repeatCount=\"indefinite\" \
             values=\"{}\"/></circle>\n",
            (width - 1.0).round() / 2.0,
            COLOURS[index % 2],
            samples[0],
            samples.join(";"),
        )
    });
    let (Vec2 { x, y }, Vec2 { x: across, y: down }) = (-half, 2.0 * half);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"{x} {y} {across} {down}\" width=\"{across}\" \
         height=\"{down}\" role=\"img\">\n\
         <title>Two groups of {} followers pass through one doorway</title>\n{}{}</svg>\n",
        FOLLOWERS / 2,
        rectangle([-half, half], "#e9ebee"),
        String::from_iter(walls.chain(followers)),
    )
}
