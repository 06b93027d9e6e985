//! Finds the items, keys and exits that a hull cannot reach from the starts, and the starts that are cut off.

use std::collections::BTreeMap;

use glam::Vec3;
use petgraph::unionfind::UnionFind;

use super::advice::describe_missing;
use super::explorer::Explorer;
use super::locks::Progress;
use super::order::{Closure, Goal, State};
use crate::base::geometry::{Bounds, Move, distance_to_segment};
use crate::runtime::graph::{Endpoint, NodeId, Refusal, parabola};
use crate::runtime::level::{EntityId, EntityKind, GateId, HullId};
use crate::runtime::route::budget::Halt;
use crate::runtime::route::joins::Side;
use crate::runtime::route::spots::{PICKUP_REACH, Spot};
use crate::runtime::route::{Router, Traveller, place};
use crate::runtime::world::World;

/// Why some entities are cut off.
pub(crate) enum Cause {
    /// The hull cannot be at a start.
    BadStart(Refusal),
    /// A start leads only to these places, which are itself or some nodes.
    Stranded(Vec<Endpoint>),
    /// The hull cannot touch the entity from anywhere.
    NoSpot,
    /// No node leads to this spot beside the entity.
    NoJoin(Endpoint),
    /// No link leads to these nodes, which lead to the entities.
    NoLink(Vec<Endpoint>),
    /// A gate cannot be opened. The clause says why.
    Locked(String),
    /// Each gate on the way can be opened, but not all on one trip.
    NoOrder,
}

pub(crate) struct CutOff {
    /// In file order.
    pub entities: Vec<EntityId>,
    pub cause: Cause,
}

#[derive(Default)]
pub(crate) struct Survey {
    pub cut_off: Vec<CutOff>,
    /// The nodes that can be reached from the starts that are not cut off.
    pub reached: Vec<NodeId>,
}

/// A gate that the hull has no button or key for counts as passable, since a script may open it. A search that reaches
/// its limit reports nothing.
pub(crate) fn survey(world: &World, hull: HullId) -> Survey {
    let mut router = Router::new();
    let mut explorer = Explorer::new(&mut router, world, &Traveller::new(hull)).expect("the hull is the graph's own");
    explorer.survey().unwrap_or_default()
}

/// What the entities that share a warning have in common.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Gate(GateId),
    Piece(usize),
    Alone(EntityId),
}

