"""Runs the nodegraph program, and turns its answers into Blender's frame: metres, with Z up."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Point = tuple[float, float, float]

_INCH = 0.0254


class CompilerError(Exception):
    """The program could not be run, or gave no answer."""


@dataclass(frozen=True)
class Finding:
    severity: str
    message: str
    help: str
    at: Point | None


@dataclass(frozen=True)
class Link:
    hull: str
    move: str
    start: Point
    end: Point


@dataclass(frozen=True)
class Build:
    succeeded: bool
    summary: str
    findings: list[Finding]
    hulls: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)


def build(program: str, map_path: Path) -> Build:
    status, report = _run(program, "compile", str(map_path), "--json")
    # Status 1 is a failed expectation or missing collision. There is still a graph, and the mapper needs to see it.
    graph = _run(program, "dump", str(map_path), "--format", "json")[1] if status <= 1 else None
    findings = [
        Finding(found["severity"], found["message"], found.get("help") or "", _place(found.get("at"), graph))
        for found in report["diagnostics"]
    ]
    if graph is None:
        return Build(False, "The map has errors", findings)
    if status == 0:
        summary = f"{len(graph['nodes'])} nodes, {len(graph['links'])} links"
    elif any(found["code"] == "expectation-failed" for found in report["diagnostics"]):
        summary = "An expectation failed"
    else:
        summary = "Some collision is missing"
    links = [_link(link, graph) for link in graph["links"]]
    return Build(status == 0, summary, findings, [hull["name"] for hull in graph["hulls"]], links)


def _run(program: str, *arguments: str) -> tuple[int, dict[str, Any]]:
    try:
        done = subprocess.run([program, *arguments], capture_output=True, encoding="utf-8", check=False)
    except OSError as error:
        message = f"Cannot run {program}: {error.strerror}. Set its path in the add-on's preferences"
        raise CompilerError(message) from error
    try:
        return done.returncode, json.loads(done.stdout)
    except ValueError as error:
        raise CompilerError(f"{program} gave no answer: {done.stderr.strip()}") from error


def _link(link: dict[str, Any], graph: dict[str, Any]) -> Link:
    nodes = (graph["nodes"][link[end]] for end in ("from", "to"))
    start, end = (_to_blender(node["rest"][link["hull"]] or node["at"], graph) for node in nodes)
    return Link(link["hull"], link["move"], start, end)


def _place(at: list[float] | None, graph: dict[str, Any] | None) -> Point | None:
    """Only a graph says which frame a position is in."""
    return _to_blender(at, graph) if at and graph else None


def _to_blender(at: list[float], graph: dict[str, Any]) -> Point:
    scale = _INCH if graph["units"] == "Inches" else 1.0
    x, y, z = (axis * scale for axis in at)
    return (x, -z, y) if graph["up"] == "Y" else (x, y, z)
