"""What the build tests share. CMakeLists.txt passes the settings in the environment."""

import fcntl
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
BUILD_TREE = Path(os.environ["TEST_BUILD_TREE"])
PREFIX = Path(os.environ["TEST_PREFIX"])
WORK = Path(os.environ["TEST_WORK"])
CMAKE = os.environ["TEST_CMAKE"]
CONFIG = os.environ["TEST_CONFIG"]
GENERATOR = os.environ["TEST_GENERATOR"]
FUNCTION = os.environ["TEST_FUNCTION"]
NVCC = os.environ["CUDACXX"]
CUCTOR = PREFIX / "bin/cuctor"


def run(*command, cwd=WORK, env=None, succeeds=True):
    """Returns the command's output, both streams together, if it ends as expected."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if (done.returncode == 0) != succeeds:
        raise AssertionError(f"{words} exited {done.returncode}:\n{done.stdout}")
    return done.stdout


def edit(path, old, new):
    text = path.read_text()
    if old not in text:
        raise AssertionError(f"{path} lacks '{old}'")
    path.write_text(text.replace(old, new))


def unwrapped(text):
    """Undoes the line breaks that CMake puts in its messages."""
    return " ".join(text.split())


def skip(reason):
    """Has CTest report the whole test as skipped."""
    print(f"\ntest skipped: {reason}")
    raise unittest.SkipTest(reason)


def share_detection(binary):
    """Gives a new build folder CMake's knowledge of the compilers, which takes seconds to gain."""
    folder = PREFIX.parent / ("detected" + CMAKE.replace("/", "_"))
    folder.mkdir(exist_ok=True)
    with open(folder / "CMakeLists.txt", "a") as project:
        fcntl.flock(project, fcntl.LOCK_EX)
        if not (folder / "build/cmake_install.cmake").exists():
            project.write("cmake_minimum_required(VERSION 3.25)\nproject(detect C CXX CUDA)\n")
            project.flush()
            run(CMAKE, "-S", folder, "-B", folder / "build", "-G", "Ninja")
    for found in folder.glob("build/CMakeFiles/[0-9]*/*.cmake"):
        copy = binary / found.relative_to(folder / "build")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(found, copy)
    names = r"\w+_COMPILER|CUDA_ARCHITECTURES|EXECUTABLE_FORMAT|PLATFORM_INFO_INITIALIZED"
    cache = (folder / "build/CMakeCache.txt").read_text()
    (binary / "CMakeCache.txt").write_text(
        "".join(re.findall(rf"(?m)^CMAKE_(?:{names}):.*\n", cache))
    )


class Project:
    """A private copy of one of projects/, with a build folder beside it."""

    def __init__(self, name, folder=WORK, prefix=PREFIX):
        self.source = folder / "source"
        self.binary = folder / "build"
        self.prefix = prefix
        self.env = {}
        shutil.copytree(HERE / "projects" / name, self.source)

    def configure(self, *options, succeeds=True, **variables):
        if not (self.binary / "CMakeCache.txt").exists():
            share_detection(self.binary)
        variables = {"CMAKE_PREFIX_PATH": self.prefix, "FUNCTION": FUNCTION, **variables}
        command = [CMAKE, "-S", self.source, "-B", self.binary, "-G", GENERATOR, *options]
        command += ["--no-warn-unused-cli", "-Werror=dev"]
        command += [f"-D{name}={value}" for name, value in variables.items()]
        return run(*command, env=self.env, succeeds=succeeds)

    def build(self, *options, succeeds=True):
        return run(CMAKE, "--build", self.binary, *options, env=self.env, succeeds=succeeds)

    def products(self):
        """When each object file and program was last written."""
        return {
            path: path.stat().st_mtime_ns
            for path in self.binary.rglob("*")
            if path.is_file() and (path.suffix == ".o" or os.access(path, os.X_OK))
        }

    def rebuild(self, *options):
        """Builds, and returns the names of the products that were written."""
        before = self.products()
        self.build(*options)
        return {path.name for path, time in self.products().items() if before.get(path) != time}


class TestCase(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        shutil.rmtree(WORK, ignore_errors=True)
        WORK.mkdir(parents=True)
