"""The cost of an object follows its type, and not the number of its elements."""

import resource

from harness import TestCase

SOURCE = """
struct Defaults { float x = 0, y = 0, z = 0; };
struct Built { float x; Built() : x(1) {} };
struct Holder { int size = 1; Defaults items[200000000]; };
int unknown();
struct Late { int x = unknown(); };
__device__ Defaults plain[200000000], braced[200000000]{}, listed[200000000] = {{1, 2, 3}};
__device__ Built built[200000000]{};
__device__ Late late[200000000]{};
namespace inner {
static __device__ Holder holder;
__global__ void use() { [] { holder.items[1].x = 1; }(); }
}
"""


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (6 << 30, 6 << 30))


class LargeArrays(TestCase):
    def test_need_no_memory_for_each_element(self):
        self.write("a.cu", SOURCE)
        listing = self.cuctor("--list", "a.cu", "-o", "b.cu", preexec_fn=limit_memory).stdout
        rows = [line.split() for line in listing.splitlines() if " device " in line]
        strategies = {row[1]: row[4] for row in rows}
        self.assertEqual(len(strategies), 6)
        rewritten = {name for name, strategy in strategies.items() if strategy != "none"}
        self.assertEqual(rewritten, {"built", "late"})

    def test_nested_classes_are_judged_once_each(self):
        levels = "".join(f"struct L{i + 1} {{ L{i} a, b; }};\n" for i in range(30))
        first = "struct L0 { char c; __device__ L0() {} __device__ ~L0() {} };\n"
        self.write("a.cu", first + levels + "__device__ L30 deep;\n")
        self.assertEqual(self.objects("a.cu")["deep"]["strategy"], "none")
