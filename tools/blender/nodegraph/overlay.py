"""Draws links as curves in a collection of their own: one object for each hull and move."""

from collections import defaultdict

import bpy

from . import roles
from .compiler import Link

_COLLECTION = "Nodegraph links"
# The custom property that marks a curve as ours, and says whose links it shows.
_HULL = "nodegraph_hull"

# In metres.
_RADIUS = 0.03
_LIFT = 0.05
# How thin a one-way link is at its end.
_TAPER = 0.1

_COLOURS = {
    "walk": (0.03, 0.45, 0.13),
    "drop": (0.8, 0.25, 0.02),
    "jump": (0.03, 0.16, 0.78),
    "climb": (0.62, 0.08, 0.48),
    "fly": (0.05, 0.46, 0.72),
    "swim": (0.01, 0.08, 0.28),
    "teleport": (0.25, 0.1, 0.87),
    "launch": (0.85, 0.45, 0.02),
    "ride": (0.39, 0.19, 0.04),
}


def curves(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [thing for thing in scene.objects if _HULL in thing]


def clear(scene: bpy.types.Scene) -> None:
    for thing in curves(scene):
        bpy.data.curves.remove(thing.data)
    for collection in list(scene.collection.children):
        if collection.name.startswith(_COLLECTION) and not collection.all_objects:
            bpy.data.collections.remove(collection)


def draw(scene: bpy.types.Scene, links: list[Link]) -> None:
    groups: dict[tuple[str, str], list[Link]] = defaultdict(list)
    for link in links:
        groups[link.hull, link.move].append(link)
    collection = bpy.data.collections.new(_COLLECTION)
    scene.collection.children.link(collection)
    for (hull, move), group in groups.items():
        thing = bpy.data.objects.new(f"{hull} {move}", _curve(move, group))
        thing[_HULL] = hull
        # In case the mapper exports the scene with the links in it.
        roles.assign(thing, "passable")
        thing.hide_select = thing.hide_render = True
        thing.location.z = _LIFT
        # A straight line for these cuts through the ledge that they leave.
        thing.show_in_front = move in ("drop", "jump", "launch")
        collection.objects.link(thing)


def show_hull(scene: bpy.types.Scene, hull: str) -> None:
    for thing in curves(scene):
        thing.hide_viewport = thing[_HULL] != hull


def _curve(move: str, links: list[Link]) -> bpy.types.Curve:
    curve = bpy.data.curves.new(move, "CURVE")
    curve.dimensions, curve.bevel_depth, curve.bevel_resolution = "3D", _RADIUS, 0
    curve.materials.append(_material(move))
    pairs = {(link.start, link.end) for link in links}
    for start, end in sorted(pairs):
        is_two_way = (end, start) in pairs
        if is_two_way and end < start:
            continue
        line = curve.splines.new("POLY")
        line.points.add(1)
        line.points[0].co, line.points[1].co = (*start, 1), (*end, 1)
        line.points[0].radius, line.points[1].radius = 1, 1 if is_two_way else _TAPER
    return curve


def _material(move: str) -> bpy.types.Material:
    name = f"Nodegraph {move}"
    material = bpy.data.materials.get(name) or bpy.data.materials.new(name)
    material.diffuse_color = (*_COLOURS.get(move, (0.5, 0.5, 0.5)), 1)
    return material
