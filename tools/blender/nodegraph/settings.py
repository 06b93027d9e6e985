"""What the add-on keeps: the program's path for the user, and paths and the last findings for each scene."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatVectorProperty, IntProperty, StringProperty

from . import overlay

_ADDON = __name__.rpartition(".")[0]


class Preferences(bpy.types.AddonPreferences):
    bl_idname = _ADDON

    program: StringProperty(name="Program", description="Leave blank if nodegraph is on the PATH", subtype="FILE_PATH")

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "program")


class NodegraphFinding(bpy.types.PropertyGroup):
    severity: StringProperty()
    message: StringProperty()
    help: StringProperty()
    has_place: BoolProperty()
    at: FloatVectorProperty()


class NodegraphHull(bpy.types.PropertyGroup):
    """Only its name is needed."""


def _show_hull(settings: "NodegraphSettings", context: bpy.types.Context) -> None:
    overlay.show_hull(settings.id_data, settings.hull)


class NodegraphSettings(bpy.types.PropertyGroup):
    export_path: StringProperty(
        name="Export",
        description="The .glb file to write. If blank, NAME_nav.glb beside NAME.blend",
        subtype="FILE_PATH",
    )
    map_path: StringProperty(
        name="Map",
        description="A RON map that imports the export, to compile in its place",
        subtype="FILE_PATH",
    )
    hull: StringProperty(name="Hull", description="Whose links to show", update=_show_hull)
    hulls: CollectionProperty(type=NodegraphHull)
    summary: StringProperty()
    findings: CollectionProperty(type=NodegraphFinding)
    finding_index: IntProperty(name="Finding")

    def export_file(self) -> Path | None:
        """None while the path depends on a .blend file that has not been saved."""
        path = self.export_path or f"//{Path(bpy.data.filepath).stem}_nav.glb"
        if path.startswith("//") and not bpy.data.filepath:
            return None
        return Path(bpy.path.ensure_ext(bpy.path.abspath(path), ".glb"))

    def finding(self) -> NodegraphFinding | None:
        return self.findings[self.finding_index] if self.finding_index in range(len(self.findings)) else None


CLASSES = (Preferences, NodegraphFinding, NodegraphHull, NodegraphSettings)


def of(context: bpy.types.Context) -> NodegraphSettings:
    return context.scene.nodegraph


def program(context: bpy.types.Context) -> str:
    return bpy.path.abspath(context.preferences.addons[_ADDON].preferences.program) or "nodegraph"


def attach() -> None:
    bpy.types.Scene.nodegraph = bpy.props.PointerProperty(type=NodegraphSettings)


def detach() -> None:
    del bpy.types.Scene.nodegraph
