"""What an object can be to the compiler, and the custom properties that each role starts with."""

from dataclasses import dataclass, field
from typing import Literal

import bpy
from mathutils import Vector

PROPERTY = "nodegraph"

Properties = dict[str, bool | float | str]


@dataclass(frozen=True)
class Role:
    description: str
    family: Literal["node", "shape", "marker", "link", "hull"]
    properties: Properties = field(default_factory=dict)
    faces_a_way: bool = False
    # The property that points at another object, and where that starts out relative to this one.
    aim: tuple[str, tuple[float, float, float]] | None = None


_NODE: Properties = {"tags": "", "intended": ""}
_HINT: Properties = {"kind": "", "fov": 180.0, "group": "", "enabled": True, **_NODE}
_GATE: Properties = {"open": True, "locked": True, "allow": "", "cost": 0.0, "gate": ""}
_CARRIER: Properties = {"hulls": "", "gate": ""}
_HULL: Properties = {
    "width": 0.6,
    "height": 1.8,
    "shape": "round",
    "moves": "walk, drop, jump, climb",
    "step": 0.4,
    "max_slope": 46.0,
    "jump_up": 1.0,
    "jump_across": 3.0,
    "drop": 3.0,
}

ROLES = {
    "node": Role("Hulls stand on the floor below it", "node", {"settle": True, **_NODE}),
    "air": Role("Hulls that fly pass through it", "node", _NODE),
    "swim": Role("Hulls that swim pass through it", "node", _NODE),
    "climb": Role("On a ladder's face, with its X axis pointing into it", "node", _NODE, faces_a_way=True),
    "hint": Role("A node that says what the place is good for", "node", _HINT, faces_a_way=True),
    "air_hint": Role("A hint in the air", "node", _HINT, faces_a_way=True),
    "door": Role("In the way while it is shut", "shape", {**_GATE, "open": False, "locked": False}),
    "platform": Role("Floor while it is open", "shape", _GATE),
    "controller": Role("A gate on every move through it", "shape", _GATE),
    "area": Role("Tags, prices or bans the travel inside it", "shape", {"tags": "", "cost": 1.0, "exclude": False}),
    "teleporter": Role("Moves whoever touches it", "shape", {"to": "", **_CARRIER}, aim=("to", (4, 0, 0))),
    "jump_pad": Role(
        "Throws whoever touches it", "shape", {"apex": "", "air_control": 0.0, **_CARRIER}, aim=("apex", (3, 0, 3))
    ),
    "lift": Role("A deck at its bottom stop", "shape", {"rise": 3.0, "one_way": False, **_CARRIER}),
    "ladder": Role("Can be climbed, and stops nothing", "shape", _CARRIER),
    "trigger": Role("Opens gates when it is entered", "shape", {"opens": "", "hulls": ""}),
    "button": Role("Opens gates when it is pressed or shot", "marker", {"opens": "", "shoot": False, "hulls": ""}),
    "key": Role("Gives a key to whoever touches it", "marker", {"key": "", "hulls": ""}),
    "item": Role("Must be reachable from a start", "marker", {"hulls": ""}),
    "start": Role("Where a player's feet start", "marker", {"hulls": ""}),
    "exit": Role("Ends the level", "marker", {"hulls": ""}),
    "solid": Role("Stops hulls and sight", "shape"),
    "clip": Role("Stops hulls, but not sight", "shape"),
    "water": Role("Water", "shape"),
    "passable": Role("Stops nothing", "shape"),
    "force": Role("Adds a link untested", "link", {"by": "walk", "one_way": False, "hulls": "", "action": ""}),
    "forbid": Role("Removes a link", "link", {"one_way": False, "hulls": ""}),
    "switch": Role("A gate on a link", "link", {**_GATE, "hulls": ""}),
    "hull": Role("A traveller's size and moves", "hull", _HULL),
}


def choices(*families: str) -> list[tuple[str, str, str]]:
    """The items of a menu."""
    chosen = ((name, role) for name, role in ROLES.items() if role.family in families)
    return [(name, name.replace("_", " ").title(), role.description) for name, role in chosen]


def role_of(thing: bpy.types.Object) -> Role | None:
    return ROLES.get(str(thing.get(PROPERTY)))


def is_node(thing: bpy.types.Object) -> bool:
    role = role_of(thing)
    if role is None:
        return thing.name.startswith(tuple(f"ng_{name}" for name, _, _ in choices("node")))
    return role.family == "node"


def assign(thing: bpy.types.Object, name: str) -> None:
    """Gives an object a role. The properties of its old one go, since one name may mean another thing in each."""
    old, new = role_of(thing), ROLES[name]
    if old is new:
        return
    for key in old.properties if old else ():
        thing.pop(key, None)
    thing[PROPERTY] = name
    for key, value in new.properties.items():
        thing[key] = thing.get(key, value)


def add_aim(context: bpy.types.Context, thing: bpy.types.Object) -> None:
    """Gives a teleporter or a pad an empty to aim at, unless it has one."""
    role = role_of(thing)
    if role is None or role.aim is None or thing.get(role.aim[0]):
        return
    key, offset = role.aim
    empty = bpy.data.objects.new(f"{thing.name} {key}", None)
    empty.empty_display_size = 0.3
    context.view_layer.update()
    empty.location = thing.matrix_world.translation + Vector(offset)
    context.collection.objects.link(empty)
    thing[key] = empty


def new_empty(context: bpy.types.Context, name: str) -> bpy.types.Object:
    """An empty with a role, at the 3D cursor, which becomes the selection."""
    role, empty = ROLES[name], bpy.data.objects.new(name, None)
    if role.family == "shape":
        # The compiler takes the cube at its drawn size only if that is 1.
        empty.empty_display_type, empty.empty_display_size = "CUBE", 1.0
    else:
        empty.empty_display_type, empty.empty_display_size = "ARROWS" if role.faces_a_way else "SPHERE", 0.2
    empty.location = context.scene.cursor.location
    assign(empty, name)
    context.collection.objects.link(empty)
    add_aim(context, empty)
    select_only(context, empty)
    return empty


def select_only(context: bpy.types.Context, thing: bpy.types.Object) -> None:
    for selected in context.selected_objects:
        selected.select_set(False)
    thing.select_set(True)
    context.view_layer.objects.active = thing
