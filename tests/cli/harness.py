"""What the command-line tests share. CMakeLists.txt passes the tools in the environment."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

CUCTOR = os.environ["CUCTOR"]
NVCC = os.environ["CUDACXX"]

GAIN = "struct Gain { int v; Gain(int v = 1) : v(v) {} };\n"
REFUSED = GAIN + "__constant__ Gain gain(2);\n"
ACCEPTED = "__constant__ int plain = 1;\n"


class TestCase(unittest.TestCase):
    """Each test has an empty folder, in which its commands run."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def script(self, name, text):
        path = self.write(name, f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def read(self, name):
        return (self.folder / name).read_bytes().decode(errors="surrogateescape")

    def files(self):
        return {str(p.relative_to(self.folder)) for p in self.folder.rglob("*") if not p.is_dir()}

    def command(self, *words, status=0, env=None, **options):
        done = subprocess.run(
            words,
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            timeout=300,
            check=False,
            **options,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{words}\n{done.stdout}{done.stderr}")
        return done

    def cuctor(self, *words, **options):
        return self.command(CUCTOR, *words, **options)

    def fails(self, pattern, *words, status=1, **options):
        """Also checks that the failure leaves no file behind."""
        before = self.files()
        done = self.cuctor(*words, status=status, **options)
        self.assertRegex(done.stderr, pattern)
        self.assertEqual(self.files(), before)

    def objects(self, *words):
        """The objects that --list reports, by name."""
        listing = json.loads(self.cuctor("--list=json", *words).stdout)
        return {o["name"]: o for file in listing["files"] for o in file["objects"]}

    def compile(self, source, *flags):
        cflags = self.cuctor("--cflags").stdout.split()
        return self.command(NVCC, "-c", source, "-o", "compiled.o", *cflags, *flags)
