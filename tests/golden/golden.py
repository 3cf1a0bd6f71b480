"""Builds, runs and updates the goldens: what cuctor makes of each program in fixtures/.

    golden.py build NAME WORK    build the one in expected/, with warnings as errors
    golden.py run NAME WORK      run what was built, on a GPU
    golden.py update             rewrite expected/, if all of the new output compiles

The test golden.check compares them with the fixtures.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "gpu"))
import gpu  # noqa: E402

CUCTOR = os.environ["CUCTOR"]
NVCC = os.environ.get("CUDACXX", "nvcc")
ARCH = f"-arch={os.environ.get('CUDAARCH', 'sm_75')}"
STRICT = ["-Werror", "all-warnings", "-Xcompiler", "-Wall,-Wextra,-Werror"]


def run(*command):
    """Outputs name files by relative paths, so every command runs in this folder."""
    done = subprocess.run(
        command, cwd=HERE, stdout=subprocess.PIPE, text=True, errors="replace", check=False
    )
    if done.returncode != 0:
        sys.exit(f"{done.stdout}{' '.join(map(str, command[:4]))} ... exited {done.returncode}")
    return done.stdout


def compile_golden(name, folder, program):
    text = (HERE / f"fixtures/{name}.cu").read_text()
    mark = "".join(re.findall(r"(?m)^// cuctor-fixture:(.*)", text))
    options, _, flags = mark.replace("%S", "fixtures").partition(" -- ")
    if "--device-only" in options:
        flags += " -cubin"
    elif "--no-runtime" not in options:
        flags += " " + run(CUCTOR, "--cflags", "--libs")
    run(NVCC, f"{folder}/{name}.cu", "-o", program, ARCH, *STRICT, *shlex.split(flags))


def merged_names(program):
    """The weak symbols that mention a generated type, whose name is unique only in its file."""
    symbols = run("nm", "--demangle", "--defined-only", program).splitlines()
    weak = [line for line in symbols if re.match(r"\w+ [VWu] ", line)]
    # nvcc gives an unnamed namespace a name that no other file's has.
    weak = [re.sub(r"\(anonymous namespace\)(::~?\w+)+", "", line) for line in weak]
    return [line for line in weak if re.search(r"cuctor_(pod::\w|type_)", line)]


def build(name, work):
    Path(work).mkdir(parents=True, exist_ok=True)
    Path(work, name).unlink(missing_ok=True)
    compile_golden(name, "expected", Path(work, name))
    if merged := merged_names(Path(work, name)):
        sys.exit("\n".join(["the linker may replace these with another file's:", *merged]))


def run_on_gpu(name, work):
    gpu.require()
    if os.access(Path(work, name), os.X_OK):
        run(Path(work, name))
    else:
        print("skipped: a cubin has no program")
        sys.exit(gpu.SKIPPED)


def update():
    # Beside expected/, so that the paths in the output are the same.
    with tempfile.TemporaryDirectory(dir=HERE, prefix=".new") as staging:
        run(CUCTOR, "fixtures", "--out-dir", staging, "--", ARCH)
        for golden in sorted(Path(staging).glob("*.cu")):
            print(golden.name, flush=True)
            with tempfile.TemporaryDirectory() as work:
                compile_golden(golden.stem, Path(staging).name, Path(work, "program"))
        shutil.rmtree(HERE / "expected", ignore_errors=True)
        shutil.copytree(staging, HERE / "expected")
        shutil.copymode(HERE, HERE / "expected")


if __name__ == "__main__":
    {"build": build, "run": run_on_gpu, "update": update}[sys.argv[1]](*sys.argv[2:])
