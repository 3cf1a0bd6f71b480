"""Clang as the CUDA compiler."""

import json
import os
import re
import shutil
import struct
import unittest

from harness import GAIN, REFUSED, TestCase

CLANG = os.environ["CLANG"]
FLAGS = [
    f"--cuda-path={os.environ['CUDA_ROOT']}",
    "--offload-arch=sm_80",
    "-Wno-unknown-cuda-version",
]

TYPES = """
#define BOTH __host__ __device__
struct Empty { int v; Empty() {} ~Empty() {} };
struct Partial { int a = 1, b; };
struct Folded { int v; constexpr Folded(int v) : v(v) {} };
struct Plain { int v; BOTH Plain(int v = 1) : v(v) {} };
struct Destroyed { int v; BOTH ~Destroyed() { v = 0; } };
struct Virtual { __device__ virtual int f() { return 1; } };
constexpr int twice(int x) { return 2 * x; }
int on_host();
__device__ int target;
"""
DECLARATIONS = [
    "Empty {}",
    "Partial {}",
    "Partial {}{{}}",
    "Folded {}(3)",
    "Folded {}[2][2] = {{{{1, 2}}, {{3, 4}}}}",
    "Plain {}",
    "Plain {}[2] = {{1, 2}}",
    "Destroyed {}",
    "Virtual {}",
    "int {} = twice(2)",
    "int {} = on_host()",
    "int* {} = &target",
    "float {} = fabsf(-1)",
    "float3 {} = make_float3(1, 2, 3)",
]

LOOKUP = """#include <list>
static std::list<int> items{1, 2};
__global__ void NAME(int* out) { *out = items.back(); }
"""

TEMPLATES = """constexpr int size = 2;
const int steps[] = {1, 2};
template <class T>
struct Tally {
  static inline int count = 0;
  static constexpr T weights[] = {1, 2};
  __device__ T get(T i) { return count + weights[i] + steps[i] + i * size; }
};
"""


