"""The add-on's commands."""

import re
from pathlib import Path

import bpy
from bpy.props import EnumProperty
from mathutils import Vector

from . import compiler, overlay, roles, settings

# How near a node must be to a finding, in metres, to be taken for its subject.
_NEAR = 1.0


class _Command(bpy.types.Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return context.mode == "OBJECT"

    def refuse(self, why: str) -> set[str]:
        self.report({"ERROR"}, why)
        return {"CANCELLED"}


class Add(_Command):
    """Add a node, a box, a marker or a hull at the 3D cursor"""

    bl_idname = "nodegraph.add"
    bl_label = "Add"

    role: EnumProperty(name="Role", items=roles.choices("node", "shape", "marker", "hull"))

    def execute(self, context: bpy.types.Context) -> set[str]:
        roles.new_empty(context, self.role)
        return {"FINISHED"}


class Mark(_Command):
    """Give a role to the selected objects"""

    bl_idname = "nodegraph.mark"
    bl_label = "Mark Selected"

    role: EnumProperty(name="Role", items=roles.choices("node", "shape", "marker"))

    def execute(self, context: bpy.types.Context) -> set[str]:
        for thing in context.selected_objects:
            roles.assign(thing, self.role)
            roles.add_aim(context, thing)
        return {"FINISHED"}


class Link(_Command):
    """Override the link from the selected node to the active one"""

    bl_idname = "nodegraph.link"
    bl_label = "Link Selected"

    role: EnumProperty(name="Role", items=roles.choices("link"))

    def execute(self, context: bpy.types.Context) -> set[str]:
        nodes = [thing for thing in context.selected_objects if roles.is_node(thing)]
        if len(nodes) != 2:
            return self.refuse("Select two nodes")
        start, end = sorted(nodes, key=lambda node: node == context.active_object)
        empty = roles.new_empty(context, self.role)
        empty.location = start.matrix_world.translation.lerp(end.matrix_world.translation, 0.5)
        # Pointers, unlike names, outlive a renaming.
        empty["from"], empty["to"] = start, end
        return {"FINISHED"}


class Compile(_Command):
    """Export the scene, build its graph and show the links"""

    bl_idname = "nodegraph.compile"
    bl_label = "Compile"

    def execute(self, context: bpy.types.Context) -> set[str]:
        own = settings.of(context)
        export_file = own.export_file()
        if export_file is None:
            return self.refuse("Save the .blend file first, or set a full path to export to")
        _forget_build(context)
        try:
            _export(export_file)
            map_file = Path(bpy.path.abspath(own.map_path)) if own.map_path else export_file
            build = compiler.build(settings.program(context), map_file)
        except (compiler.CompilerError, OSError, RuntimeError) as error:
            return self.refuse(str(error))
        _show_build(context, build)
        self.report({"INFO" if build.succeeded else "WARNING"}, build.summary)
        return {"FINISHED"}


class Clear(_Command):
    """Remove the links and the findings"""

    bl_idname = "nodegraph.clear"
    bl_label = "Clear"

    def execute(self, context: bpy.types.Context) -> set[str]:
        _forget_build(context)
        return {"FINISHED"}


class Locate(_Command):
    """Select what the finding is about, and put the 3D cursor there"""

    bl_idname = "nodegraph.locate"
    bl_label = "Go to Finding"

    def execute(self, context: bpy.types.Context) -> set[str]:
        finding = settings.of(context).finding()
        subject = _subject(context, finding) if finding else None
        if finding and finding.has_place:
            context.scene.cursor.location = finding.at
        elif subject:
            context.scene.cursor.location = subject.matrix_world.translation
        else:
            return self.refuse("The finding is not about one place")
        if subject:
            roles.select_only(context, subject)
        if bpy.ops.view3d.view_center_cursor.poll():
            bpy.ops.view3d.view_center_cursor()
        return {"FINISHED"}


CLASSES = (Add, Mark, Link, Compile, Clear, Locate)


def _export(path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB",
        use_active_scene=True,
        export_extras=True,
        export_apply=True,
        export_yup=True,
        # Materials go for the sake of their names.
        export_image_format="NONE",
        export_normals=False,
        export_texcoords=False,
        export_animations=False,
        export_skins=False,
        export_morph=False,
    )


def _forget_build(context: bpy.types.Context) -> None:
    own = settings.of(context)
    overlay.clear(context.scene)
    own.summary, own.finding_index = "", 0
    own.findings.clear()
    own.hulls.clear()


def _show_build(context: bpy.types.Context, build: compiler.Build) -> None:
    own = settings.of(context)
    own.summary = build.summary
    for found in build.findings:
        item = own.findings.add()
        item.severity, item.message, item.help = found.severity, found.message, found.help
        item.has_place, item.at = found.at is not None, found.at or (0, 0, 0)
    for hull in build.hulls:
        own.hulls.add().name = hull
    if build.hulls:
        overlay.draw(context.scene, build.links)
        own.hull = own.hull if own.hull in build.hulls else build.hulls[0]


def _subject(context: bpy.types.Context, finding: settings.NodegraphFinding) -> bpy.types.Object | None:
    """The object that a finding names, or else the node nearest to its place."""
    objects = context.view_layer.objects
    if named := re.match(r"the object `(.+?)`:", finding.message):
        return objects.get(named[1])

    def distance(thing: bpy.types.Object) -> float:
        return (thing.matrix_world.translation - Vector(finding.at)).length

    near = (thing for thing in objects if finding.has_place and roles.is_node(thing) and distance(thing) < _NEAR)
    return min(near, key=distance, default=None)
