//! Adding, changing and removing blockers.

use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::ptr;

use crate::arguments::{optional_text, required, text};
use crate::shape::NgShape;
use crate::status::{NgStatus, guard};
use crate::text::Text;
use crate::world::NgWorld;

/// Adds a blocker, which only `owner` can change. Here and below, a NULL `phase` means for everyone.
/// With a NULL `id`, one is made up. Unless `added` is NULL it gets the id, which lasts until the world's next
/// ng_world_add_blocker, or until the world is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_add_blocker(
    world: Option<&mut NgWorld>,
    phase: *const c_char,
    owner: *const c_char,
    id: *const c_char,
    shape: Option<&NgShape>,
    enabled: bool,
    added: Option<&mut MaybeUninit<*const c_char>>,
) -> NgStatus {
    guard(|| {
        let added = added.map(|added| added.write(ptr::null()));
        let (world, shape) = (required(world, "world")?, required(shape, "shape")?.shape.clone());
        // SAFETY: the header asks for strings or NULL. If one is the last id, it is not read once that has gone.
        let (phase, owner, id) =
            unsafe { (optional_text(phase, "phase")?, text(owner, "owner")?, optional_text(id, "id")?) };
        world.blocker_id = Text::new(&world.edit(phase).add_blocker(owner, id, shape, enabled)?);
        if let Some(added) = added {
            *added = world.blocker_id.as_ptr();
        }
        Ok(())
    })
}

/// Gives a blocker another shape, which is how it moves.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_set_blocker_shape(
    world: Option<&mut NgWorld>,
    phase: *const c_char,
    owner: *const c_char,
    id: *const c_char,
    shape: Option<&NgShape>,
) -> NgStatus {
    guard(|| {
        let (world, shape) = (required(world, "world")?, required(shape, "shape")?.shape.clone());
        // SAFETY: the header asks for strings or NULL.
        let (phase, owner, id) = unsafe { (optional_text(phase, "phase")?, text(owner, "owner")?, text(id, "id")?) };
        Ok(world.edit(phase).update_blocker(owner, id, Some(shape), None)?)
    })
}

/// Enables or disables a blocker. A disabled one stops nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_set_blocker_enabled(
    world: Option<&mut NgWorld>,
    phase: *const c_char,
    owner: *const c_char,
    id: *const c_char,
    enabled: bool,
) -> NgStatus {
    guard(|| {
        // SAFETY: the header asks for strings or NULL.
        let (phase, owner, id) = unsafe { (optional_text(phase, "phase")?, text(owner, "owner")?, text(id, "id")?) };
        Ok(required(world, "world")?.edit(phase).update_blocker(owner, id, None, Some(enabled))?)
    })
}

/// Removes a blocker.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_remove_blocker(
    world: Option<&mut NgWorld>,
    phase: *const c_char,
    owner: *const c_char,
    id: *const c_char,
) -> NgStatus {
    guard(|| {
        // SAFETY: the header asks for strings or NULL.
        let (phase, owner, id) = unsafe { (optional_text(phase, "phase")?, text(owner, "owner")?, text(id, "id")?) };
        Ok(required(world, "world")?.edit(phase).remove_blocker(owner, id)?)
    })
}

/// Removes all of an owner's blockers, and frees its hints. With a NULL `phase`, that is in every phase too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_world_remove_owner(
    world: Option<&mut NgWorld>,
    phase: *const c_char,
    owner: *const c_char,
) -> NgStatus {
    guard(|| {
        // SAFETY: the header asks for strings or NULL.
        let (phase, owner) = unsafe { (optional_text(phase, "phase")?, text(owner, "owner")?) };
        required(world, "world")?.edit(phase).remove_owner(owner);
        Ok(())
    })
}
