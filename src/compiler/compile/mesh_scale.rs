//! Warns when a mesh has other units or another up axis than the nodes that are meant to stand on it.

use glam::Vec3;

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::geometry::Up;
use crate::compiler::map::MeshPlacement;
use crate::runtime::graph::{Graph, NodeId, NodeKind};
use crate::runtime::probe::Pose;

const INCHES_IN_A_METRE: f32 = 1.0 / 0.0254;

/// The scales to try, likeliest first: between inches, metres and centimetres.
const FACTORS: [f32; 7] = [1.0, INCHES_IN_A_METRE, 1.0 / INCHES_IN_A_METRE, 0.01, 100.0, 1.0 / 2.54, 2.54];

const MAX_NODES_TRIED: usize = 64;
/// Each copy of a prefab places its meshes again, so there can be very many.
const MAX_MESHES_TRIED: usize = 1024;

/// Warns only if at least half of the ground nodes are unusable, and one change would put a floor under nearly all.
pub(super) fn check(
    graph: &Graph,
    poses: &[Vec<Option<Pose>>],
    mesh_placements: &[MeshPlacement],
) -> Option<Diagnostic> {
    let is_grounded = |node: &NodeId| graph.nodes[*node].kind == NodeKind::Ground && graph.nodes[*node].linked;
    let grounded = Vec::from_iter(graph.node_ids().filter(is_grounded));
    let unusable = grounded.iter().filter(|node| poses.iter().all(|own| own[node.index()].is_none())).count();
    if unusable < 2 || 2 * unusable < grounded.len() {
        return None;
    }
    let sample = grounded.iter().step_by(grounded.len().div_ceil(MAX_NODES_TRIED));
    let sample = Vec::from_iter(sample.map(|&node| graph.nodes.placed_at(node)));
    let other = |up| if up == Up::Y { Up::Z } else { Up::Y };
    let mostly = |fits: &dyn Fn(Vec3) -> bool| 5 * sample.iter().filter(|&&at| fits(at)).count() >= 4 * sample.len();
    mesh_placements.iter().take(MAX_MESHES_TRIED).find_map(|mesh| {
        let other_up = other(mesh.up);
        if mostly(&|at| would_have_a_floor(graph, mesh, 1.0, mesh.up, other(graph.up()).to_z_up(graph.to_map_axes(at))))
        {
            let message = format!(
                "the nodes seem to have another up axis than the map, and {unusable} have nowhere to stand on {}",
                mesh.path
            );
            let warning = Diagnostic::warning(Code::MeshMisfit, &mesh.site.span(), message);
            return Some(warning.with_help(format!(
                "with `up: {:?}` at the top of the map, it would lie under them",
                other(graph.up())
            )));
        }
        let mut guesses = FACTORS.into_iter().flat_map(|factor| [(factor, mesh.up), (factor, other_up)]);
        let (factor, up) =
            guesses.find(|&(factor, up)| mostly(&|at| would_have_a_floor(graph, mesh, factor, up, at)))?;
        let scale = (factor != 1.0).then(|| format!("scale: {}", round_to_four_figures(mesh.scale as f32 * factor)));
        let changes = Vec::from_iter(scale.into_iter().chain((up != mesh.up).then(|| format!("up: {up:?}"))));
        let what = match (factor != 1.0, up != mesh.up) {
            (true, true) => "to be in other units, and to have another up axis,",
            (true, false) => "to be in other units",
            (false, true) => "to have another up axis",
            (false, false) => return None,
        };
        let message = format!("{} seems {what} than the nodes, of which {unusable} have nowhere to stand", mesh.path);
        let warning = Diagnostic::warning(Code::MeshMisfit, &mesh.site.span(), message);
        Some(warning.with_help(format!("with `{}` it would lie under them", changes.join(", "))))
    })
}

/// Whether the node would have a floor if the mesh had this scale and up axis. It transforms rays, not the mesh.
fn would_have_a_floor(graph: &Graph, mesh: &MeshPlacement, factor: f32, up: Up, node: Vec3) -> bool {
    let hull = &graph.hulls()[0];
    let on_the_mesh = |at: Vec3| {
        let in_file = up.to_map_axes(mesh.transform.inverse().transform_point3(at.as_dvec3()).as_vec3() / factor);
        mesh.transform.transform_point3(mesh.up.to_z_up(in_file).as_dvec3()).as_vec3()
    };
    // A thin wall may stop one of the four rays, but only a floor stops them all.
    [Vec3::X, Vec3::Y, Vec3::NEG_X, Vec3::NEG_Y].into_iter().all(|side| {
        let [top, bottom] =
            [hull.step, -hull.height].map(|rise| on_the_mesh(node + side * hull.width / 2.0 + Vec3::Z * rise));
        graph.level.solids.any_ray_hit(top, bottom, |owner, _| mesh.solids.contains(&(owner as usize)))
    })
}

fn round_to_four_figures(value: f32) -> f32 {
    format!("{value:.3e}").parse().unwrap_or(value)
}
