"""A compiler cache behind cuctor gets hits across checkouts, and never serves a stale object."""

import json
import os
import shutil

from harness import CUCTOR, NVCC, WORK, Project, TestCase, edit, run, skip

HOST_ONLY = """
#ifdef __CUDA_ARCH__
constexpr int {name} = 0;
#else
constexpr int {name} = {value};
#endif
"""
# ccache does not trust a header that is as new as the compile.
NEW_FILES = "include_file_mtime,include_file_ctime"


def checkout(name):
    project = Project("small", WORK / name)
    (project.source / "offset.h").write_text(HOST_ONLY.format(name="offset", value=1))
    (project.source / "plain.h").write_text(HOST_ONLY.format(name="plain_value", value=7))
    return project


def edit_for_the_host_alone(project):
    """In a file that is rewritten, and in one that is not."""
    edit(project.source / "offset.h", "= 1", "= 2")
    edit(project.source / "plain.h", "= 7", "= 8")


def hits(env):
    lines = run("ccache", "--print-stats", env=env).splitlines()
    return sum(int(line.split()[1]) for line in lines if "cache_hit\t" in line)


class Ccache(TestCase):
    def build(self, name):
        project = checkout(name)
        project.env = {
            "CCACHE_DIR": WORK / "cache",
            "CCACHE_BASEDIR": WORK / name,
            "CMAKE_CUDA_COMPILER_LAUNCHER": "ccache",
        }
        project.configure()
        run("ccache", "--zero-stats", env=project.env)
        project.build()
        self.assertEqual(run(project.binary / "app"), "42 1 7\n")
        return project

    def test_two_checkouts(self):
        self.assertEqual(hits(self.build("first").env), 0)
        second = self.build("second")
        self.assertEqual(hits(second.env), 2)

        edit_for_the_host_alone(second)
        second.build()
        self.assertEqual(run(second.binary / "app"), "42 2 8\n")


class CcacheWithoutCMake(TestCase):
    def test_whatever_depfile_is_asked_for(self):
        choices = ([], ["-MMD"], ["-MD", "-MF", "named.d"], ["--options-file", "flags"])
        for number, flags in enumerate(choices):
            with self.subTest(flags):
                source = checkout(str(number)).source
                env = {"CCACHE_DIR": source / "cache", "CCACHE_SLOPPINESS": NEW_FILES}
                (source / "flags").write_text("-MMD")
                # A system header, which -MMD leaves out.
                header = source / "system/plain.h"
                header.parent.mkdir()
                (source / "plain.h").rename(header)
                command = [CUCTOR, "ccache", NVCC, "-isystem", "system", "-c", "plain.cu", *flags]
                objects = []
                for value in (7, 8, 8):
                    header.write_text(HOST_ONLY.format(name="plain_value", value=value))
                    run(*command, cwd=source, env=env)
                    objects.append((source / "plain.o").read_bytes())
                self.assertNotEqual(objects[0], objects[1])
                self.assertEqual(objects[1], objects[2])
                self.assertEqual(hits(env), 1)
                self.assertEqual(len(list(source.glob("*.d"))), 1 if flags else 0)

    def test_rewritten_source_with_no_named_output(self):
        source = checkout("unnamed").source
        env = {"CCACHE_DIR": source / "cache", "CCACHE_SLOPPINESS": NEW_FILES}
        for _ in range(2):
            run(CUCTOR, "ccache", NVCC, "-Iinclude", "-c", "main.cu", cwd=source, env=env)
        self.assertEqual(hits(env), 1)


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
        self.assertEqual(self.make(second), "42 2 8\n")

    def test_a_source_that_nvcc_gets_wrong(self):
        (WORK / "rows.cu").write_text("struct T { int v = 7; }; __device__ T rows[2][2];\n")
        run(CUCTOR, "sccache", NVCC, "-c", "rows.cu", "-o", "rows.o", env=self.env)
        self.assertIn("cuctor", run("nm", "rows.o"))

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
        self.assertEqual(run(project.binary / "app"), "42 2 8\n")
