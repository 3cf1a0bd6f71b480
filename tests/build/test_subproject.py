"""cuctor inside another project, by add_subdirectory() or FetchContent."""

import os
import shutil
import sys
from pathlib import Path

from harness import CHECKOUT, CMAKE, HERE, WORK, Project, TestCase, run


def publish():
    """Returns the URL of a new repository with the files that a subproject needs."""
    repository = WORK / "cuctor.git"
    for folder in ("cmake", "runtime", "tool"):
        shutil.copytree(CHECKOUT / folder, repository / folder)
    shutil.copy(CHECKOUT / "CMakeLists.txt", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    run(*git, "init", "--initial-branch=main")
    run(*git, "add", ".")
    run(*git, "commit", "--no-gpg-sign", "--message=Publish")
    return repository.as_uri()


class Subproject(TestCase):
    def configure(self, name, **where):
        project = Project("parent", WORK / name)
        shutil.copy(CHECKOUT / "examples/array/main.cu", project.source)
        # projects/parent itself fails if a setting has changed.
        project.configure(
            CUCTOR_LLVM_CONFIG=os.environ["TEST_LLVM_CONFIG"],
            CMAKE_CXX_COMPILER_LAUNCHER=f"{sys.executable};{HERE / 'reuse_object.py'}",
            **where,
        )
        ctest = Path(CMAKE).with_name("ctest")
        self.assertIn("Total Tests: 0", run(ctest, "--show-only", cwd=project.binary))
        self.assertFalse((project.binary / "compile_commands.json").exists())
        self.assertFalse((project.binary / "CPackConfig.cmake").exists())
        return project

    def build(self, project):
        project.build("--parallel", "2")
        self.assertIn("cuctor", run("nm", project.binary / "array"))
        self.assertEqual(project.rebuild(), set())

        prefix = project.binary / "installed"
        run(CMAKE, "--install", project.binary, "--prefix", prefix)
        self.assertEqual([path.name for path in prefix.rglob("*") if path.is_file()], ["array"])

    def test_fetch_content(self):
        project = self.configure("fetched", REPOSITORY=publish())
        self.build(project)

        # One build makes the new tool and then uses it.
        (project.binary / "_deps/cuctor-src/tool/src/main.cpp").touch()
        self.assertLessEqual({"cuctor", "main.cu.o", "array"}, project.rebuild())
        self.assertEqual(project.rebuild(), set())

    def test_add_subdirectory(self):
        self.build(self.configure("added", CHECKOUT=CHECKOUT))
