//! Each hull's survey of the floor, and when its word may be taken for a probe's.

use super::{Graph, HullId};
use crate::collision::{Region, SolidSet};
use crate::geometry::Bounds;
use crate::probe::{Scratch, Spot, Stance, Survey, Verdict};

impl Graph {
    /// Surveys the floor within link range of the hull's nodes now, rather than as routes first cross it, and gives
    /// the bytes that the survey holds. No answer depends on it. Any thread may call it.
    pub fn survey_floor(&self, hull: HullId) -> usize {
        let Some(survey) = self.survey(hull) else { return 0 };
        let around = |spot: &Option<Spot>| {
            if let Some(Spot { at, stance: Stance::Standing }) = spot {
                survey.prepare(&self.level, at.truncate().as_dvec2(), self.settings().link_range.into());
            }
        };
        crate::threads::map(&self.layer(hull).spots, around);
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
            Survey::new(self.gait(hull), nodes.grown(self.settings().link_range))
        };
        self.surveys.get(hull.index())?.get_or_init(begin).as_ref()
    }

    /// What a walk comes to, if the survey can tell. One that passes meets no gate and needs no platform.
    #[inline]
    pub(crate) fn foresee_walk(&self, hull: HullId, from: Spot, to: Spot, scratch: &mut Scratch) -> Option<Verdict> {
        let width = self.hulls()[hull.index()].width;
        let is_near = |set: &SolidSet| set.len() > 0 && set.may_touch(&Region::in_plan(from.at, to.at, width * 0.6));
        if (from.stance, to.stance) != (Stance::Standing, Stance::Standing) || is_near(&self.decks) {
            return None;
        }
        let may_be_stopped =
            || is_near(&self.gate_solids) || self.hulls()[hull.index()].wade.is_some() && is_near(&self.water);
        self.survey(hull)?
            .judge(&mut self.prober(hull, scratch), from.at, to.at)
            .filter(|&verdict| verdict != Verdict::Passes || !may_be_stopped())
    }
}
