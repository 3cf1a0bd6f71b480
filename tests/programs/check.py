#!/usr/bin/env python3
"""Compares random programs, built with cuctor, with the same sources as plain C++.

    check.py --gpu --programs 2000 --cuctor PATH --failures FOLDER
    check.py --stand-in LIBRARY      runs no device code, and so leaves out a few features
    check.py --plain                 checks the generator itself, with sanitizers

A program is right, refused (by an error or a stop that names one of its objects), wrong, or broken
(it fails to build in another way). The check fails on any wrong or broken program, and if 5% or
more are refused.
"""

import argparse
import collections
import ctypes
import math
import os
import re
import shlex
import shutil
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "gpu"))
# ruff: noqa: E402
import gpu
from generator import FEATURES, generate
from pack import Pack
from toolchain import SUPPORT, Toolchain
from trial import BROKEN, REFUSED, RIGHT, WRONG, GeneratorFault, Trial

MOST_REFUSED = 0.05
# Programs in a binary. The largest must fit their __constant__ objects into one bank of 64 KiB.
SMALLEST_PACK, USUAL_PACK, LARGEST_PACK = 16, 64, 96


def command(name):
    found = shutil.which(name)
    return os.path.abspath(found) if found else name


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="features: " + ", ".join(sorted(FEATURES)),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add, get = parser.add_argument, os.environ.get
    target = parser.add_mutually_exclusive_group(required=True).add_argument
    target("--gpu", action="store_true")
    target("--stand-in", metavar="LIBRARY", type=os.path.abspath)
    target("--plain", action="store_true")
    add("--seed", type=int, default=get("CUCTOR_SEED", "0"), help="that of the first program")
    add("--programs", type=int, default=100)
    features = {"nargs": "+", "default": [], "choices": FEATURES, "metavar": "FEATURE"}
    add("--without", **features, help="'updates' leaves out all writes between launches")
    add("--only", **features, help="every program uses these, and no others")
    add("--jobs", type=int, default=os.cpu_count())
    add("--failures", type=Path, metavar="FOLDER", help="keep each failing program there, alone")
    add("--keep-refused", action="store_true", help="the refused ones too")
    add("--cuctor", type=command, default=get("CUCTOR", "cuctor"), metavar="PATH")
    add("--nvcc", type=command, default=get("CUDACXX", "nvcc"), metavar="PATH")
    add("--cxx", default=get("HOST_CXX", "g++"), metavar="PATH")
    add("--arch", default=get("CUDAARCH"), help="default: that of the GPU")
    arguments = parser.parse_args()
    if arguments.seed < 0 or arguments.programs < 1 or arguments.jobs < 1:
        parser.error("the seed may not be negative, and the counts must be positive")
    return arguments


def architecture_of_gpu():
    """-arch=native would start the driver in each of many commands."""
    driver = ctypes.CDLL("libcuda.so.1")
    major, minor = ctypes.c_int(), ctypes.c_int()
    driver.cuDeviceComputeCapability(ctypes.byref(major), ctypes.byref(minor), 0)
    return f"sm_{major.value}{minor.value}"


def split_into_packs(programs, jobs):
    """Of about equal size, and so many that every job gets the same number."""
    groups = collections.defaultdict(list)
    for program in programs:
        # A managed variable starts CUDA before main, for every program in its binary.
        groups[program.uses_rdc, program.uses_managed].append(program)

    def count(group, size):
        return math.ceil(len(group) / size)

    most = max(len(groups), jobs * count(programs, jobs * USUAL_PACK))
    size = SMALLEST_PACK
    while size < LARGEST_PACK and sum(count(group, size) for group in groups.values()) > most:
        size += 1
    packs = []
    for group in groups.values():
        # A refusal costs its pack a second rewrite, so the likely ones go together.
        group.sort(key=lambda program: "doubtful" in program.features)
        length = count(group, count(group, size))
        packs += [group[i : i + length] for i in range(0, len(group), length)]
    return sorted(packs, key=len, reverse=True)


def keep(program, tools, failures):
    folder = failures / str(program.seed)
    pack = Pack([program])
    pack.write(folder)
    shutil.copytree(SUPPORT, folder, dirs_exist_ok=True)
    (folder / "rerun").write_text(tools.script(pack))
    (folder / "rerun").chmod(0o755)
    return folder / "rerun"


def report(verdict, arguments, tools):
    seed = verdict.program.seed
    print(f"seed {seed} is {verdict.outcome}: {verdict.detail}")
    again = [sys.argv[0], *sys.argv[1:], "--seed", str(seed), "--programs", "1"]
    if arguments.failures:
        again = [str(keep(verdict.program, tools, arguments.failures))]
    print(f"  to reproduce: {shlex.join(again)}", flush=True)


def summarize(verdicts):
    reasons = collections.defaultdict(list)
    for verdict in verdicts:
        if verdict.outcome == REFUSED:
            reason = re.sub(r"'[^' ]*\d[^' ]*'|0x\w+", "...", verdict.detail.split("error: ", 1)[1])
            reasons[reason].append(verdict.program.seed)
    for reason, seeds in sorted(reasons.items(), key=lambda item: -len(item[1])):
        print(f"{len(seeds)} refused, such as seed {min(seeds)}: {reason}")
    counts = collections.Counter(verdict.outcome for verdict in verdicts)
    share = counts[REFUSED] / len(verdicts)
    print(
        f"{len(verdicts)} programs: {counts[RIGHT]} right, {counts[REFUSED]} refused ({share:.1%}),"
        f" {counts[WRONG]} wrong, {counts[BROKEN]} broken"
    )
    return counts[WRONG] == counts[BROKEN] == 0 and share < MOST_REFUSED


def main():
    arguments = parse_arguments()
    started = time.monotonic()
    if arguments.gpu:
        gpu.require()
    architecture = arguments.arch or (architecture_of_gpu() if arguments.gpu else "sm_75")
    tools = Toolchain(
        arguments.cuctor, arguments.nvcc, arguments.cxx, architecture, arguments.stand_in
    )
    programs = [
        generate(seed, not arguments.stand_in, arguments.only, arguments.without)
        for seed in range(arguments.seed, arguments.seed + arguments.programs)
    ]
    work = Path(tempfile.mkdtemp(prefix="cuctor-programs-"))
    reported = (WRONG, BROKEN, REFUSED) if arguments.keep_refused else (WRONG, BROKEN)

    def check(programs):
        trial = Trial(tools, work / str(programs[0].seed))
        (trial.check_generator if arguments.plain else trial.check_cuctor)(programs)
        return trial

    verdicts, builds = [], 0
    with ThreadPoolExecutor(arguments.jobs) as pool:
        packs = split_into_packs(programs, arguments.jobs)
        for future in as_completed([pool.submit(check, pack) for pack in packs]):
            trial = future.result()
            builds += trial.builds
            verdicts += trial.verdicts.values()
            for verdict in trial.verdicts.values():
                if verdict.outcome in reported:
                    report(verdict, arguments, tools)
    shutil.rmtree(work)
    print(f"{builds} binaries built with nvcc in {time.monotonic() - started:.0f} s")
    return 0 if summarize(verdicts) else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except GeneratorFault as fault:
        sys.exit(f"the generator is at fault: {fault}")
