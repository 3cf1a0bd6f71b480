"""Runs the commands and snippets in the manual.

A comment on the line before a fenced block says what to do with it. Each page has a folder of its
own, which holds a copy of examples/; the installed cuctor is on PATH, and its prefix is $PREFIX.

    <!-- test: run -->          run it in bash; it must succeed
    <!-- test: fails -->        run it; it must fail
    <!-- test: gpu -->          run it if there is a GPU
    <!-- test: output -->       its lines, split at "...", are in what the last command printed
    <!-- test: file NAME -->    write it to that file
    <!-- test: append NAME -->  add it to that file
    <!-- test: quotes PATH -->  it is an excerpt of that file of the repository
"""

import os
import re
import shutil
from pathlib import Path

import gpu
from harness import CHECKOUT, NVCC, PREFIX, WORK, TestCase, run, unwrapped

BLOCK = re.compile(r"^<!-- test: (\w+)(?: (\S+))? -->\n```\w*\n(.*?)^```$", re.M | re.S)
ENVIRONMENT = {
    "PATH": os.pathsep.join([f"{PREFIX}/bin", str(Path(NVCC).parent), os.environ["PATH"]]),
    "PREFIX": PREFIX,
    "CCACHE_DIR": WORK / "ccache",
}


class Docs(TestCase):
    def follow(self, page):
        text = page.read_text()
        blocks = BLOCK.findall(text)
        self.assertEqual(len(blocks), text.count("<!-- test:"), "a mark has no block")
        folder = WORK / page.stem
        shutil.copytree(PREFIX / "share/doc/cuctor/examples", folder / "examples")

        printed = ""
        for action, name, block in blocks:
            if action == "gpu" and not gpu.present():
                printed = None
            elif action in ("run", "fails", "gpu"):
                script = ["bash", "-eo", "pipefail", "-c", block]
                printed = run(*script, cwd=folder, env=ENVIRONMENT, succeeds=action != "fails")
            elif action == "output":
                for part in re.split(r"\n|\.\.\.", block) if printed is not None else []:
                    self.assertIn(unwrapped(part), unwrapped(printed))
            elif action in ("file", "append"):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with open(folder / name, "w" if action == "file" else "a") as file:
                    file.write(block)
            elif action == "quotes":
                self.assertIn(block, (CHECKOUT / name).read_text())
            else:
                self.fail(f"unknown mark '{action}'")
        return len(blocks)

    def test_every_page(self):
        followed = 0
        for page in [*CHECKOUT.glob("README.md"), *sorted(CHECKOUT.glob("docs/*.md"))]:
            with self.subTest(page.name):
                followed += self.follow(page)
        self.assertGreater(followed, 0)
