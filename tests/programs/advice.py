"""Follows the ways out that need a system header or a whole rewrite: `advice.py CUCTOR NVCC`.

tests/unit/advice_test.cpp has the others.
"""

import re
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "gpu"))
from process import execute  # noqa: E402

LIBRARY = """\
#include <initializer_list>
struct Host { int v; Host(int v = 1) : v(v) {} };
struct Device { int v; __device__ Device() : v(1) {} };
struct Pair { Pair(int, int = 0) {} };
struct Pairs { int n; Pairs(std::initializer_list<Pair> list) : n(list.size()) {} };
struct Listing { Pairs pairs; Listing() : pairs«{1, 2}→({1, 2})» {} };
#define CURRENT (x.v + 1)
#define BODY { *out = x.v; }
"""

# The message, the way out, more flags, and a source in which «before→after» follows the advice.
CASES = [
    (
        "expands differently for the host and the device",
        "write this code out, without the macro",
        [],
        """
#ifdef __CUDA_ARCH__
#define PASS 1
#else
#define PASS 2
#endif
#define READ (x.v * PASS)
__managed__ Host x;
__host__ __device__ int f() { return «READ→x.v * PASS»; }
""",
    ),
    (
        "refers to itself",
        "write this code out, without the macro",
        [],
        """
int v(int n) { return n; }
#define v(n) v(n + x.v)
__managed__ Host x;
int f() { return «v(1)→(v)(1 + x.v)»; }
""",
    ),
    (
        "lies in a system header's macro",
        "expand the macro",
        [],
        "__managed__ Host x; int f() { return «CURRENT→x.v + 1»; }",
    ),
    (
        "would make a list of one element",
        "write them in parentheses",
        [],
        "__device__ Listing x;",
    ),
    (
        "'decltype' names it in code that Clang cannot parse",
        "write the type itself",
        [],
        "__device__ Host x; __global__ void k() { only::nvcc::knows(«decltype(x)→Host»{}) this; }",
    ),
    (
        "cannot make this kernel check",
        "write the kernel out, without the macro",
        ["-cubin"],
        "__device__ Device x; __global__ void k(int* out) «BODY→{ *out = x.v; }»",
    ),
]


def main(cuctor, nvcc):
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "system").mkdir()
        for message, way_out, flags, text in CASES:
            results = []
            for version in (r"\1", r"\2"):
                files = {"system/library.h": LIBRARY, "a.cu": f"#include <library.h>\n{text}"}
                for name, template in files.items():
                    Path(folder, name).write_text(re.sub("«(.*?)→(.*?)»", version, template) + "\n")
                command = [cuctor, "a.cu", "-o", "b.cu", "--nvcc", nvcc]
                results.append(execute([*command, "--", "-isystem", "system", *flags], folder))
            (before, refusal), (after, output) = results
            if before != 1 or message not in refusal or way_out not in refusal or after != 0:
                failures += 1
                print(f"FAILED: {message}\n{refusal}\nand after the advice:\n{output}")
    return failures != 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
