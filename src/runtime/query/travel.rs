//! The requests about travel between levels.

use serde::{Deserialize, Serialize};

use super::answer::LegAnswer;
use super::request::JsonPlace;
use super::{Fault, OK, Session, to_json};
use crate::runtime::route::{Journey, JourneyRequest, Section, Traveller};
use crate::runtime::world::{Crossing, CrossingKind, Whereabouts};

pub(super) const OPS: [&str; 4] = ["add_portal", "add_flight", "remove_crossing", "journey"];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Travel {
    AddPortal(CrossingFields),
    AddFlight(CrossingFields),
    RemoveCrossing {
        name: String,
    },
    Journey {
        from: JsonPlace,
        to: JsonPlace,
        to_level: Option<String>,
        purse: Option<u64>,
        #[serde(default)]
        fare_cost: f32,
        #[serde(default)]
        taut: bool,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CrossingFields {
    name: String,
    from: String,
    to: String,
    to_level: Option<String>,
    #[serde(default)]
    one_way: bool,
    #[serde(default)]
    cost: f32,
    #[serde(default)]
    fare: u32,
    #[serde(default)]
    allow: Vec<String>,
}

#[derive(Serialize)]
struct JourneyAnswer<'a> {
    status: &'static str,
    cost: Option<f32>,
    fare: Option<u64>,
    sections: Vec<SectionAnswer<'a>>,
}

#[derive(Serialize)]
struct SectionAnswer<'a> {
    level: &'a str,
    length: f32,
    cost: f32,
    legs: Vec<LegAnswer<'a>>,
    then: Option<CrossingAnswer<'a>>,
}

#[derive(Serialize)]
struct CrossingAnswer<'a> {
    name: &'a str,
    kind: CrossingKind,
    fare: u32,
}

impl Session {
    pub(super) fn travel(&mut self, travel: Travel, level: &str, traveller: Traveller) -> Result<String, Fault> {
        match travel {
            Travel::AddPortal(fields) => self.add_crossing(CrossingKind::Portal, level, fields)?,
            Travel::AddFlight(fields) => self.add_crossing(CrossingKind::Flight, level, fields)?,
            Travel::RemoveCrossing { name } => drop(self.atlas.remove_crossing(&name)?),
            Travel::Journey { from, to, to_level, purse, fare_cost, taut } => {
                let ends =
                    JourneyRequest::new((level, from.place()), (to_level.as_deref().unwrap_or(level), to.place()));
                let journey =
                    self.router.journey(&self.atlas, &JourneyRequest { traveller, purse, fare_cost, taut, ..ends })?;
                let sections =
                    journey.iter().flat_map(|journey| &journey.sections).map(|section| self.section(section));
                return Ok(to_json(&JourneyAnswer {
                    status: if journey.is_some() { "arrived" } else { "unreachable" },
                    cost: journey.as_ref().map(|Journey { cost, .. }| *cost),
                    fare: journey.as_ref().map(|Journey { fare, .. }| *fare),
                    sections: sections.collect::<Result<_, _>>()?,
                }));
            }
        }
        Ok(OK.to_owned())
    }

    fn add_crossing(&mut self, kind: CrossingKind, level: &str, fields: CrossingFields) -> Result<(), Fault> {
        let CrossingFields { name, from, to, to_level, one_way, cost, fare, allow } = fields;
        let (from, to) = (Whereabouts::new(level, from), Whereabouts::new(to_level.as_deref().unwrap_or(level), to));
        Ok(self.atlas.set_crossing(&name, Crossing { kind, from, to, one_way, cost, fare, allow })?)
    }

    fn section<'a>(&'a self, Section { level, route, then }: &'a Section) -> Result<SectionAnswer<'a>, Fault> {
        let graph = self.atlas.level(level)?.graph();
        let crossing = self.atlas.crossings().find(|(name, _)| Some(*name) == then.as_deref());
        Ok(SectionAnswer {
            level,
            length: route.length,
            cost: route.cost,
            legs: route.legs.iter().map(|leg| LegAnswer::new(graph, leg)).collect(),
            then: crossing.map(|(name, &Crossing { kind, fare, .. })| CrossingAnswer { name, kind, fare }),
        })
    }
}