impl Explorer<'_> {
    fn entities_of(&self, kinds: &[EntityKind]) -> Vec<EntityId> {
        let all = self.graph.level.header.entities.iter();
        let wanted = all.filter(|(_, entity)| kinds.contains(&entity.kind) && entity.is_for(self.traveller.hull));
        wanted.map(|(id, _)| id).collect()
    }

    fn survey(&mut self) -> Result<Survey, Halt> {
        let (graph, mut survey) = (self.graph, Survey::default());
        let (mut progress, has_opener) = (self.locks.initial.clone(), self.locks.opened_by(&self.locks.openers));
        for (state, has_opener) in progress.gates.iter_mut().zip(has_opener) {
            state.obstructs = false;
            state.admits |= !has_opener;
            state.is_clear |= !has_opener;
        }
        let mut starts = Vec::new();
        for id in self.entities_of(&[EntityKind::Start]) {
            let at = graph.to_z_up(graph.level.entity(id).centre());
            let placed = place::pose_near(&mut self.tester(&progress), at);
            match placed {
                Ok(pose) => starts.push((id, Endpoint { node: None, pose })),
                Err(failure) => {
                    survey.cut_off.push(CutOff { entities: vec![id], cause: Cause::BadStart(graph.refusal(failure)) });
                }
            }
        }
        let places = Vec::from_iter(starts.iter().map(|&(_, place)| place));
        let Some(&first) = places.first() else { return Ok(survey) };
        let first = self.state_at(progress.clone(), first)?;
        let closure = self.closure(&first, &places[1..])?;
        self.find_stranded(&closure.widest, &starts, &mut survey)?;
        if survey.reached.is_empty() {
            return Ok(survey);
        }

        // The first spot of an entity is usually enough, and the others take many more probes.
        let mut missed = self.entities_of(&[EntityKind::Item, EntityKind::Key, EntityKind::Exit]);
        for all_spots in [false, true] {
            let goal = |&id: &EntityId| Goal {
                spots: self.spots(&progress, first.reach.layout, id, all_spots),
                is_met: false,
            };
            let mut goals = Vec::from_iter(missed.iter().map(goal));
            self.meet(&progress, &places, &closure, &mut goals);
            missed = missed.into_iter().zip(goals).filter(|(_, goal)| !goal.is_met).map(|(id, _)| id).collect();
        }
        self.drop_those_on_links(&closure, &mut missed);
        survey.cut_off.extend(self.group(&first, &closure, &missed));
        Ok(survey)
    }

    /// Marks the goals that some start leads to.
    fn meet(&mut self, progress: &Progress, starts: &[Endpoint], closure: &Closure, goals: &mut [Goal]) {
        self.renew_budget();
        let beyond = Vec::from_iter(goals.iter().map(|goal| !closure.includes(self, &goal.spots)));
        goals.iter_mut().zip(&beyond).for_each(|(goal, &is_beyond)| goal.is_met = is_beyond);
        let mut homes = Vec::new();
        let finished = starts.iter().try_for_each(|&start| {
            let state = self.state_at(progress.clone(), start)?;
            let home = self.home(progress, &state.reach);
            // Starts in one region have the same errands, and differ only in their direct moves.
            if home.is_some() && homes.contains(&home) {
                self.mark_met(&state, goals);
                return Ok(());
            }
            homes.push(home);
            self.find_order(&state, goals, &[]).map(drop)
        });
        for (goal, is_beyond) in goals.iter_mut().zip(beyond) {
            goal.is_met = !is_beyond && (goal.is_met || finished.is_err());
        }
    }

    /// The main start is the one that leads to the most nodes. Another start is cut off unless it leads to the main
    /// start, to the largest region on the way from it, or onwards to an exit.
    fn find_stranded(
        &mut self,
        progress: &Progress,
        starts: &[(EntityId, Endpoint)],
        survey: &mut Survey,
    ) -> Result<(), Halt> {
        let mut reaches = Vec::new();
        for &(_, place) in starts {
            self.renew_budget();
            let reach = self.flood(progress, place)?;
            let regions = Vec::from_iter((0..reach.regions.len()).filter(|&region| reach.regions[region]));
            let size: usize = regions.iter().map(|&region| self.regions(reach.layout).nodes(region).len()).sum();
            reaches.push((reach, size));
        }
        let Some((main, _)) = reaches.iter().rev().max_by_key(|(_, size)| size) else { return Ok(()) };
        let (layout, all) = (main.layout, 0..main.regions.len());
        // Of two regions with as many of the mapper's nodes, the one further on is taken. It has the lower index.
        let own_nodes = |region| {
            self.regions(layout).nodes(region).iter().filter(|&&node| self.graph.node_entity(node).is_none()).count()
        };
        let hub = all.clone().rev().filter(|&region| main.regions[region]).max_by_key(|&region| own_nodes(region));
        let mut exits = Vec::new();
        for id in self.entities_of(&[EntityKind::Exit]) {
            exits.extend_from_slice(&self.spots(progress, layout, id, true));
        }
        let (mut is_reached, mut stranded) = (vec![false; all.len()], BTreeMap::<Group, CutOff>::new());
        for (&(id, place), (reach, _)) in starts.iter().zip(&reaches) {
            let first = reach.regions.iter().position(|&is_reached| is_reached);
            if first.is_some()
                && (hub.is_some_and(|hub| reach.regions[hub])
                    || self.arrives(progress, reach, &Spot::free(main.from))
                    || main.covers(reach) && exits.iter().any(|exit| self.arrives(progress, reach, exit)))
            {
                is_reached.iter_mut().zip(&reach.regions).for_each(|(any, own)| *any |= own);
                continue;
            }
            let group = stranded.entry(first.map_or(Group::Alone(id), Group::Piece)).or_insert_with(|| {
                let ends = self.ends_in(layout, all.clone().filter(|&region| reach.regions[region]));
                CutOff {
                    entities: Vec::new(),
                    cause: Cause::Stranded(if ends.is_empty() { vec![place] } else { ends }),
                }
            });
            group.entities.push(id);
        }
        survey.cut_off.extend(stranded.into_values());
        let reached = self.ends_in(layout, all.filter(|&region| is_reached[region]));
        survey.reached = reached.into_iter().filter_map(|end| end.node).collect();
        Ok(())
    }

    fn ends_in(&self, layout: usize, regions: impl Iterator<Item = usize>) -> Vec<Endpoint> {
        let nodes = regions.flat_map(|region| self.regions(layout).nodes(region));
        nodes.filter_map(|&node| self.graph.endpoint(node, self.traveller.hull)).collect()
    }

    /// Removes the entities that the hull touches in the middle of a link, as on a pad's arc or at a teleporter.
    fn drop_those_on_links(&self, closure: &Closure, missed: &mut Vec<EntityId>) {
        let (graph, id, regions) = (self.graph, self.traveller.hull, self.regions(closure.reach.layout));
        let (hull, links, margin) =
            (graph.level.hull(id), graph.hull_links(id), graph.units().inch() as f32 * PICKUP_REACH);
        let admits = |gate: &GateId| closure.widest.gates[gate.index()].admits;
        let bounds_of =
            |id| Bounds::of([graph.level.entity(id).min, graph.level.entity(id).max].map(|at| graph.to_z_up(at)));
        // The positions of the feet at which the hull touches each entity.
        let mut touching = Vec::from_iter(missed.iter().map(|&id| {
            let Bounds { min, max } = bounds_of(id);
            let body = Vec3::new(hull.width / 2.0, hull.width / 2.0, hull.height);
            (id, Bounds { min: min - body, max: max + body.with_z(0.0) }.grown(if min == max { margin } else { 0.0 }))
        }));
        for (from, edge) in links.edges().take_while(|_| !missed.is_empty()) {
            let attributes = links.attributes(edge);
            let (Some(mut start), Some(end)) = (links.poses[from.index()], links.poses[edge.to.index()]) else {
                continue;
            };
            if !closure.reach.regions[regions.of(from)] || !attributes.gates.iter().all(admits) {
                continue;
            }
            let whole = attributes.parts.is_empty().then_some((edge.by, end, attributes.apex));
            for (by, to, apex) in attributes.parts.iter().map(|part| (part.by, part.to, part.apex)).chain(whole) {
                let from = std::mem::replace(&mut start, to).at;
                if by == Move::Teleport {
                    touching.retain(|&(_, Bounds { min, max })| from != from.clamp(min, max));
                } else if matches!(by, Move::Launch | Move::Jump | Move::Ride | Move::Climb) {
                    // A link takes off from one point of a pad, but a player may do so from any.
                    let pad = attributes.entity.filter(|_| by == Move::Launch).map_or(Bounds::of([from]), bounds_of);
                    let (shift, spread) = ((pad.centre() - from).with_z(0.0), pad.size().with_z(0.0) / 2.0);
                    touching.retain(|&(_, Bounds { min, max })| {
                        let bounds = Bounds { min: min - spread, max: max + spread };
                        !passes_through(bounds, from + shift, to.at + shift, apex, hull.width)
                    });
                }
            }
        }
        *missed = touching.into_iter().map(|(id, _)| id).collect();
    }

    /// Sorts the entities by what cuts them off.
    fn group(&mut self, State { progress, reach }: &State, closure: &Closure, missed: &[EntityId]) -> Vec<CutOff> {
        let (layout, is_reached) = (reach.layout, &closure.reach.regions);
        let shut = |gates: &[GateId]| gates.iter().copied().find(|gate| !closure.widest.gates[gate.index()].admits);
        let regions = self.regions(layout);
        let borders = || (0..regions.count()).flat_map(|from| regions.exits(from).iter().map(move |exit| (from, exit)));
        let mut pieces = UnionFind::new(regions.count());
        for (from, exit) in borders().filter(|(from, exit)| !is_reached[*from] && !is_reached[exit.region]) {
            pieces.union(from, exit.region);
        }
        let doors = borders().filter(|(from, exit)| is_reached[*from] && !is_reached[exit.region]);
        let door_of =
            BTreeMap::from_iter(doors.filter_map(|(_, exit)| Some((pieces.find(exit.region), shut(&exit.gates)?))));

        let mut groups = BTreeMap::<Group, CutOff>::new();
        for &id in missed {
            let (spots, mut entries) = (self.spots(progress, layout, id, true), Vec::new());
            for spot in spots.iter() {
                entries.extend(
                    self.joins(progress, layout, spot.end, Side::Goal).iter().map(|entry| (spot, entry.clone())),
                );
            }
            let mut near = entries.iter().filter(|(_, entry)| is_reached[entry.region]);
            let near_gate = near.find_map(|(spot, entry)| {
                [&entry.gates, &spot.gates, &spot.between].into_iter().find_map(|gates| shut(gates))
            });
            let beyond =
                Vec::from_iter(entries.iter().map(|(_, entry)| entry.region).filter(|&region| !is_reached[region]));
            let far_gate = beyond.iter().find_map(|&region| door_of.get(&pieces.find(region)).copied());
            let is_in_closure = closure.includes(self, &spots);
            let group = match (near_gate.or(far_gate), beyond.first()) {
                _ if is_in_closure => Group::Alone(id),
                (Some(gate), _) => Group::Gate(gate),
                (None, Some(&region)) => Group::Piece(pieces.find(region)),
                (None, None) => Group::Alone(id),
            };
            let cause = |group: &Group| match (group, spots.first()) {
                (Group::Gate(gate), _) => {
                    Cause::Locked(describe_missing(self.graph, *gate, &self.out_of_reach(closure, *gate)))
                }
                (Group::Piece(_), _) => {
                    Cause::NoLink(self.ends_in(layout, self.leading_to(closure, beyond).into_iter()))
                }
                _ if is_in_closure || !entries.is_empty() => Cause::NoOrder,
                (_, Some(spot)) => Cause::NoJoin(spot.end),
                (_, None) => Cause::NoSpot,
            };
            groups
                .entry(group)
                .or_insert_with_key(|group| CutOff { entities: Vec::new(), cause: cause(group) })
                .entities
                .push(id);
        }
        groups.into_values().collect()
    }

    /// Some regions outside the closure, and all others outside it that lead to them.
    fn leading_to(&self, closure: &Closure, mut pending: Vec<usize>) -> Vec<usize> {
        let (mut is_seen, mut found) = (closure.reach.regions.clone(), Vec::new());
        while let Some(region) = pending.pop() {
            if !std::mem::replace(&mut is_seen[region], true) {
                found.push(region);
                pending.extend(self.regions(closure.reach.layout).entries(region).iter().map(|entry| entry.region));
            }
        }
        found
    }
}

/// Whether a straight move or a parabola enters a box. It is tested at points about half of `width` apart.
fn passes_through(bounds: Bounds, from: Vec3, to: Vec3, apex: Option<f32>, width: f32) -> bool {
    if distance_to_segment(bounds.centre().truncate(), from.truncate(), to.truncate())
        > bounds.size().truncate().length() / 2.0
    {
        return false;
    }
    let is_inside = |at: Vec3| at == at.clamp(bounds.min, bounds.max);
    let count = ((from.distance(to) + 4.0 * apex.unwrap_or(0.0)) * 2.0 / width).clamp(1.0, 255.0) as u8;
    match apex {
        Some(apex) => parabola(from, to, apex, count).any(is_inside),
        None => (0..=count).map(|index| from.lerp(to, f32::from(index) / f32::from(count))).any(is_inside),
    }
}
