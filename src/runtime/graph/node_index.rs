//! Finds the nodes near a point. It ignores height, since a node's height differs from hull to hull.
//!
//! They are sorted into bands from south to north, and within each from west to east. Nearly every look-up is for
//! about a link's range, and for that this is several times as fast as an R-tree, whatever the spread of the nodes.

use glam::Vec2;

use super::NodeId;

#[derive(Clone)]
pub(super) struct NodeIndex {
    band_width: f32,
    /// Each band that holds a node, and where its nodes end.
    bands: Vec<(i32, usize)>,
    nodes: Vec<(Vec2, NodeId)>,
}

impl NodeIndex {
    pub fn new(mut nodes: Vec<(Vec2, NodeId)>, band_width: f32) -> NodeIndex {
        let band = |at: Vec2| (at.y / band_width) as i32;
        nodes.sort_unstable_by(|a, b| band(a.0).cmp(&band(b.0)).then(a.0.x.total_cmp(&b.0.x)).then(a.1.cmp(&b.1)));
        let bands = nodes.chunk_by(|a, b| band(a.0) == band(b.0)).scan(0, |end, own| {
            *end += own.len();
            Some((band(own[0].0), *end))
        });
        NodeIndex { band_width, bands: bands.collect(), nodes }
    }

    #[inline]
    pub fn within(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = NodeId> {
        let near = self.runs_near(centre, radius).flatten();
        near.filter(move |(at, _)| at.distance_squared(centre) <= radius * radius).map(|&(_, node)| node)
    }

    /// Runs of nodes that hold all those within a radius, and some others.
    #[inline]
    pub fn runs_near(&self, centre: Vec2, radius: f32) -> impl Iterator<Item = &[(Vec2, NodeId)]> {
        let [south, north] = [centre.y - radius, centre.y + radius].map(|y| (y / self.band_width) as i32);
        let first = self.bands.partition_point(|&(band, _)| band < south);
        let bands = (first..self.bands.len()).take_while(move |&index| self.bands[index].0 <= north);
        bands.map(move |index| {
            let own = &self.nodes[index.checked_sub(1).map_or(0, |before| self.bands[before].1)..self.bands[index].1];
            let west = own.partition_point(|(at, _)| at.x < centre.x - radius);
            &own[west..own.partition_point(|(at, _)| at.x <= centre.x + radius).max(west)]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_scan_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut place = || Vec2::new(random.i8(..).into(), random.i8(..).into());
        let nodes = Vec::from_iter((0..500).map(|node| (place(), NodeId(node))));
        let index = NodeIndex::new(nodes.clone(), 20.0);
        for radius in [0.0, 5.0, 20.0, 70.0, f32::INFINITY].repeat(40) {
            let centre = place();
            let mut found = Vec::from_iter(index.within(centre, radius));
            found.sort();
            assert!(nodes.iter().filter(|(at, _)| at.distance(centre) <= radius).map(|(_, node)| node).eq(&found));
        }
    }
}
