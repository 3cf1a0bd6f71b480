"""Checks a property of cuctor on random cases. CMakeLists.txt passes the tools in the environment.

    check.py PROPERTY WORK_FOLDER [--seed N] [--rounds N] [--cases N]

A failure prints its seed and the cases at fault, each of which compiles after prelude.cuh.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from generator import Features, generate

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "gpu"))
import gpu  # noqa: E402

CUCTOR = os.environ["CUCTOR"]
NVCC = os.environ["CUDACXX"]
CXX = os.environ["HOST_CXX"]
FLAGS = [f"-I{HERE}", "-w", f"-arch={os.environ['CUDAARCH']}", "-ccbin", CXX]
STAND_IN = ["-cudart", "none", os.environ["STAND_IN"]]
CONTAINERS = "#include <memory>\n#include <string>\n#include <vector>\n"


def attempt(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


def run(*command):
    done = attempt(*command)
    if done.returncode != 0:
        sys.exit(
            f"{' '.join(command[:3])} exited {done.returncode} in {Path.cwd()}:\n{done.stderr}"
        )
    return done.stdout


def write(path, cases, head="", tail=""):
    lines = "".join(f"{case.text}\n" for case in cases)
    Path(path).write_text(f'{head}#include "prelude.cuh"\n{lines}{tail}')


def main_for(cases, statement):
    """Runs the statement for the cases that the command line names, or else for all."""
    calls = "".join(
        f'  if (is_wanted("{c.name}", argv)) {statement.format(c.name)};\n' for c in cases
    )
    return f"int main(int, char** argv) {{\n{calls}}}\n"


def strategies(listing):
    """By case, for its object `x`."""
    objects = json.loads(listing)["files"][0]["objects"]
    return {o["name"][:-3]: o["strategy"] for o in objects if o["name"].endswith("::x")}


def rewrite(source, output, flags, *options):
    return strategies(run(CUCTOR, source, "-o", output, "--list=json", *options, "--", *flags))


def table(output):
    return {name: rest.split() for name, rest in re.findall(r"(?m)^(\w+):(.*)$", output)}


def differences(cases, actual, expected):
    if not cases:
        sys.exit("no case is of the kind under test")
    print(f"  compared {len(cases)} objects")
    return [
        f"{case.text}\n  is        {actual.get(case.name)}\n  should be {expected[case.name]}"
        for case in cases
        if actual.get(case.name) != expected[case.name]
    ]


def refused_by_nvcc(cases, flags):
    """One kind of error hides the next, so this drops the cases at fault until none is left."""
    refused = set()
    while True:
        rest = [case for case in cases if case.name not in refused]
        write("rest.cu", rest)
        done = attempt(NVCC, "-c", "rest.cu", "-Xcudafe", "--error_limit=10000", *flags)
        if done.returncode == 0:
            return refused
        errors = re.findall(r"(?im)^rest\.cu[(:](\d+)[^ ]* error(.*)", done.stdout + done.stderr)
        if not errors:
            sys.exit(f"nvcc names no line of {Path.cwd()}/rest.cu:\n{done.stderr}")
        for line, text in errors:
            # An error in an implicit function has its name right, but not its line.
            named = re.search(r'"(c\d+)::', text)
            refused.add(named[1] if named else rest[int(line) - 2].name)


def verdicts(seed, count):
    """cuctor rewrites exactly the objects that nvcc refuses."""
    flags = [*FLAGS, f"-std=c++{(17, 20)[seed % 2]}"]
    cases = generate(seed, count, Features(device_code=True))
    # nvcc accepts some arrays of this form and gets them wrong, which on_gpu would show.
    cases = [case for case in cases if " x[2][2];" not in case.text]
    write("cases.cu", cases)
    chosen = strategies(run(CUCTOR, "cases.cu", "--list=json", "--", *flags))
    refused = refused_by_nvcc(cases, flags)
    words = {True: "rewritten", False: "left alone"}
    return differences(
        cases,
        {name: words[strategy != "none"] for name, strategy in chosen.items()},
        {case.name: words[case.name in refused] for case in cases},
    )


def prepare_values(cases, flags):
    """Writes out.cu. Returns the strategies, and the values that plain C++ gives."""
    readers = "".join(f"DEFINE_READER({case.name})\n" for case in cases)
    write("cases.cu", cases, CONTAINERS, readers + main_for(cases, "PRINT_VALUES({})"))
    include = f"-I{os.environ['CUDA_INCLUDE']}"
    run(CXX, "-xc++", "cases.cu", "-o", "reference", "-w", f"-I{HERE}", include, *flags)
    return table(run("./reference"))


def link(source, program, flags):
    run(NVCC, source, "-o", program, *run(CUCTOR, "--cflags", "--libs").split(), *flags)
    return f"./{program}"


def values(seed, count):
    """What is uploaded equals what plain C++ constructs, and a second rewrite changes nothing."""
    standard = f"-std=c++{(17, 20)[seed % 2]}"
    flags = [*FLAGS, standard]
    cases = generate(
        seed, count, Features(pointers=True, containers=True, reads=True, effects=True)
    )
    expected = prepare_values(cases, [standard])
    chosen = rewrite("cases.cu", "out.cu", flags)
    # In the stand-in, a symbol that nvcc initializes reads zero.
    uploaded = [case for case in cases if chosen[case.name] == "upload"]
    program = link("out.cu", "program", flags + STAND_IN)
    actual = table(run(program, *(case.name for case in uploaded)))
    faults = differences(uploaded, actual, expected)

    again = rewrite("out.cu", "again.cu", flags)
    if Path("again.cu").read_bytes() != Path("out.cu").read_bytes():
        faults.append(f"a second rewrite changes out.cu: {again}")
    return faults


def on_gpu(seed, count):
    """Kernels read what plain C++ constructs, whichever side builds it."""
    own_flags = [f"-std=c++{(17, 20)[seed % 2]}", "-DON_GPU"]
    features = Features(pointers=True, containers=True, device_code=True, reads=True, effects=True)
    cases = generate(seed, count, features)
    expected = prepare_values(cases, own_flags)
    rewrite("cases.cu", "out.cu", FLAGS + own_flags)
    return differences(cases, table(run(link("out.cu", "program", FLAGS + own_flags))), expected)


def as_bytes(scalar):
    """The declaration of a number in PTX, as that of its bytes."""
    bits, symbol, value = scalar.groups("0")
    number = int(value[2:], 16) if value[:2] in ("0f", "0d") else int(value)
    data = (number % 2 ** int(bits)).to_bytes(int(bits) // 8, "little")
    return f".b8 {symbol}[{len(data)}] = {{{', '.join(map(str, data))}}};"


def baked(seed, count):
    """The bytes in a baked module are those that an upload gives."""
    flags = [*FLAGS, f"-std=c++{(17, 20)[seed % 2]}"]
    cases = generate(seed, count, Features(reads=True))
    write("cases.cu", cases, tail=main_for(cases, 'print_bytes("{0}", {0}::x)'))
    rewrite("cases.cu", "uploaded.cu", flags)
    expected = table(run(link("uploaded.cu", "program", flags + STAND_IN)))

    chosen = rewrite("cases.cu", "baked.cu", flags, "--bake")
    ptx = run(NVCC, "-ptx", "baked.cu", "-o", "-", *run(CUCTOR, "--cflags").split(), *flags)
    actual = {}
    symbol = r"\.b8 \w*\d(c\d+)(?:cuctor_storage_x\w*)?1xE\[(\d+)\](?: = \{(.*?)\})?;"
    ptx = re.sub(r"\.[ubf](\d+) (\w+)(?: = (-?\w+))?;", as_bytes, ptx)
    for name, size, listed in re.findall(symbol, re.sub(r"\d\d(cuctor_storage)", r"\1", ptx)):
        numbers = re.findall(r"\d+", listed)
        actual[name] = numbers + ["0"] * (int(size) - len(numbers))
    return differences([case for case in cases if chosen[case.name] == "bake"], actual, expected)


def main():
    properties = {check.__name__: check for check in (verdicts, values, baked, on_gpu)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("property", choices=properties)
    parser.add_argument("work", type=Path)
    parser.add_argument("--seed", type=int, default=os.environ.get("CUCTOR_SEED", "0"))
    parser.add_argument("--rounds", type=int, default=1)
    parser.add_argument("--cases", type=int, default=100)
    arguments = parser.parse_args()
    if arguments.property == "on_gpu":
        gpu.require()
    arguments.work.mkdir(parents=True, exist_ok=True)
    os.chdir(arguments.work)
    for seed in range(arguments.seed, arguments.seed + arguments.rounds):
        print(f"seed {seed}", flush=True)
        faults = properties[arguments.property](seed, arguments.cases)
        if faults:
            sys.exit("\n\n".join(faults))


if __name__ == "__main__":
    main()
