"""Checks, runs and updates the goldens: what cuctor makes of each program in fixtures/.

    golden.py check NAME WORK    compare with expected/, then build with warnings as errors
    golden.py run NAME WORK      run what was built, on a GPU
    golden.py update             rewrite expected/, if all of the new output compiles

A fixture may start with `// flags: ...` for nvcc and `// cuctor: ...` for cuctor.
"""

import os
import re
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


def marks(name, mark):
    text = (HERE / f"fixtures/{name}.cu").read_text()
    return " ".join(re.findall(rf"(?m)^// {mark}:(.*)", text)).split()


def rewrite(name, folder, *options):
    files = [f"fixtures/{name}.cu", "--out-dir", folder]
    run(CUCTOR, *files, *options, *marks(name, "cuctor"), "--", ARCH, *marks(name, "flags"))


def build(name, folder, program):
    flags = [ARCH, *STRICT, *marks(name, "flags"), *run(CUCTOR, "--cflags", "--libs").split()]
    run(NVCC, f"{folder}/{name}.cu", "-o", program, *flags)


def check(name, work):
    Path(work).mkdir(parents=True, exist_ok=True)
    Path(work, name).unlink(missing_ok=True)
    rewrite(name, "expected", "--check")
    build(name, "expected", Path(work, name))


def run_on_gpu(name, work):
    gpu.require()
    run(Path(work, name))


def update():
    # Beside expected/, so that the paths in the output are the same.
    with tempfile.TemporaryDirectory(dir=HERE, prefix=".new") as staging:
        folder = Path(staging).name
        for fixture in sorted(HERE.glob("fixtures/*.cu")):
            print(fixture.name, flush=True)
            rewrite(fixture.stem, folder)
            with tempfile.TemporaryDirectory() as work:
                build(fixture.stem, folder, Path(work, "program"))
        shutil.rmtree(HERE / "expected", ignore_errors=True)
        shutil.copytree(staging, HERE / "expected")
        shutil.copymode(HERE, HERE / "expected")


if __name__ == "__main__":
    {"check": check, "run": run_on_gpu, "update": update}[sys.argv[1]](*sys.argv[2:])
