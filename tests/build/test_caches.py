"""A compiler cache behind cuctor gets hits across checkouts, and never serves a stale object."""

import json
import os
import shutil

from harness import CUCTOR, FUNCTION, NVCC, WORK, Project, TestCase, edit, run, skip

HOST_ONLY = """
#ifdef __CUDA_ARCH__
constexpr int offset = 0;
#else
constexpr int offset = 1;
#endif
"""


def checkout(name):
    project = Project("small", WORK / name)
    (project.source / "offset.h").write_text(HOST_ONLY)
    return project


def edit_for_the_host_alone(project):
    edit(project.source / "offset.h", "offset = 1", "offset = 2")


class Ccache(TestCase):
    def build(self, name):
        project = checkout(name)
        project.env = {
            "CCACHE_DIR": WORK / "cache",
            "CCACHE_BASEDIR": WORK / name,
            "CMAKE_CUDA_COMPILER_LAUNCHER": "ccache",
        }
        # A custom command does not know that a cache follows, so it goes by the prefix map.
        mapped = f'"-ffile-prefix-map={WORK / name}=."' if FUNCTION == "cuctor_generate" else ""
        project.configure(CMAKE_CUDA_FLAGS=mapped)
        run("ccache", "--zero-stats", env=project.env)
        project.build()
        self.assertEqual(run(project.binary / "app"), "42 1 7\n")
        return project

    def hits(self):
        lines = run("ccache", "--print-stats", env={"CCACHE_DIR": WORK / "cache"}).splitlines()
        return sum(int(line.split()[1]) for line in lines if "cache_hit\t" in line)

    def test_two_checkouts(self):
        self.build("first")
        self.assertEqual(self.hits(), 0)
        second = self.build("second")
        self.assertEqual(self.hits(), 2)

        edit_for_the_host_alone(second)
        second.build()
        self.assertEqual(run(second.binary / "app"), "42 2 7\n")


class Sccache(TestCase):
    def setUp(self):
        if not shutil.which("sccache"):
            skip("no sccache")
        # A server of its own. An abstract socket has no path that could be too long.
        self.env = {
            "SCCACHE_DIR": WORK / "cache",
            "SCCACHE_SERVER_UDS": f"\\x00cuctor-{os.getpid()}",
        }
        run("sccache", "--start-server", env=self.env)
        self.addCleanup(run, "sccache", "--stop-server", env=self.env)

    def count(self, what):
        stats = json.loads(run("sccache", "--show-stats", "--stats-format=json", env=self.env))
        return sum(stats["stats"][what]["counts"].values())

    def misses(self):
        return self.count("cache_misses")

    def make(self, project):
        run("make", f"NVCC={CUCTOR} sccache {NVCC}", cwd=project.source, env=self.env)
        return run(project.source / "app")

    def test_two_checkouts(self):
        self.assertEqual(self.make(checkout("first")), "42 1 7\n")
        hits = self.count("cache_hits")
        # In another folder, the steps whose command names the source's absolute path run again.
        self.assertEqual(self.make(checkout("second")), "42 1 7\n")
        self.assertGreater(self.count("cache_hits"), hits)
        # At the same path, as on two machines of a farm, none does.
        misses = self.misses()
        shutil.rmtree(WORK / "second")
        second = checkout("second")
        self.assertEqual(self.make(second), "42 1 7\n")
        self.assertEqual(self.misses(), misses)

        edit_for_the_host_alone(second)
        self.assertEqual(self.make(second), "42 2 7\n")

    def test_as_a_launcher(self):
        project = checkout("launcher")
        project.env = {**self.env, "CMAKE_CUDA_COMPILER_LAUNCHER": "sccache"}
        project.configure()
        project.build()
        misses = self.misses()
        self.assertGreater(misses, 0)
        project.build("--clean-first")
        self.assertEqual(self.misses(), misses)

        edit_for_the_host_alone(project)
        project.build()
        self.assertEqual(run(project.binary / "app"), "42 2 7\n")


class PrefixMap(TestCase):
    def generate(self, name):
        source = Project("small", WORK / name).source
        (source / "out").mkdir()
        flags = [f"-I{source}/include", f"-Xcompiler=-ffile-prefix-map={source}=."]
        run(CUCTOR, source / "main.cu", "-o", source / "out/main.cu", "--", *flags, cwd=source)
        files = [path for path in (source / "out").rglob("*") if path.is_file()]
        return {path.relative_to(source): path.read_text() for path in files}

    def test_two_checkouts_generate_the_same_bytes(self):
        first = self.generate("first")
        self.assertEqual(len(first), 2, "the source and its rewritten header")
        self.assertEqual(first, self.generate("second/deeper"))
