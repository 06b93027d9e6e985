"""Drives the add-on inside Blender, against the real compiler. `check` runs it."""

import os
import sys
import tempfile
import unittest
from pathlib import Path

import addon_utils
import bpy

sys.path.insert(0, str(Path(__file__).parent))
from nodegraph import overlay, roles, settings

Point = tuple[float, float, float]


def add(role: str, name: str, at: Point) -> bpy.types.Object:
    bpy.context.scene.cursor.location = at
    bpy.ops.nodegraph.add(role=role)
    bpy.context.object.name = name
    return bpy.context.object


def block(name: str, at: Point, half_size: Point) -> bpy.types.Object:
    bpy.ops.mesh.primitive_cube_add(location=at)
    bpy.context.object.name, bpy.context.object.scale = name, half_size
    return bpy.context.object


def link(role: str, start: bpy.types.Object, end: bpy.types.Object) -> bpy.types.Object:
    roles.select_only(bpy.context, end)
    start.select_set(True)
    bpy.ops.nodegraph.link(role=role)
    return bpy.context.object


def shown() -> list[str]:
    """Compiles, and gives each line on show as its move and its ends in plan. A one-way link has an arrow."""
    bpy.ops.nodegraph.compile()
    lines = []
    for thing in overlay.curves(bpy.context.scene):
        for spline in [] if thing.hide_viewport else thing.data.splines:
            start, end = (f"{round(point.co.x)},{round(point.co.y)}" for point in spline.points)
            lines.append(f"{thing.name} {start} {'-' if spline.points[1].radius == 1 else '>'} {end}")
    return lines


def findings() -> list[str]:
    return [f"{found.severity}: {found.message}" for found in settings.of(bpy.context).findings]


