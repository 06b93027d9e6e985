"""Runs nodegraph.exe as a Windows user would. `check` runs this, with UNPACKED naming the unpacked archive."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
import urllib.request
from pathlib import Path
from threading import Timer

ROOT = Path(__file__).resolve().parents[2]
UNPACKED = Path(os.environ["UNPACKED"])
COMMAND = [ROOT / "tools/windows/wine", UNPACKED / "nodegraph.exe"]
DRIVES = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "wine/dosdevices")
CORPUS = ROOT.parent / "shared/corpus"
MANUAL = (ROOT / "docs/mapping/install.md").read_text()
PROJECT = r"D:\Mes cartes\été 地図"

QUAKE_MAP = """{
"classname" "worldspawn"
{
( -256 0 0 ) ( -256 1 0 ) ( -256 0 1 ) stone 0 0 0 1 1
( 256 0 0 ) ( 256 0 1 ) ( 256 1 0 ) stone 0 0 0 1 1
( 0 -256 0 ) ( 0 -256 1 ) ( 1 -256 0 ) stone 0 0 0 1 1
( 0 256 0 ) ( 1 256 0 ) ( 0 256 1 ) stone 0 0 0 1 1
( 0 0 -16 ) ( 1 0 -16 ) ( 0 1 -16 ) stone 0 0 0 1 1
( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 ) stone 0 0 0 1 1
}
}
{ "classname" "info_node" "origin" "-100 0 8" }
{ "classname" "info_node" "origin" "100 0 8" }
"""


def documented_parameters(heading):
    return re.search(rf"## {heading}.*?\| Parameters \| `(.*?)` \|", MANUAL, re.DOTALL)[1]


def expand(parameters, variables):
    """Splits a task's parameters and fills in its variables, as an editor does."""
    words = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', parameters)]
    return [re.sub(r"\$\{?(\w+)\}?", lambda found: variables[found[1]], word) for word in words]


