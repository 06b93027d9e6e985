"""The sidebar's Nodegraph tab."""

import textwrap

import bpy

from . import operators, roles, settings

_ICONS = {"error": "CANCEL", "warning": "ERROR"}
# About how wide a letter is, in pixels before the interface is scaled.
_LETTER = 7.5


class _Panel(bpy.types.Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Nodegraph"


class Place(_Panel):
    bl_idname = "NODEGRAPH_PT_place"
    bl_label = "Place"

    def draw(self, context: bpy.types.Context) -> None:
        column = self.layout.column(align=True)
        column.operator(operators.Add.bl_idname, text="Add Node", icon="ADD").role = "node"
        for command in (operators.Add, operators.Mark, operators.Link):
            column.operator_menu_enum(command.bl_idname, "role")

        thing = context.active_object
        role = roles.role_of(thing) if thing else None
        if thing and role:
            box = self.layout.box()
            box.label(text=f"{thing.name}: {thing[roles.PROPERTY]}")
            for end in ("from", "to"):
                if role.family == "link" and end in thing:
                    box.label(text=f"{end} {getattr(thing[end], 'name', thing[end])}")
            for key in role.properties:
                if key in thing:
                    box.prop(thing, f'["{key}"]', text=key)


class Graph(_Panel):
    bl_idname = "NODEGRAPH_PT_graph"
    bl_label = "Graph"

    def draw(self, context: bpy.types.Context) -> None:
        layout, own = self.layout, settings.of(context)
        layout.prop(own, "export_path")
        layout.prop(own, "map_path")
        row = layout.row(align=True)
        row.operator(operators.Compile.bl_idname, icon="PLAY")
        row.operator(operators.Clear.bl_idname, text="", icon="X")
        if own.summary:
            layout.label(text=own.summary)
        if own.hulls:
            layout.prop_search(own, "hull", own, "hulls", icon="USER")
        if finding := own.finding():
            layout.template_list(Findings.bl_idname, "", own, "findings", own, "finding_index", rows=3)
            # A label does not wrap.
            width = max(int(context.region.width / (_LETTER * context.preferences.view.ui_scale)), 1)
            lines = layout.column(align=True)
            for line in textwrap.wrap(finding.message, width) + textwrap.wrap(finding.help, width):
                lines.label(text=line)
            layout.operator(operators.Locate.bl_idname, icon="VIEWZOOM")


class Findings(bpy.types.UIList):
    bl_idname = "NODEGRAPH_UL_findings"

    def draw_item(
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        data: object,
        item: settings.NodegraphFinding,
        icon: int,
        active_data: object,
        active_property: str,
    ) -> None:
        layout.label(text=item.message, icon=_ICONS.get(item.severity, "INFO"))


CLASSES = (Place, Graph, Findings)