class AddonTest(unittest.TestCase):
    """Each test starts from a saved file with a floor and two nodes."""

    def setUp(self) -> None:
        bpy.ops.wm.read_homefile(use_empty=True)
        addon_utils.enable("nodegraph", default_set=True)
        self.addCleanup(addon_utils.disable, "nodegraph", default_set=True)
        self.preferences = bpy.context.preferences.addons["nodegraph"].preferences
        self.preferences.program = os.environ["NODEGRAPH"]
        folder = tempfile.TemporaryDirectory(suffix=" é")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        bpy.ops.wm.save_as_mainfile(filepath=str(self.folder / "yard.blend"))
        block("floor", (0, 0, -1), (10, 10, 1))
        self.west, self.east = add("node", "west", (-3, 1, 0.3)), add("node", "east", (3, 2, 0.3))

    def test_compiling_writes_the_graph_and_draws_its_links_once(self) -> None:
        for _ in range(2):
            self.assertEqual(shown(), ["human walk -3,1 - 3,2"])
        self.assertTrue((self.folder / "graphs/yard_nav.graph").is_file())
        self.assertEqual(settings.of(bpy.context).summary, "2 nodes, 2 links")
        bpy.ops.nodegraph.clear()
        self.assertEqual((len(bpy.data.objects), len(bpy.data.collections)), (3, 0))

    def test_a_mesh_blocks_until_it_is_marked(self) -> None:
        block("wall", (0, 0, 2), (0.2, 10, 2))
        for role, links in (("solid", 0), ("door", 1), ("clip", 0), ("passable", 1)):
            bpy.ops.nodegraph.mark(role=role)
            self.assertEqual(len(shown()), links, role)

    def test_modifiers_and_collection_instances_count(self) -> None:
        post = block("post", (0, -8, 1), (0.2, 1, 1))
        self.assertEqual(len(shown()), 1)
        row = post.modifiers.new("row", "ARRAY")
        row.count, row.relative_offset_displace = 9, (0, 1, 0)
        self.assertEqual(shown(), [])

        parts = bpy.data.collections.new("fence")
        post.users_collection[0].objects.unlink(post)
        parts.objects.link(post)
        self.assertEqual(len(shown()), 1)
        bpy.ops.object.collection_instance_add(collection="fence", location=(1, 0, 0))
        self.assertEqual(shown(), [])

    def test_an_override_follows_its_nodes_through_a_renaming(self) -> None:
        block("wall", (0, 0, 2), (0.2, 10, 2))
        force = link("force", self.east, self.west)
        force["by"], force["one_way"], self.west.name = "teleport", True, "far side"
        self.assertEqual(shown(), ["human teleport 3,2 > -3,1"])

    def test_a_teleporter_comes_with_a_destination_to_move(self) -> None:
        block("wall", (0, 0, 2), (0.2, 10, 2))
        add("teleporter", "way", (-6, 0, 1))["to"].location = (6, 0, 0)
        teleports = [line for line in shown() if "teleport" in line]
        self.assertTrue(teleports and all(line.endswith("> 6,0") for line in teleports), shown())

    def test_one_hulls_links_are_shown_at_a_time(self) -> None:
        block("beam", (0, 0, 2), (0.2, 10, 1))
        add("hull", "person", (0, 0, 0))
        add("hull", "rat", (0, 0, 0))["height"] = 0.3
        self.assertEqual(shown(), [])
        settings.of(bpy.context).hull = "rat"
        self.assertEqual(
            [thing.name for thing in overlay.curves(bpy.context.scene) if thing.visible_get()], ["rat walk"]
        )

    def test_a_ron_map_in_other_units_is_drawn_in_the_right_place(self) -> None:
        rest = 'expect: [NoRoute(from: "west", to: "east")]'
        (self.folder / "game.ron").write_text(f'Map(geometry: [Import(path: "yard_nav.glb")], {rest})')
        settings.of(bpy.context).map_path = "//game.ron"
        self.assertEqual(shown(), ["human walk -3,1 - 3,2"])
        self.assertEqual(settings.of(bpy.context).summary, "An expectation failed")

    def test_a_prop_of_unknown_shape_fails_the_build_and_the_links_are_shown(self) -> None:
        (self.folder / "props.vmf").write_text('entity { "classname" "prop_static" "model" "models/crate.mdl" }')
        (self.folder / "game.ron").write_text(
            'Map(geometry: [Import(path: "yard_nav.glb"), Import(path: "props.vmf")])'
        )
        settings.of(bpy.context).map_path = "//game.ron"
        self.assertIn("human walk -3,1 - 3,2", shown())
        self.assertEqual(settings.of(bpy.context).summary, "Some collision is missing")

    def test_a_finding_leads_to_its_object(self) -> None:
        lost = add("node", "lost", (30, 5, 0))
        broken = add("door", "hatch", (0, 9, 1))
        for culprit, is_open, message in (
            (lost, 0, "warning: no hull can use the node lost"),
            (broken, "ajar", "error"),
        ):
            broken["open"] = is_open
            roles.select_only(bpy.context, self.west)
            shown()
            self.assertIn(message, findings()[0])
            bpy.ops.nodegraph.locate()
            self.assertEqual((bpy.context.object, bpy.context.scene.cursor.location), (culprit, culprit.location))

    def test_the_compiler_reads_every_role_and_property(self) -> None:
        for name, role in roles.ROLES.items():
            thing = link(name, self.west, self.east) if role.family == "link" else add(name, name, (0, -6, 1))
            shown()
            self.assertEqual([found for found in findings() if found.startswith("error") or "object" in found], [])
            for key in role.properties:
                # No property takes such a value, so the compiler objects to each one that it reads.
                thing[key] = {"not": "valid"}
            shown()
            for key in role.properties:
                self.assertIn(f"`{key}` must be", "".join(findings()), name)
            bpy.data.objects.remove(thing)

    def test_what_stops_a_compile_is_explained(self) -> None:
        self.preferences.program = str(self.folder / "missing")
        with self.assertRaisesRegex(RuntimeError, "Set its path in the add-on's preferences"):
            bpy.ops.nodegraph.compile()
        bpy.ops.wm.read_homefile(use_empty=True)
        with self.assertRaisesRegex(RuntimeError, "Save the .blend file first"):
            bpy.ops.nodegraph.compile()


if __name__ == "__main__":
    unittest.main(argv=[__file__])