class Windows(unittest.TestCase):
    """The samples are in PROJECT, and the drive E: is empty."""

    def setUp(self):
        scratch = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, scratch)
        for drive in "de":
            (scratch / drive).mkdir()
            (DRIVES / f"{drive}:").symlink_to(scratch / drive)
            self.addCleanup((DRIVES / f"{drive}:").unlink)
        self.project, self.other_drive = scratch / "d/Mes cartes/été 地図", scratch / "e"
        shutil.copytree(UNPACKED / "maps", self.project / "maps")

    def nodegraph(self, *arguments, status=0, folder=None, stdin=None):
        done = subprocess.run(
            [*COMMAND, *arguments], cwd=folder or self.project, input=stdin, capture_output=True, timeout=120
        )
        printed = (done.stdout + done.stderr).decode()
        self.assertEqual(done.returncode, status, printed)
        self.assertNotRegex(printed, r"\\\\\?\\|//\?/")
        return printed

    def start(self, *arguments):
        """Returns the lines that a command prints, for a minute at most."""
        process = subprocess.Popen(
            [*COMMAND, *arguments], cwd=self.project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        )
        limit = Timer(60, process.kill)
        limit.start()
        for cleanup in (process.stdout.close, process.wait, process.kill, limit.cancel):
            self.addCleanup(cleanup)
        return process.stdout

    def assert_sample(self, name):
        self.assertEqual(
            (self.project / f"graphs/{name}.graph").read_bytes(), (ROOT / f"graphs/{name}.graph").read_bytes()
        )

    def test_the_readme_route_prints_what_the_readme_shows(self):
        readme = (ROOT / "README.md").read_text()
        arguments = re.search(r"cargo run --release -- (.*)", readme)[1].replace("/", "\\").split()
        self.assertEqual(self.nodegraph(*arguments), re.search(r"```text\n(.*?)```", readme, re.DOTALL)[1])

    def test_every_spelling_of_a_path_gives_the_same_graph_in_the_same_place(self):
        spellings = [r"maps\outpost.vmf", r"MAPS\OutPost.VMF", r".\maps\..\maps/outpost.vmf", r"D:maps\outpost.vmf"]
        for path in [*spellings, rf"{PROJECT}\maps\outpost.vmf", rf"{PROJECT.upper()}\MAPS\OUTPOST.VMF"]:
            with self.subTest(path):
                self.nodegraph("compile", path)
                self.assert_sample("outpost")
                self.assertRegex(self.nodegraph("compile", spellings[0]), "^fresh")
                shutil.rmtree(self.project / "graphs")
        self.nodegraph("compile", rf"{PROJECT}\maps\valley.ron", folder=self.other_drive)
        self.assert_sample("valley")

    def test_a_wildcard_is_expanded(self):
        self.nodegraph("compile", r"maps\*.ron")
        for name in ("depot", "foundry", "harbour", "ruins", "valley"):
            self.assert_sample(name)
        self.assertIn("there is no such file", self.nodegraph("compile", r"maps\zz*.ron", status=2))

    def test_files_that_notepad_saved_give_the_same_graph(self):
        for file in self.project.glob("maps/**/*.*"):
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
        self.nodegraph("compile", r"maps\valley.ron", r"maps\outpost.vmf")
        self.assert_sample("valley")
        self.assert_sample("outpost")
        request = '\ufeff{"op": "reachable", "from": "start", "to": "start"}\r\n'.encode()
        self.assertEqual(self.nodegraph("query", r"graphs\outpost.graph", stdin=request), '{"reachable":true}\n')

    def test_a_map_can_import_a_level_on_another_drive(self):
        self.nodegraph("convert", r"maps\outpost.vmf", "-o", r"E:\nodes.ron")
        self.assertIn('"D:/Mes cartes/été 地図/maps/outpost.vmf"', (self.other_drive / "nodes.ron").read_text())
        self.assertIn("21 nodes", self.nodegraph("compile", r"E:\nodes.ron", "--game", PROJECT))

    def test_a_path_may_be_longer_than_260_characters(self):
        folder = "/".join(["a long name for a folder"] * 12)
        shutil.copytree(self.project / "maps", self.project / folder / "maps")
        self.nodegraph("compile", rf"{folder}\maps\outpost.vmf")
        self.assertTrue((self.project / folder / "graphs/outpost.graph").is_file())

    def test_no_spelling_of_a_maps_name_lets_an_output_replace_it(self):
        for path in (r"MAPS\RUINS.RON", "maps\\ruins.ron.", "maps\\ruins.ron "):
            self.assertIn("a map", self.nodegraph("dump", r"maps\depot.ron", "--format", "dot", "-o", path, status=2))
        self.assertEqual((self.project / "maps/ruins.ron").read_bytes(), (ROOT / "maps/ruins.ron").read_bytes())

    def test_an_output_can_be_discarded(self):
        self.assertRegex(self.nodegraph("compile", r"maps\depot.ron", "-o", "NUL"), "^built")
        self.assertEqual([path.name for path in self.project.iterdir()], ["maps"])

    def test_an_error_names_the_file_and_the_line(self):
        (self.project / "maps/cassée.ron").write_text("Map(\n  nodes: [Grund(at: (0, 0, 0))],\n)")
        self.assertRegex(self.nodegraph("compile", r"maps\cassée.ron", status=2), r"Grund(.|\n)*maps\\cassée.ron:2")

    def test_watch_rebuilds_after_each_kind_of_save(self):
        lines = self.start("compile", "--watch", rf"{PROJECT}\maps\outpost.vmf")
        builds = (line for line in lines if line.startswith("built"))
        next(builds)
        level, instance = self.project / "maps/outpost.vmf", self.project / "maps/instances/hut.vmf"
        level.write_text(level.read_text() + "\n")
        self.assertIn("outpost.vmf changed", next(builds))
        instance.with_suffix(".tmp").write_text(instance.read_text() + "\n")
        instance.with_suffix(".tmp").replace(instance)
        self.assertIn("hut.vmf changed", next(builds))

    def test_the_editor_saves_an_edit_and_undoes_it(self):
        lines = self.start("view", r"maps\depot.ron", "--watch", "--no-open")
        address = next(line.strip() for line in lines if line.startswith("http://"))
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def post(path, body):
            headers = {"Origin": re.match(r"http://[^/]*", address)[0]}
            with direct.open(
                urllib.request.Request(address + path, json.dumps(body).encode(), headers), timeout=60
            ) as answer:
                self.assertNotIn("error", json.load(answer))

        status = {"version": 0, "generation": 0}
        while not status["generation"]:
            with direct.open(f"{address}status?after={status['version']}", timeout=60) as answer:
                status = json.load(answer)
        file = self.project / "maps/depot.ron"
        post("edit", {"edits": [{"op": "add", "kind": "ground", "at": [-901, -401, 0]}]})
        self.assertIn("(-901, -401, 0)", file.read_text())
        post("undo", None)
        self.assertEqual(file.read_bytes(), (ROOT / "maps/depot.ron").read_bytes())

    def test_the_trenchbroom_task_and_profile_build_the_graph(self):
        (self.project / "my map.map").write_text(QUAKE_MAP)
        variables = {"MAP_DIR_PATH": PROJECT, "MAP_FULL_NAME": "my map.map", "MAP_BASE_NAME": "my map"}
        task = expand(documented_parameters("One task in TrenchBroom"), variables)
        self.assertRegex(self.nodegraph(*task, folder=self.other_drive), r"^built .*graphs\\my map.graph: 2 nodes")
        (profile,) = json.loads((UNPACKED / "tools/editors/CompilationProfiles.cfg").read_text())["profiles"]
        for task in profile["tasks"]:
            self.nodegraph(*expand(task["parameters"], variables))
        self.assertEqual((self.project / "my map.findings.pts").read_text(), "")

    @unittest.skipUnless(CORPUS.is_dir(), "the samples have no .bsp")
    def test_the_hammer_step_writes_the_ain_where_the_game_looks(self):
        shutil.copy(
            min(CORPUS.glob("source/**/*.bsp"), key=lambda file: file.stat().st_size), self.project / "maps/town.bsp"
        )
        step = expand(documented_parameters("One step in Hammer"), {"bspdir": rf"{PROJECT}\maps", "file": "town"})
        printed = self.nodegraph(*step, "--allow", "missing-collision", folder=self.other_drive)
        self.assertIn(rf"wrote {PROJECT}\maps\graphs\town.ain", printed)
        self.assertEqual((self.project / "maps/graphs/town.ain").read_bytes()[:4], (37).to_bytes(4, "little"))


if __name__ == "__main__":
    unittest.main()
