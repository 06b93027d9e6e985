//! Interprets the entities of Quake-family and Source maps. `level`, `outputs`, `source*` and `tables` are mainly for Source.

pub(crate) mod actors;
pub(crate) mod displacement;
pub(crate) mod entity;
pub(crate) mod keyvalues;
pub(crate) mod level;
pub(crate) mod movers;
pub(crate) mod nodes;
pub(crate) mod outputs;
pub(crate) mod source;
pub(crate) mod source_actors;
pub(crate) mod starts;
pub(crate) mod tables;
