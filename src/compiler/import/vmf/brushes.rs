//! Reads the brushes and displacements of a `.vmf`.

use glam::DVec3;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Plane;
use crate::compiler::import::entities::displacement::{self, NO_HULL_COLLISION};
use crate::compiler::import::entities::entity::Scope;
use crate::compiler::import::entities::keyvalues::{Block, has_non_finite, numbers};
use crate::compiler::import::entities::tables::brush_material;
use crate::compiler::import::props::transformed;
use crate::compiler::import::{ImportRules, Meters, brush};
use crate::compiler::limits::{self, Exceeded};
use crate::compiler::schema::{BuiltShape, Located, Mesh, Shape};

/// Returns the shapes of one `solid` block: a convex solid, or a mesh for each displaced face.
pub(super) fn shapes(
    solid: &Block<'_>,
    scope: &Scope,
    rules: &ImportRules,
    meters: &Meters,
) -> Result<Vec<Located<Shape>>, Diagnostic> {
    let over = |exceeded: Exceeded| Diagnostic::over_limit(&scope.source.site(solid.name).span(), exceeded);
    let count = solid.children("side").count();
    limits::BRUSH_SIDES.check(count).and(limits::NAME.check(solid.get("id").map_or(0, str::len))).map_err(over)?;
    meters.faces.add(limits::solid_size(count)).and(meters.entries.add(1)).map_err(over)?;

    let name = format!("brush {}", solid.get("id").unwrap_or("without an id"));
    let fault = |at: &str, what: &str| {
        let message = format!("{name} is left out: {what}");
        Diagnostic::warning(Code::BadShape, &scope.source.site(at).span(), message)
            .help("links may pass through where it stands; mend it in Hammer with Map > Check for Problems")
    };
    let not_finite = |at: &str| {
        let message = format!("{name} has a number that is not finite");
        Diagnostic::error(Code::BadValue, &scope.source.site(at).span(), message)
    };
    let (mut sides, mut planes) = (Vec::new(), Vec::new());
    for side in solid.children("side") {
        let text = side.get("plane").ok_or_else(|| fault(side.name, "a side has no plane"))?;
        let points = match numbers(text) {
            Some(points) if points.len() == 9 => points,
            _ if has_non_finite(text) => return Err(not_finite(text)),
            _ => return Err(fault(text, "a plane needs nine numbers")),
        };
        // Like the map compiler, skip a plane whose points are collinear.
        if let Some(plane) = brush::plane_through([0, 3, 6].map(|first| DVec3::from_slice(&points[first..]))) {
            sides.push(side);
            planes.push(plane);
        }
    }
    let material_of = |side: &Block<'_>| rules.material(side.get("material").unwrap_or_default());
    let built = |material, form: BuiltShape| {
        scope.locate(
            Shape::Built { name: name.clone(), material, form: transformed(&form, scope.placement) },
            solid.name,
        )
    };

    let displaced: Vec<_> =
        sides.iter().enumerate().filter_map(|(i, side)| Some((i, side.children("dispinfo").next()?))).collect();
    if displaced.is_empty() {
        let polytope = brush::solid(&planes).ok_or_else(|| fault(solid.name, "its planes do not enclose a solid"))?;
        let material = brush_material(&Vec::from_iter(sides.into_iter().map(material_of)));
        return Ok(vec![built(material, BuiltShape::Convex(polytope))]);
    }
    let mut shapes = Vec::new();
    for (index, info) in displaced {
        if info.get("flags").and_then(|flags| flags.parse::<u32>().ok()).unwrap_or(0) & NO_HULL_COLLISION == 0 {
            let mesh = displaced_face(&planes, index, info)
                .map_err(|what| first_non_finite(info).map_or_else(|| fault(info.name, what), not_finite))?;
            meters.faces.add(mesh.triangles.len()).map_err(over)?;
            shapes.push(built(material_of(sides[index]), BuiltShape::Mesh(mesh)));
        }
    }
    Ok(shapes)
}

/// Searches only the values that affect a displacement's shape.
fn first_non_finite<'a>(info: &Block<'a>) -> Option<&'a str> {
    let own = ["power", "startposition", "elevation"].into_iter().filter_map(|key| info.get(key));
    let tables = ["normals", "distances", "offsets"].into_iter().flat_map(|table| info.children(table));
    own.chain(tables.flat_map(|rows| rows.pairs.iter().map(|&(_, row)| row))).find(|value| has_non_finite(value))
}

fn displaced_face(planes: &[Plane], side: usize, info: &Block<'_>) -> Result<Mesh, &'static str> {
    let value = |key| info.get(key).and_then(numbers);
    let size = match value("power").as_deref() {
        Some(&[power]) if (1.0..=4.0).contains(&power) => (1_usize << power as u32) + 1,
        _ => return Err("a displacement's power must be 2, 3 or 4"),
    };
    let start =
        value("startposition").filter(|found| found.len() == 3).ok_or("a displacement has no start position")?;
    let mut corners: [DVec3; 4] =
        brush::face(planes, side).try_into().map_err(|_| "a displaced face must have four corners")?;
    corners.reverse();
    if info.get("elevation").is_some_and(has_non_finite) {
        return Err("its elevation is not finite");
    }
    let lift = planes[side].normal * value("elevation").and_then(|found| found.first().copied()).unwrap_or(0.0);

    let mut moved = Vec::new();
    for row in 0..size {
        let read = |table: &str, width: usize| {
            let text = info.children(table).next().and_then(|rows| rows.get(&format!("row{row}")));
            let found = text.map_or(Some(vec![0.0; size * width]), numbers);
            found.filter(|found| found.len() == size * width).ok_or("a row of its displacement is malformed")
        };
        let (normals, distances, offsets) = (read("normals", 3)?, read("distances", 1)?, read("offsets", 3)?);
        moved.extend((0..size).map(|column| {
            let [normal, offset] = [&normals, &offsets].map(|table| DVec3::from_slice(&table[3 * column..]));
            normal * distances[column] + offset + lift
        }));
    }
    Ok(displacement::mesh(corners, DVec3::from_slice(&start), &moved))
}
