//! Each hull's survey of the floor, and when its word may be taken for a probe's.

use glam::Vec3;

use super::{Graph, HullId};
use crate::base::collision::{Region, SolidSet};
use crate::base::geometry::Bounds;
use crate::runtime::probe::{Pose, Scratch, Stance, Survey, WalkResult};

impl Graph {
    /// Surveys the floor within link range of the hull's nodes now, rather than as routes first cross it, and gives
    /// the bytes that the survey holds. No answer depends on it. Any thread may call it.
    pub fn survey_floor(&self, hull: HullId) -> usize {
        let Some(survey) = self.survey(hull) else { return 0 };
        let around = |pose: &Option<Pose>| {
            if let Some(Pose { at, stance: Stance::Standing }) = pose {
                survey.prepare(self.level_of(hull), at.truncate().as_dvec2(), self.settings().link_range.into());
            }
        };
        crate::base::threads::map(&self.hull_links(hull).poses, around);
        survey.memory()
    }

    /// Whether routes use the survey, as they do at first. Without it they are the same, slower, and take less memory.
    pub fn set_surveying(&mut self, is_on: bool) {
        self.surveys = self.hull_ids().filter(|_| is_on).map(|_| Default::default()).collect();
    }

    #[inline]
    fn survey(&self, hull: HullId) -> Option<&Survey> {
        let begin = || {
            let nodes = Bounds::of(self.node_ids().map(|node| self.placed_at(node)));
            Survey::new(self.params(hull), nodes.grown(self.settings().link_range))
        };
        self.surveys.get(hull.index())?.get_or_init(begin).as_ref()
    }

    /// The width of a block of the hull's survey, if it has one.
    pub(crate) fn survey_grain(&self, hull: HullId) -> Option<f32> {
        self.survey(hull).map(Survey::grain)
    }

    /// Where the hull settles from a point, if the survey can tell.
    #[inline]
    pub(crate) fn cached_rest(&self, hull: HullId, at: Vec3) -> Option<Pose> {
        let pose = Pose::standing(self.survey(hull)?.settle(self.level_of(hull), at)?);
        (!self.is_near(&self.decks, hull, pose, pose) && !self.may_be_too_deep(hull, pose, pose)).then_some(pose)
    }

    /// What a walk comes to, if the survey can tell.
    #[inline]
    pub(crate) fn cached_walk(&self, hull: HullId, from: Pose, to: Pose, scratch: &mut Scratch) -> Option<WalkResult> {
        self.if_static_only(hull, from, to, || {
            self.survey(hull)?.judge(&mut self.prober(hull, scratch), from.at, to.at)
        })
    }

    /// A forecast on the level alone, unless more than the level bears on the walk. So one that passes meets no gate.
    #[inline]
    pub(crate) fn if_static_only(
        &self,
        hull: HullId,
        from: Pose,
        to: Pose,
        judge: impl FnOnce() -> Option<WalkResult>,
    ) -> Option<WalkResult> {
        if (from.stance, to.stance) != (Stance::Standing, Stance::Standing) || self.is_near(&self.decks, hull, from, to)
        {
            return None;
        }
        let is_open = || !self.is_near(&self.gate_solids, hull, from, to) && !self.may_be_too_deep(hull, from, to);
        judge().filter(|&result| result != WalkResult::Passes || is_open())
    }

    #[inline]
    fn is_near(&self, solids: &SolidSet, hull: HullId, from: Pose, to: Pose) -> bool {
        let half = || self.params(hull).sliding_body().half as f32 * 1.01;
        solids.len() > 0 && solids.may_touch(&Region::in_plan(from.at, to.at, half()))
    }

    #[inline]
    fn may_be_too_deep(&self, hull: HullId, from: Pose, to: Pose) -> bool {
        self.hulls()[hull.index()].wade.is_some() && self.is_near(&self.water, hull, from, to)
    }
}
