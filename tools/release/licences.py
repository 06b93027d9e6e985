"""Prints the licences of the crates that go into a build. Usage: licences.py TARGET [PACKAGE]"""

import json
import subprocess
import sys
from pathlib import Path


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def main(target: str, package: str = "waypoint-nodegraph") -> None:
    tree = cargo("tree", "-p", package, "--target", target, "-e", "normal,no-proc-macro", "--prefix", "none")
    used = {tuple(line.split()[:2]) for line in tree.splitlines()}
    users: dict[str, list[str]] = {}
    for crate in json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]:
        if crate["source"] and (crate["name"], "v" + crate["version"]) in used:
            files = sorted(Path(crate["manifest_path"]).parent.iterdir())
            notices = [file for file in files if file.name.upper().startswith(("LICEN", "COPYING", "NOTICE"))]
            texts = [file.read_text("utf-8", "replace").strip() for file in notices if file.is_file()]
            for text in texts or [f"The package has no licence file. Its source is at {crate['repository']}"]:
                users.setdefault(text, []).append(f"{crate['name']} {crate['version']} ({crate['license']})")
    for text, names in users.items():
        print("=" * 79, *names, "", text, "", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
