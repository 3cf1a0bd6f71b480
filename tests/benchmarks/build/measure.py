"""Measures whole `cuctor nvcc` commands against nvcc on code converted by hand, in alternation."""

import argparse
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
PROJECT_FILES = 40
PROJECT_FILES_WITH_OBJECTS = 2

OBJECTS = "Objects with constructors"
VARIABLES = "Only plain device variables"
NOTHING = "No device variable"
PROJECT = f"A clean build of {PROJECT_FILES} files"
EMPTY = "empty cache"
EDITED = "after an edit"


class Cost(NamedTuple):
    elapsed: float
    cpu: float  # User and system time, with that of all its children.
    mebibytes: float  # Of the largest process.


def run(*command):
    words = [str(word) for word in command]
    start = time.perf_counter()
    child = subprocess.Popen(words)
    _, status, usage = os.wait4(child.pid, 0)
    elapsed = time.perf_counter() - start
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"error: {' '.join(words)} exited {child.returncode}")
    return Cost(elapsed, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run_both(ours, theirs, turn):
    """Each side goes first in every other turn."""
    if turn % 2:
        return run(*ours), run(*theirs)
    other = run(*theirs)
    return run(*ours), other


def total(costs):
    elapsed, cpu, mebibytes = zip(*costs)
    return Cost(sum(elapsed), sum(cpu), max(mebibytes))


class Benchmark:
    def __init__(self, cuctor, nvcc, flags):
        self.cuctor = cuctor
        self.nvcc = nvcc
        self.flags = flags
        self.samples = defaultdict(list)

    def compile(self, source, *flags):
        return [self.nvcc, *self.flags, *flags, "-c", source, "-o", f"{Path(source).stem}.o"]

    def measure_file(self, name, turn):
        kinds = {NOTHING: []} if name == "plain" else {OBJECTS: [], VARIABLES: ["-DBY_HAND"]}
        by_hand = self.compile(HERE / f"{name}.cu", "-DBY_HAND")
        rival = run(*by_hand) if turn % 2 else None
        costs = {}
        for kind, flags in kinds.items():
            source = Path(shutil.copy(HERE / f"{name}.cu", "."))
            shutil.rmtree("cache", ignore_errors=True)
            costs[kind, EMPTY] = run(self.cuctor, *self.compile(source, *flags))
            source.write_text(source.read_text().replace("<<<1,", "<<<2,"))
            costs[kind, EDITED] = run(self.cuctor, *self.compile(source, *flags))
        rival = rival or run(*by_hand)
        for (kind, state), cost in costs.items():
            self.samples[kind, state, name].append((cost, rival))

    def measure_project(self):
        shutil.rmtree("cache", ignore_errors=True)
        Path("main.cpp").write_text("int main() {}\n")
        costs = []
        objects = {"ours": [], "theirs": []}
        for i in range(PROJECT_FILES):
            name = "small.cu" if i < PROJECT_FILES_WITH_OBJECTS else "plain.cu"
            text = re.sub(r"\b(window|smooth|scale|run)\b", rf"\1_{i}", (HERE / name).read_text())
            for side, names in objects.items():
                Path(f"{side}_{i}.cu").write_text(text)
                names.append(f"{side}_{i}.o")
            ours = [self.cuctor, *self.compile(f"ours_{i}.cu")]
            costs.append(run_both(ours, self.compile(f"theirs_{i}.cu", "-DBY_HAND"), i))
        link = [self.nvcc, *self.flags, "main.cpp", "-o", "program"]
        costs.append(run_both([self.cuctor, *link, *objects["ours"]], link + objects["theirs"], 0))
        self.samples[PROJECT, EMPTY, "project"].append(tuple(map(total, zip(*costs))))

    def report(self, heading, measure):
        print(f"\n{heading}: medians, and the range of the ratios of single rounds\n")
        print("| File | Input | When | cuctor | By hand | Ratio |\n" + "| --- " * 6 + "|")
        order = [OBJECTS, VARIABLES, NOTHING, PROJECT]
        for kind, state, name in sorted(self.samples, key=lambda row: order.index(row[0])):
            samples = self.samples[kind, state, name]
            pairs = [[getattr(cost, measure) for cost in pair] for pair in samples]
            ours, theirs = map(statistics.median, zip(*pairs))
            ratios = [a / b for a, b in pairs]
            ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"| {kind} | `{name}` | {state} | {ours:.2f} | {theirs:.2f} | {ratio} |")


def main():
    inputs = ["small", "plain", "eigen", "thrust", "project"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuctor", required=True, type=Path)
    parser.add_argument("--nvcc", default=os.environ.get("CUDACXX", "nvcc"))
    parser.add_argument("--eigen", default="/usr/include/eigen3", help="its include directory")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--inputs", nargs="+", choices=inputs, default=inputs)
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    flags = [
        "-arch=sm_90",
        "-w",
        "--expt-relaxed-constexpr",
        f"-I{Path(arguments.eigen).resolve()}",
    ]
    benchmark = Benchmark(arguments.cuctor.resolve(), arguments.nvcc, flags)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.pop("CUCTOR_CACHE_SIZE", None)
        os.environ["CUCTOR_CACHE_DIR"] = f"{folder}/cache"
        for turn in range(arguments.rounds):
            for name in arguments.inputs:
                print(f"round {turn + 1} of {arguments.rounds}: {name}", file=sys.stderr)
                if name == "project":
                    benchmark.measure_project()
                else:
                    benchmark.measure_file(name, turn)
    benchmark.report("CPU seconds", "cpu")
    benchmark.report("Elapsed seconds", "elapsed")
    benchmark.report("MiB of the largest process", "mebibytes")


if __name__ == "__main__":
    main()
