"""Compares the ray tracer's kernel with that of a copy converted by hand.

`build` needs cuctor and nvcc; `run` needs a GPU and cuobjdump, and may happen on another machine.
"""

import argparse
import difflib
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SIDES = ("cuctor", "by_hand")
ROUNDS = 9


def output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def convert_by_hand(sources):
    """Makes PODs of the scene's classes, and swaps its objects for those of by_hand.cuh."""
    for header in (sources / "geometry.cuh", sources / "scene.cuh"):
        text, objects, _ = header.read_text().partition("\n__constant__ ")
        text = re.sub(r"class (\w+)[^{;]*{\n public:\n", r"\g<0>  \1() = default;\n", text)
        header.write_text(text + ('#include "by_hand.cuh"\n' if objects else ""))
    shutil.copy(HERE / "by_hand.cuh", sources)


def build(folder, cuctor, architecture):
    nvcc = os.environ.get("CUDACXX", "nvcc")
    for side, compiler in zip(SIDES, ([cuctor, nvcc], [nvcc, "-DBY_HAND"])):
        sources = folder / f"{side}_sources"
        shutil.copytree(HERE.parents[2] / "examples/ray_tracer", sources, dirs_exist_ok=True)
        if side == "by_hand":
            convert_by_hand(sources)
        main = shutil.copy(HERE / "time_kernel.cu", sources)
        output_of(*compiler, f"-arch={architecture}", main, "-o", folder / side)


def instructions_of(program):
    functions = output_of("cuobjdump", "--dump-sass", program).split("Function : ")
    listing = "".join(text for text in functions if text.startswith("_Z6renderv"))
    found = re.findall(r"/\*[0-9a-f]{4,}\*/\s+(.*?) ?;", listing)
    if not found:
        sys.exit(f"error: cuobjdump shows no kernel in {program}")
    return found


def run(folder):
    times = {side: [] for side in SIDES}
    for turn in range(ROUNDS):
        for side in SIDES[:: 1 if turn % 2 else -1]:
            times[side].append(float(output_of(folder / side, folder / f"{side}.ppm").split()[-1]))
    if len({(folder / f"{side}.ppm").read_bytes() for side in SIDES}) != 1:
        sys.exit("error: the two programs draw different pictures")

    print("The ray tracer's kernel in ms: medians, and the range")
    times["ratio"] = [ours / theirs for ours, theirs in zip(*times.values())]
    for name, values in times.items():
        print(
            f"  {name:8} {statistics.median(values):.4f} ({min(values):.4f} to {max(values):.4f})"
        )

    ours, theirs = (instructions_of(folder / side) for side in SIDES)
    print(f"Its machine instructions: {len(ours)} with cuctor, {len(theirs)} by hand")
    difference = difflib.unified_diff(theirs, ours, "by hand", "cuctor", n=0, lineterm="")
    print("\n".join(difference) or "  identical")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["build", "run"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cuctor", default="cuctor")
    parser.add_argument("--arch", default="native")
    arguments = parser.parse_args()
    if arguments.step == "build":
        build(arguments.folder.resolve(), arguments.cuctor, arguments.arch)
    else:
        run(arguments.folder.resolve())


if __name__ == "__main__":
    main()
