//! Blockers' shapes.

use std::mem::MaybeUninit;

use nodegraph::BlockerShape;

use crate::arguments::{array, output};
use crate::status::{NgStatus, free, guard};
use crate::values::NgVec3;

/// A shape for blockers. A world copies it, and checks its numbers against that world's limits.
pub struct NgShape {
    pub(crate) shape: BlockerShape,
}

/// A point's two level coordinates: X and Y, or X and Z if Y is up.
#[repr(C)]
pub struct NgVec2 {
    pub x: f32,
    pub y: f32,
}

/// A box, turned by `yaw` degrees anticlockwise as seen from above.
#[unsafe(no_mangle)]
pub extern "C" fn ng_shape_new_box(
    centre: NgVec3,
    size: NgVec3,
    yaw: f32,
    shape: Option<&mut MaybeUninit<Option<Box<NgShape>>>>,
) -> NgStatus {
    guard(|| {
        let made = BlockerShape::Box { centre: centre.into(), size: size.into(), yaw };
        *output(shape, "shape")? = Some(Box::new(NgShape { shape: made }));
        Ok(())
    })
}

/// An upright cylinder, whose `base` is the middle of its bottom face.
#[unsafe(no_mangle)]
pub extern "C" fn ng_shape_new_cylinder(
    base: NgVec3,
    radius: f32,
    height: f32,
    shape: Option<&mut MaybeUninit<Option<Box<NgShape>>>>,
) -> NgStatus {
    guard(|| {
        let made = BlockerShape::Cylinder { base: base.into(), radius, height };
        *output(shape, "shape")? = Some(Box::new(NgShape { shape: made }));
        Ok(())
    })
}

/// A convex outline of 3 to 16 points, between two heights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ng_shape_new_polygon(
    points: *const NgVec2,
    count: usize,
    bottom: f32,
    top: f32,
    shape: Option<&mut MaybeUninit<Option<Box<NgShape>>>>,
) -> NgStatus {
    guard(|| {
        let shape = output(shape, "shape")?;
        // SAFETY: the header asks for `count` points or NULL.
        let points = unsafe { array(points, count, "points") }?.iter().map(|at| [at.x, at.y]).collect();
        *shape = Some(Box::new(NgShape { shape: BlockerShape::Polygon { points, bottom, top } }));
        Ok(())
    })
}

/// Frees the shape. Blockers that were given it keep their copies.
#[unsafe(no_mangle)]
pub extern "C" fn ng_shape_free(shape: Option<Box<NgShape>>) {
    free(shape);
}
