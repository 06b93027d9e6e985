"""Places waypoint nodes, runs the nodegraph compiler on the scene, and shows its links and findings."""

import bpy

from . import operators, panel, settings

bl_info = {
    "name": "Nodegraph",
    "description": "Place waypoint nodes, compile them and see the links",
    "version": (0, 1, 0),
    "blender": (3, 4, 0),
    "location": "3D Viewport > Sidebar > Nodegraph",
    "category": "Game Engine",
}

CLASSES = (*settings.CLASSES, *operators.CLASSES, *panel.CLASSES)


def register() -> None:
    for each in CLASSES:
        bpy.utils.register_class(each)
    settings.attach()


def unregister() -> None:
    settings.detach()
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
