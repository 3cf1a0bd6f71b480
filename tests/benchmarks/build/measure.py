"""Measures what cuctor adds to a build, against nvcc alone, in alternating runs."""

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

# The highest ratios wanted: for a small file, and for one with Eigen or Thrust.
FIRST = ("first rewrite / nvcc -c of the result", 0.40, 0.20)
UNCACHED = ("  with the cache off", None, None)
AGAIN = ("rewrite after an edit / the same", 0.12, 0.04)
MEMORY = ("peak memory of the first rewrite / nvcc's", 0.7, 0.7)
WRAPPED = ("cuctor nvcc -c, nothing to do / nvcc -c", 1.08, 1.03)
WRAPPED_CHILD = ("  / the nvcc that it ran", 1.08, 1.03)
RESULT = ("nvcc -c of the result / by hand", 1.05, None)
PROJECT = (f"clean build of {PROJECT_FILES} files / by hand", 1.05, None)


class Cost(NamedTuple):
    elapsed: float
    cpu: float  # User and system time, with that of all its children.
    own_cpu: float  # Of its first thread.
    mebibytes: float  # Of the largest process.

    def of_children(self):
        return self._replace(elapsed=self.elapsed - self.own_cpu, cpu=self.cpu - self.own_cpu)


def run(*command, cache_size=""):
    words = [str(word) for word in command]
    start = time.perf_counter()
    child = subprocess.Popen(words, env={**os.environ, "CUCTOR_CACHE_SIZE": cache_size})
    # Until it is reaped, the kernel can still tell the command's own time from its children's.
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    elapsed = time.perf_counter() - start
    own_cpu = int(Path(f"/proc/{child.pid}/schedstat").read_text().split()[0]) / 1e9
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        sys.exit(f"error: {' '.join(words)} exited {child.returncode}")
    return Cost(elapsed, usage.ru_utime + usage.ru_stime, own_cpu, usage.ru_maxrss / 1024)


def run_both(ours, theirs, turn):
    """Each side goes first in every other turn."""
    if turn % 2:
        return run(*ours), run(*theirs)
    other = run(*theirs)
    return run(*ours), other


class Benchmark:
    def __init__(self, cuctor, nvcc, flags):
        self.cuctor = cuctor
        self.nvcc = nvcc
        self.flags = flags
        self.include = f"-I{cuctor.parents[1] / 'include'}"
        self.samples = defaultdict(list)

    def compile(self, source, *flags):
        return [self.nvcc, *self.flags, *flags, "-c", source, "-o", f"{Path(source).stem}.o"]

    def note(self, row, name, ours, theirs):
        self.samples[row, name].append((ours, theirs))

    def measure_rewriting(self, name, turn):
        source = Path(shutil.copy(HERE / f"{name}.cu", "."))
        rewrite = [self.cuctor, source, "-o", "result.cu", "--nvcc", self.nvcc, "--", *self.flags]
        shutil.rmtree("cache", ignore_errors=True)
        uncached = run(*rewrite, cache_size="0")
        first = run(*rewrite)
        source.write_text(source.read_text().replace("<<<1,", "<<<2,"))
        again = run(*rewrite)
        result, by_hand = run_both(
            self.compile("result.cu", self.include), self.compile(source, "-DBY_HAND"), turn
        )
        self.note(FIRST, name, first, result)
        self.note(UNCACHED, name, uncached, result)
        self.note(AGAIN, name, again, result)
        self.note(MEMORY, name, first, result)
        self.note(RESULT, name, result, by_hand)
        self.measure_wrapper(name, by_hand)

    def measure_wrapper(self, name, alone=None):
        command = self.compile(HERE / f"{name}.cu", "-DBY_HAND")
        wrapped = run(self.cuctor, *command)
        self.note(WRAPPED, name, wrapped, alone or run(*command))
        self.note(WRAPPED_CHILD, name, wrapped, wrapped.of_children())

    def measure_project(self):
        shutil.rmtree("cache", ignore_errors=True)
        Path("main.cpp").write_text("int main() {}\n")
        costs = []
        objects = {"ours": [], "theirs": []}
        for i in range(PROJECT_FILES):
            text = (
                HERE / ("small.cu" if i < PROJECT_FILES_WITH_OBJECTS else "plain.cu")
            ).read_text()
            text = re.sub(r"\b(window|smooth|scale|run)\b", rf"\1_{i}", text)
            for side, names in objects.items():
                Path(f"{side}_{i}.cu").write_text(text)
                names.append(f"{side}_{i}.o")
            ours = [self.cuctor, *self.compile(f"ours_{i}.cu")]
            costs.append(run_both(ours, self.compile(f"theirs_{i}.cu", "-DBY_HAND"), i))
        link = [self.nvcc, *self.flags, "main.cpp", "-o", "program"]
        costs.append(run_both([self.cuctor, *link, *objects["ours"]], link + objects["theirs"], 0))
        self.note(PROJECT, "project", *(Cost(*map(sum, zip(*side))) for side in zip(*costs)))

    def report(self):
        times = (FIRST, UNCACHED, AGAIN, WRAPPED, WRAPPED_CHILD, RESULT, PROJECT)
        self.report_table("Elapsed seconds", "elapsed", times)
        self.report_table("CPU seconds", "cpu", times)
        self.report_table("MiB", "mebibytes", [MEMORY])

    def report_table(self, heading, measure, rows):
        print(f"\n{heading}: medians, and the range of the ratios of single rounds")
        print(f"{'':43}{'input':8}{'cuctor':>8}{'against':>9}{'ratio':>7}{'':18}target")
        for row in rows:
            title, small_target, large_target = row
            for name in [name for sampled, name in self.samples if sampled == row]:
                pairs = [
                    (getattr(ours, measure), getattr(theirs, measure))
                    for ours, theirs in self.samples[row, name]
                ]
                ours, theirs = map(statistics.median, zip(*pairs))
                ratios = [a / b for a, b in pairs]
                ratio = statistics.median(ratios)
                line = f"{title:43}{name:8}{ours:8.2f}{theirs:9.2f}{ratio:7.3f}"
                line += f" ({min(ratios):.3f} to {max(ratios):.3f})"
                if target := large_target if name in ("eigen", "thrust") else small_target:
                    line += f" {target:.2f} {'met' if ratio <= target else 'MISSED'}"
                print(line)
                title = ""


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
        os.environ["CUCTOR_CACHE_DIR"] = f"{folder}/cache"
        for turn in range(arguments.rounds):
            for name in arguments.inputs:
                print(f"round {turn + 1} of {arguments.rounds}: {name}", file=sys.stderr)
                if name == "project":
                    benchmark.measure_project()
                elif name == "plain":
                    benchmark.measure_wrapper(name)
                else:
                    benchmark.measure_rewriting(name, turn)
    benchmark.report()


if __name__ == "__main__":
    main()