class Clang(TestCase):
    def clang(self, *words, **options):
        return self.cuctor(CLANG, *FLAGS, *words, **options)

    def test_rewrites_what_clang_refuses_and_nothing_else(self):
        lines = [f"__device__ {each.format(f'x{i}')};" for i, each in enumerate(DECLARATIONS)]
        self.write("a.cu", TYPES + "#line 0\n" + "\n".join(lines))
        words = (CLANG, *FLAGS, "--cuda-device-only", "-fsyntax-only", "a.cu")
        errors = self.command(*words, status=1).stderr
        refused = {f"x{line}" for line in re.findall(r"a\.cu:(\d+):\d+: error", errors)}
        objects = self.objects(f"--nvcc={CLANG}", "a.cu", "--", *FLAGS)
        rewritten = {name for name, each in objects.items() if each["strategy"] != "none"}
        self.assertEqual(rewritten - {"target"}, refused)

    def test_a_file_that_only_nvcc_gets_wrong_is_unchanged(self):
        text = "struct P { int v = 1; };\n__device__ P rows[2][2];\n"
        text += "__constant__ const int size = 2;\nint on_host() { return size; }\n"
        self.write("a.cu", text)
        self.assertEqual(self.cuctor("a.cu", "--", *FLAGS, env={"CUDACXX": CLANG}).stdout, text)

    def test_constants_that_clang_copies_rightly_are_unchanged(self):
        text = "#include <array>\nconst int steps[] = {1, 2};\nconstexpr std::array sizes{3, 4};\n"
        text += "constexpr const int* tables[] = {steps, sizes.data()};\n"
        text += "__global__ void k(int* i) { *i = steps[*i] + sizes[*i] + *tables[*i]; }\n"
        self.write("a.cu", text)
        self.assertEqual(self.cuctor("a.cu", "--", *FLAGS, env={"CUDACXX": CLANG}).stdout, text)

    def test_templates_that_name_only_constants_are_unchanged(self):
        self.write("a.cu", TEMPLATES)
        done = self.cuctor("a.cu", "--", *FLAGS, env={"CUDACXX": CLANG})
        self.assertEqual(done.stdout, TEMPLATES)

    def test_only_the_instances_of_a_templates_member_are_copied(self):
        self.write("a.cu", TEMPLATES + "__global__ void k(int* i) { *i = Tally<int>().get(*i); }")
        objects = self.objects(f"--nvcc={CLANG}", "a.cu", "--", *FLAGS)
        self.assertEqual(set(objects), {"Tally<int>::count"})
        self.clang("-c", "a.cu")

    def test_what_clang_takes_in_silence_is_corrected_or_refused(self):
        kernel = "__global__ void k(const char** text, int* out) { *out = VALUE; }\n"
        self.write(
            "a.cu", '#include <string_view>\nconstexpr std::string_view key = "a";\n' + kernel
        )
        self.clang("-DVALUE=key==*text", "-c", "a.cu")
        self.write("b.cu", "int storage;\nint& alias = storage;\n" + kernel)
        self.fails("error: .* copy of 'alias'", CLANG, *FLAGS, "-DVALUE=alias", "-c", "b.cu")

    def test_an_overload_that_another_file_defines_is_no_stand_in(self):
        pair = "__host__ int f();\n__device__ int f() { return 2; }\n"
        self.write("a.cu", pair + "__device__ int x = f();\n")
        objects = self.objects(f"--nvcc={CLANG}", "a.cu", "--", *FLAGS)
        self.assertEqual(objects["x"]["strategy"], "device")

    def test_a_compilation_database_gives_clangs_macros(self):
        condition = "defined(__CUDA__) && !defined(__NVCC__) && __CUDA_ARCH__ + HOST == 800"
        self.write("a.cpp", f"#if {condition}\n{REFUSED}#endif\n")
        self.write("flags", "-Xarch_host -DHOST=800 -x cuda")
        command = ["ccache", CLANG, *FLAGS, "@flags", "-c", "a.cpp"]
        entry = {"directory": str(self.folder), "file": "a.cpp", "arguments": command}
        self.write("compile_commands.json", json.dumps([entry]))
        self.assertEqual(self.objects("-p", ".", "a.cpp")["gain"]["strategy"], "upload")

    def test_device_code_is_baked_in_clangs_order(self):
        self.write(
            "a.cu",
            "struct Pair { char a, b; Pair(char a, char b) : a(a), b(b) {} };\n"
            "char next(char& c) { return ++c; }\n"
            "Pair make() { char c = 100; return Pair(next(c), next(c)); }\n"
            "__constant__ Pair pair = make();\n",
        )
        self.clang("--cuda-device-only", "-S", "a.cu", "-o", "a.ptx")
        self.assertRegex(self.read("a.ptx"), r"\.const .* pair\[2\] = \{101, 102\}")

    def test_kernels_read_objects_directly_or_fold_them(self):
        kernel = "__global__ void k(int* out) { *out = gain.v + fixed.v; }\n"
        self.write("a.cu", REFUSED + "__constant__ const Gain fixed(1234);\n" + kernel)
        self.cuctor("--bake", CLANG, *FLAGS, "--cuda-device-only", "-O2", "-S", "a.cu", "-o", "a.s")
        loads = re.findall(r"ld\.(?!param)(\w+).*\[(.*)\]", self.read("a.s"))
        self.assertEqual(loads, [("const", "gain")])

    def test_names_and_messages_are_the_users(self):
        line = "__constant__ Gain gain(old());"
        self.write("my src/gain.h", GAIN + 'const char* header() { return "in=" __FILE__; }\n')
        self.write("my src/a.cu", f'#include "gain.h"\n[[deprecated]] int old();\n{line}\n')
        done = self.clang(
            "-Wall", "-Wextra", "-MMD", "-ffile-prefix-map=my=our", "-c", "my src/a.cu"
        )
        self.assertRegex(done.stderr, rf"a\.cu:3:24: warning: 'old'.*\n +3 \| {re.escape(line)}\n")
        self.assertNotIn("cuctor", done.stderr)
        self.assertIn("in=our src/gain.h", self.read("a.o"))
        self.assertRegex(self.read("a.d"), r"(?s)^a\.o:[\s\\]+my\\ src/a\.cu.* my\\ src/gain\.h")
        self.assertEqual(self.files(), {"my src/a.cu", "my src/gain.h", "a.o", "a.d"})

    @unittest.skipUnless(shutil.which("ccache"), "needs ccache")
    def test_ccache_serves_no_stale_object(self):
        self.write("a.cu", f'#include "value.h"\n{GAIN}__constant__ Gain gain(VALUE);\n')
        environment = {"CCACHE_DIR": str(self.folder / "cache")}
        for value in (0x12345678, 0x23456789):
            self.write("value.h", f"#define VALUE {value}\n")
            self.cuctor("ccache", CLANG, *FLAGS, "-c", "a.cu", env=environment)
            self.assertIn(struct.pack("i", value), (self.folder / "a.o").read_bytes())

    def test_sources_that_call_the_library_get_an_object_each(self):
        for name in "ab":
            self.write(f"my src/{name}.cu", LOOKUP.replace("NAME", f"kernel_{name}"))
        self.clang("-Werror", "-MD", "-c", "my src/a.cu", "my src/b.cu")
        self.assertEqual(self.files(), {"my src/a.cu", "my src/b.cu", "a.o", "a.d", "b.o", "b.d"})
        self.assertIn("kernel_a", self.read("a.o"))
        self.assertIn("kernel_b", self.read("b.o"))
        self.assertNotIn(".headers", self.read("a.d"))
        self.fails("cannot specify -o", CLANG, *FLAGS, "-c", "my src/a.cu", "my src/b.cu", "-oc.o")

    def test_an_output_that_calls_the_library_names_its_flag(self):
        self.write("a.cu", LOOKUP)
        done = self.cuctor(f"--nvcc={CLANG}", "a.cu", "-o", "my out.cu", "--", *FLAGS)
        flag = re.search(r"compile the output with '(.*)'", done.stderr)[1]
        cflags = self.cuctor("--cflags").stdout.split()
        self.command(CLANG, *FLAGS, *cflags, flag, "-c", "my out.cu")

        self.write("a.cu", REFUSED)
        self.cuctor(f"--nvcc={CLANG}", "a.cu", "-o", "my out.cu", "--", *FLAGS)
        self.assertEqual(self.files(), {"a.cu", "my out.cu", "my out.o"})

    def test_a_constexpr_member_may_not_free_the_hosts_memory(self):
        kernel = "__global__ void k() { items.push_back(1); }\n"
        self.write("a.cu", "#include <vector>\n__device__ std::vector<int> items(2);\n" + kernel)
        self.fails("error: .*push_back' on 'items'", CLANG, *FLAGS, "-std=c++20", "-c", "a.cu")

    def test_plain_cxx_needs_no_cuda(self):
        self.write("a.cpp", "int main() { return 7; }\n")
        self.cuctor(CLANG, "-Werror", "-c", "a.cpp")
        self.cuctor(CLANG, "-Werror", "a.o")
        self.command("./a.out", status=7)
