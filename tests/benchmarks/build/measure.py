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
OWN_HEADER = "Objects, behind a header of its own"
MANY = "1,000 objects"
GROWTH = "5,000 objects, against 500"
BAKED = "Baking a 4 MB table"
ARRAY = "Rewriting a large array"
PROJECT = f"A clean build of {PROJECT_FILES} files"
EMPTY = "empty cache"
EDITED = "after an edit"

GAIN = """\
struct Gain {
#ifndef BY_HAND
  explicit Gain(float decibels) { set(decibels); }
#endif
  void set(float decibels) { factor = decibels / 20; }
  float factor;
};
"""
TABLE = """\
struct Table {
#ifndef BY_HAND
  Table() { fill(); }
#endif
  void fill() { for (int i = 0; i < 1 << 20; ++i) values[i] = 1.0f / (i + 1); }
  float values[1 << 20];
};
__device__ Table table;
__global__ void read(float* out, int i) { *out = table.values[i]; }
#ifdef BY_HAND
void upload(Table& value) { value.fill(); cudaMemcpyToSymbol(table, &value, sizeof value); }
#endif
"""
ARRAYS = {
    "2 million, with member defaults": "struct P { float x = 0, y = 0, z = 0; };\n"
    "__device__ P points[1 << 21];\n",
    "200 million, with {}": "__device__ int counts[200000000] = {};\n",
}


def many_objects(count):
    def each(line):
        return "".join(line.format(i=i) + "\n" for i in range(count))

    upload = "value.set({i}); cudaMemcpyToSymbol(gain{i}, &value, sizeof value);"
    return (
        f"{GAIN}#ifdef BY_HAND\n{each('__constant__ Gain gain{i};')}"
        f"void upload() {{\nGain value;\n{each(upload)}}}\n"
        f"#else\n{each('__constant__ Gain gain{i}({i});')}#endif\n"
        f"__global__ void read(float* out) {{\n{each('out[{i}] = gain{i}.factor;')}}}\n"
    )


def write(name, text):
    Path(name).write_text(text)
    return Path(name)


def empty_cache():
    shutil.rmtree("cache", ignore_errors=True)


class Cost(NamedTuple):
    elapsed: float
    cpu: float  # User and system time, with that of all its children.
    mebibytes: float  # Of the largest process.


def run(*command):
    words = [str(word) for word in command]
    start = time.perf_counter()
    child = subprocess.Popen(words, stdout=subprocess.DEVNULL)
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
        text = (HERE / f"{name}.cu").read_text()
        cases = {OBJECTS: (text, []), VARIABLES: (text, ["-DBY_HAND"])}
        if name == "plain":
            cases = {NOTHING: (text, [])}
        elif name == "small":
            head, kernel, rest = text.partition("__global__")
            write("own.cuh", head)
            cases[OWN_HEADER] = (f'#include "own.cuh"\n{kernel}{rest}', [])
        by_hand = self.compile(HERE / f"{name}.cu", "-DBY_HAND")
        rival = run(*by_hand) if turn % 2 else None
        costs = {}
        for kind, (text, flags) in cases.items():
            empty_cache()
            for state, version in ((EMPTY, text), (EDITED, text.replace("<<<1,", "<<<2,"))):
                source = write(f"{name}.cu", version)
                costs[kind, state] = run(self.cuctor, *self.compile(source, *flags))
        rival = rival or run(*by_hand)
        for (kind, state), cost in costs.items():
            self.samples[kind, state, name].append((cost, rival))

    def measure_cold(self, kind, name, ours, theirs, turn):
        empty_cache()
        self.samples[kind, EMPTY, name].append(run_both([self.cuctor, *ours], theirs, turn))

    def measure_many(self, name, turn):
        source = write("many.cu", many_objects(1000))
        self.measure_cold(MANY, name, self.compile(source), self.compile(source, "-DBY_HAND"), turn)

    def measure_growth(self, name, _turn):
        costs = []
        for count in (5000, 500):
            empty_cache()
            costs.append(run(self.cuctor, *self.compile(write("many.cu", many_objects(count)))))
        self.samples[GROWTH, EMPTY, name].append(costs)

    def measure_table(self, name, turn):
        source = write("table.cu", TABLE)
        ours = ["--bake", *self.compile(source)]
        self.measure_cold(BAKED, name, ours, self.compile(source, "-DBY_HAND"), turn)

    def measure_arrays(self, _name, _turn):
        """The rewrite alone, against that of the same file with no array."""
        text = f"{GAIN}__constant__ Gain gain(1);\n"
        for name, array in ARRAYS.items():
            costs = []
            for extra in (array, ""):
                empty_cache()
                source = write("array.cu", text + extra)
                costs.append(run(self.cuctor, source, "--nvcc", self.nvcc, "--", *self.flags))
            self.samples[ARRAY, EMPTY, name].append(costs)

    def measure_project(self, _name, _turn):
        empty_cache()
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
        print("| File | Input | When | cuctor | Rival | Ratio |\n" + "| --- " * 6 + "|")
        order = [OBJECTS, OWN_HEADER, VARIABLES, NOTHING, MANY, GROWTH, BAKED, ARRAY, PROJECT]
        for kind, state, name in sorted(self.samples, key=lambda row: order.index(row[0])):
            samples = self.samples[kind, state, name]
            pairs = [[getattr(cost, measure) for cost in pair] for pair in samples]
            ours, theirs = map(statistics.median, zip(*pairs))
            ratios = [a / b for a, b in pairs]
            ratio = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"| {kind} | `{name}` | {state} | {ours:.2f} | {theirs:.2f} | {ratio} |")


def main():
    inputs = ["small", "plain", "eigen", "thrust", "many", "growth", "table", "arrays", "project"]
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
                getattr(benchmark, f"measure_{name}", benchmark.measure_file)(name, turn)
    benchmark.report("CPU seconds", "cpu")
    benchmark.report("Elapsed seconds", "elapsed")
    benchmark.report("MiB of the largest process", "mebibytes")


if __name__ == "__main__":
    main()
