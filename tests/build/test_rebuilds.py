"""A build redoes what a change affects and no more. An interrupted one leaves nothing stale."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from harness import CMAKE, FUNCTION, GENERATOR, PREFIX, WORK, Project, TestCase, edit, run, skip

MAIN = {"main.cu.o", "app"}
PLAIN = {"plain.cu.o", "app"}


class Rebuilds(TestCase):
    def check(self, rebuilt, printed):
        self.assertEqual(self.project.rebuild(), rebuilt)
        self.assertEqual(run(self.project.binary / "app"), printed + "\n")
        self.check_idle()

    def check_idle(self):
        before = self.project.products()
        self.assertNotIn("Rewriting", self.project.build())
        self.assertEqual(self.project.products(), before)

    def test_a_series_of_changes(self):
        prefix = shutil.copytree(PREFIX, WORK / "own prefix")
        self.project = project = Project("small", prefix=prefix)
        project.configure()
        self.check(MAIN | PLAIN, "42 1 7")

        with self.subTest("running CMake again"):
            project.configure()
            self.check_idle()
        with self.subTest("a header that is rewritten"):
            edit(project.source / "include/gain.cuh", "gain(21)", "gain(22)")
            self.check(MAIN, "44 1 7")
        with self.subTest("a header of the file that is not"):
            edit(project.source / "plain.h", "7", "8")
            self.check(PLAIN, "44 1 8")
        with self.subTest("one source's flag"):
            project.configure(DEFINITION="EXTRA=100")
            # CMake's Makefiles keep all of a target's flags in one file.
            self.check(MAIN if GENERATOR == "Ninja" else MAIN | PLAIN, "144 1 8")
        with self.subTest("a new cuctor"):
            (prefix / "bin/cuctor").touch()
            # cuctor_target() leaves plain.cu to nvcc, so that object does not depend on cuctor.
            self.check(MAIN if FUNCTION == "cuctor_target" else MAIN | PLAIN, "144 1 8")


class MoreRebuilds(Rebuilds):
    def test_a_series_of_changes(self):
        self.project = project = Project("small")
        gain = project.source / "include/gain.cuh"
        project.configure()
        self.check(MAIN | PLAIN, "42 1 7")

        with self.subTest("the source"):
            edit(project.source / "main.cu", "offset, plain", "offset + 1, plain")
            self.check(MAIN, "42 2 7")
        with self.subTest("a header that is not rewritten"):
            edit(project.source / "offset.h", "1", "2")
            self.check(MAIN, "42 3 7")
        with self.subTest("a mistake, and its correction"):
            edit(gain, "gain(21)", "gain(twenty)")
            self.assertIn("include/gain.cuh", project.build(succeeds=False))
            project.build(succeeds=False)
            edit(gain, "gain(twenty)", "gain(20)")
            self.check(MAIN, "40 3 7")
        with self.subTest("an include folder that hides the header"):
            other = shutil.copytree(gain.parent, project.source / "other")
            gain = other / gain.name
            edit(gain, "gain(20)", "gain(5)")
            project.configure(HEADERS=other)
            self.check(MAIN | PLAIN, "10 3 7")
        with self.subTest("an option of cuctor's"):
            project.configure(OPTIONS="BAKE")
            self.check(MAIN | PLAIN, "10 3 7")
        with self.subTest("a header that no longer needs cuctor"):
            edit(gain, "__constant__ Gain gain(5)", "constexpr struct { int value; } gain{6}")
            self.check(MAIN, "6 3 7")


def kill_session(leader):
    """Kills a process that leads a session, and what it started: Ninja's jobs have own groups."""
    os.killpg(leader.pid, signal.SIGKILL)
    while members := session_members(leader.pid):
        for member in members:
            with contextlib.suppress(ProcessLookupError):
                os.kill(member, signal.SIGKILL)
    leader.wait()


def session_members(session):
    members = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, its_session = stat.read_text().rpartition(")")[2].split()[:4]
            if int(its_session) == session and state != "Z":
                members.append(int(stat.parent.name))
    return members


class Killed(TestCase):
    def test_the_next_build_is_right(self):
        project = Project("small")
        project.configure()
        project.build()
        gain = project.source / "include/gain.cuh"
        gain.touch()
        start = time.monotonic()
        project.build()
        duration = time.monotonic() - start

        moments = 6
        for moment in range(1, moments):
            edit(gain, f"gain({20 + moment})", f"gain({21 + moment})")
            build = subprocess.Popen(
                [CMAKE, "--build", project.binary],
                env={**os.environ, "TMPDIR": str(WORK)},
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
            time.sleep(duration * moment / moments)
            kill_session(build)
            project.build()
            self.assertEqual(run(project.binary / "app"), f"{2 * (21 + moment)} 1 7\n")


class FullDisk(TestCase):
    """Builds on a small tmpfs, in a mount namespace of its own."""

    def test_the_build_fails_and_then_recovers(self):
        if "TEST_IN_NAMESPACE" not in os.environ:
            unshare = ["unshare", "--map-root-user", "--mount"]
            if subprocess.run([*unshare, "true"], check=False).returncode:
                skip("no user namespaces")
            run(*unshare, sys.executable, "-m", "unittest", self.id(),
                cwd=Path(__file__).parent, env={"TEST_IN_NAMESPACE": 1})  # fmt: skip
            return

        project = Project("small")
        project.binary.mkdir()
        run("mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", project.binary)
        project.configure()
        project.build()
        edit(project.source / "include/gain.cuh", "gain(21)", "gain(22)")
        filler = project.binary / "filler"
        with contextlib.suppress(OSError):
            filler.write_bytes(bytes(16 << 20))
        self.assertIn("No space left", project.build(succeeds=False))
        filler.unlink()
        project.build()
        self.assertEqual(run(project.binary / "app"), "44 1 7\n")
