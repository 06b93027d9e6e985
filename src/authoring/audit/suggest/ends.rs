//! Chooses the nodes at the ends of crossings. It uses the nodes that are there already where they link.

use glam::Vec2;

use super::Role;
use super::draft::{SAME_PLACE, Site, rounded};
use super::network::Network;
use super::planner::Planner;
use crate::authoring::navmesh::Crossing;
use crate::base::geometry::Move;
use crate::runtime::probe::{Pose, Stance};

#[derive(Clone, Copy)]
pub(super) enum Point {
    Node(usize, Pose),
    New(Site),
}

impl Point {
    fn pose(self) -> Pose {
        match self {
            Point::Node(_, pose) | Point::New(Site { pose, .. }) => pose,
        }
    }
}

pub(super) struct EndFinder<'a> {
    pub planners: &'a [Planner<'a>],
    pub network: &'a Network<'a>,
}

impl EndFinder<'_> {
    /// The take-off and the landing for each crossing of a chain between two nodes. Fails with the index of a crossing
    /// for which no nodes would be linked by a move that passes `filter`.
    pub fn along(
        &self,
        nodes: [usize; 2],
        chain: &[&Crossing],
        filter: impl Fn(Move) -> bool,
    ) -> Result<Vec<[Point; 2]>, usize> {
        let [mut arrival, last] = nodes.map(|node| self.network.poses[node].map(|pose| Point::Node(node, pose)));
        let step = |(index, crossing): (usize, &&Crossing)| {
            let (role, last) = (role_of(crossing), last.filter(|_| index + 1 == chain.len()));
            let [starts, ends] = [(arrival, crossing.from), (last, crossing.to)].map(|(known, end)| {
                let own = self.points_at(end.pose, role).into_iter().map(|point| (point, true));
                Vec::from_iter(known.map(|point| (point, false)).into_iter().chain(own))
            });
            let mut pairs = Vec::from_iter(starts.iter().flat_map(|&from| ends.iter().map(move |&to| [from, to])));
            let is_new = |&&(point, is_own): &&(Point, bool)| is_own && matches!(point, Point::New(_));
            pairs.sort_by_key(|pair| pair.iter().filter(is_new).count());
            let is_linked = |[from, to]: &[Point; 2]| {
                self.network.mover.link(from.pose(), to.pose()).is_some_and(|(by, _)| filter(by))
            };
            let pair = pairs.into_iter().map(|pair| pair.map(|(point, _)| point)).find(is_linked).ok_or(index)?;
            arrival = Some(pair[1]);
            Ok(pair)
        };
        chain.iter().enumerate().map(step).collect()
    }

    pub fn at_goal(&self, pose: Pose) -> Option<Point> {
        self.points_at(pose, Role::Goal).pop()
    }

    /// A node that is so near to the pose that no other may go there.
    pub fn node_at(&self, pose: Pose) -> Option<usize> {
        let mut near = self.network.near(pose.at, SAME_PLACE * self.network.mover.width());
        near.find(|(_, other)| other.move_to(*other) == pose.move_to(pose)).map(|(node, _)| node)
    }

    /// The node at a pose, or else the sites for one: the tidy one first, and then the exact one.
    fn points_at(&self, pose: Pose, role: Role) -> Vec<Point> {
        if let Some(node) = self.node_at(pose) {
            return Vec::from_iter(self.network.poses[node].map(|pose| Point::Node(node, pose)));
        }
        let drafts = self.planners.iter().map(|planner| &planner.draft).filter(|draft| draft.mover.suits(pose));
        let sites = drafts.flat_map(|draft| [role, Role::Passage].map(|role| draft.site(pose.at, role))).flatten();
        sites.chain(self.on_ladder(pose)).map(|site| Point::New(Site { role, ..site })).collect()
    }

    /// The climb node at which the hull would hang in this pose.
    fn on_ladder(&self, wanted: Pose) -> Option<Site> {
        let (Stance::Hanging { facing }, mover) = (wanted.stance, self.network.mover) else { return None };
        let (hull, inch) = (mover.graph.level.hull(mover.hull), mover.graph.units().inch());
        let to_the_face = f64::from(hull.width / 2.0) * hull.shape.reach(facing.as_dvec2()) + inch;
        let at = rounded(wanted.at + (facing * to_the_face as f32).extend(0.0), mover.width(), true);
        let pose = mover.probe(|prober| prober.hang(at, yaw_of(facing))).ok()?;
        (!mover.is_excluded(at)).then_some(Site { at, pose, role: Role::Ladder })
    }
}

/// In degrees, to a tenth.
pub(super) fn yaw_of(facing: Vec2) -> f32 {
    (libm::atan2f(facing.y, facing.x).to_degrees() * 10.0).round().rem_euclid(3600.0).abs() / 10.0
}

fn role_of(crossing: &Crossing) -> Role {
    match crossing.by {
        Move::Drop => Role::Drop,
        Move::Jump => Role::Jump,
        Move::Climb => Role::Ladder,
        Move::Swim => Role::Shore,
        _ => Role::Passage,
    }
}
