"""Builds or runs one program under cases/: `case.py build|run CASE OUT`.

A case is an ordinary CUDA program that checks itself: a .cu file, or a folder of sources. It is
built by $CUCTOR and $CUDACXX for the architecture $CUDAARCH. Comments in it may say more:

    // flags: ...       more flags for nvcc
    // cuctor: ...      options for cuctor
    // build: ...       a shell command to use instead of the usual one; it has $NVCC and $OUT
    // refused: NAME    the build exits 1 with an error that quotes NAME, and leaves no output
    // prints: TEXT     the program's output contains TEXT
    // aborts: TEXT     the program fails with a message that contains TEXT
"""

import argparse
import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import gpu
from process import execute

CASES = Path(__file__).resolve().parent / "cases"


class Case:
    def __init__(self, path):
        self.folder = path if path.is_dir() else path.parent
        self.sources = sorted(path.glob("*.c*")) if path.is_dir() else [path]
        self.text = "".join(source.read_text() for source in self.sources)

    def mark(self, name):
        return "\n".join(re.findall(rf"^// {name}: (.*)$", self.text, re.MULTILINE))

    def build_script(self):
        standard = [] if "-std=" in self.mark("flags") else ["-std=c++17"]
        compiler = [os.environ["CUCTOR"], *self.mark("cuctor").split(), os.environ["CUDACXX"]]
        compiler += [*standard, f"-arch={os.environ['CUDAARCH']}", f"-I{CASES}"]
        units = shlex.join(source.name for source in self.sources if source.suffix == ".cu")
        script = self.mark("build") or f'$NVCC {units} {self.mark("flags")} -o "$OUT/program"'
        return script.replace("$NVCC", shlex.join(compiler))


def expect(condition, complaint):
    if not condition:
        sys.exit(f"FAILED: {complaint}")


def build(case, out):
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    status, output = execute(["sh", "-ec", case.build_script()], case.folder, OUT=str(out))
    print(output, end="")
    if refused := case.mark("refused"):
        expect(status == 1, f"the build should exit 1, not {status}")
        expect(re.search(rf"error:.*'{refused}'", output), f"no error names '{refused}'")
        expect(not any(out.iterdir()), "the refused build left output behind")
    else:
        expect(status == 0, f"the build exited {status}")


def run(case, out):
    status, output = execute(["./program"], out)
    print(output, end="")
    expect(bool(status) == bool(case.mark("aborts")), f"the program exited {status}")
    wanted = case.mark("aborts") or case.mark("prints")
    expect(wanted in output, f"the output lacks '{wanted}'")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["build", "run"])
    parser.add_argument("case", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--needs-gpu", action="store_true", help="skip where there is none")
    arguments = parser.parse_args()
    if arguments.needs_gpu:
        gpu.require()
    action = build if arguments.action == "build" else run
    action(Case(arguments.case.resolve()), arguments.out.resolve())


if __name__ == "__main__":
    main()
