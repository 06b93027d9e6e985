//! Opening, locking and reading gates.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use nodegraph::{GateId, World};

use crate::arguments::{optional_text, output, required};
use crate::status::{Failure, NgStatus, guard};
use crate::world::NgWorld;

fn gate_in(world: &World, id: u32) -> Result<GateId, Failure> {
    if (id as usize) < world.graph().gates().len() { Ok(GateId(id)) } else { Err(Failure::no_such("gate", id)) }
}

/// Opens or shuts a gate in a phase or, if that is NULL, for everyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_set_open(
    world: Option<&mut NgWorld>,
    phase: *const c_char,
    gate: u32,
    open: bool,
) -> NgStatus {
    guard(|| {
        let world = required(world, "world")?;
        let gate = gate_in(world.session.world(), gate)?;
        // SAFETY: the header asks for a string or NULL.
        world.edit(unsafe { optional_text(phase, "phase") }?).set_open(gate, open);
        Ok(())
    })
}

/// Locks or unlocks a gate in a phase or, if that is NULL, for everyone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_set_locked(
    world: Option<&mut NgWorld>,
    phase: *const c_char,
    gate: u32,
    locked: bool,
) -> NgStatus {
    guard(|| {
        let world = required(world, "world")?;
        let gate = gate_in(world.session.world(), gate)?;
        // SAFETY: the header asks for a string or NULL.
        world.edit(unsafe { optional_text(phase, "phase") }?).set_locked(gate, locked);
        Ok(())
    })
}

/// Whether the gate is open for those who are in no phase.
#[unsafe(no_mangle)]
pub extern "C" fn ng_world_is_open(
    world: Option<&NgWorld>,
    gate: u32,
    open: Option<&mut MaybeUninit<bool>>,
) -> NgStatus {
    guard(|| {
        let (open, world) = (output(open, "open")?, required(world, "world")?.session.world());
        *open = world.is_open(gate_in(world, gate)?);
        Ok(())
    })
}

/// Whether the gate is locked for those who are in no phase.
#[unsafe(no_mangle)]
pub extern "C" fn ng_world_is_locked(
    world: Option<&NgWorld>,
    gate: u32,
    locked: Option<&mut MaybeUninit<bool>>,
) -> NgStatus {
    guard(|| {
        let (locked, world) = (output(locked, "locked")?, required(world, "world")?.session.world());
        *locked = world.is_locked(gate_in(world, gate)?);
        Ok(())
    })
}
