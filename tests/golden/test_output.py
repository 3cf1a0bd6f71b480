"""What the compiler makes of cuctor's output."""

import ctypes
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

CUCTOR = os.environ["CUCTOR"]
NVCC = [os.environ["CUDACXX"], f"-arch={os.environ['CUDAARCH']}"]
STAND_IN = ["-cudart", "none", os.environ["STAND_IN"]]
EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

KERNELS = """
extern "C" __global__ void direct(float* out) { *out = one.x * one.y + fixed.y; }
extern "C" __global__ void indexed(float* out, int i) { *out = many[i].dot(fixed); }
extern "C" __global__ void looped(float* out) { for (const Vec& v : many) *out += v.x; }
extern "C" __global__ void written(int i) { global.y = many[i].x; }
"""
VEC = """
struct Vec {
  float x, y;
  __device__ float dot(const Vec& other) const { return x * other.x + y * other.y; }
  CONSTRUCTOR
};
"""


class Output(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def run_here(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def ptx(self, text, *flags, rewrite):
        self.write("in.cu", text)
        if rewrite:
            self.run_here(CUCTOR, "in.cu", "-o", "out.cu", "--", *flags)
        cflags = self.run_here(CUCTOR, "--cflags").split()
        source = "out.cu" if rewrite else "in.cu"
        return self.run_here(*NVCC, "-ptx", source, "-o", "-", *cflags, *flags)

    def test_kernels_have_the_instructions_of_a_hand_written_pod(self):
        def instructions(ptx):
            # Under -rdc, a const object's symbol is named for its internal linkage.
            ptx = re.sub(r"\w*fixed\w*", "fixed", ptx)
            kernels = re.findall(r"(?s)\.entry (\w+)\(.*?\n\{(.*?)\n\}", ptx)
            return {name: re.findall(r"(?m)^\s+([@a-z].*);$", body) for name, body in kernels}

        objects = "__constant__ Vec one, many[4]; __device__ Vec global;\n__constant__ "
        # A const POD would be folded, which is not the comparison to make.
        by_hand = VEC.replace("CONSTRUCTOR", "") + objects + "Vec fixed;" + KERNELS
        constructed = VEC.replace("CONSTRUCTOR", "Vec() : x(1), y(2) {}")
        constructed += objects + "const Vec fixed;" + KERNELS
        for flags in ([], ["-rdc=true"]):
            with self.subTest(flags=flags):
                expected = instructions(self.ptx(by_hand, *flags, rewrite=False))
                self.assertRegex("\n".join(expected["direct"]), r"ld\.const\S+\s+.*\[one\]")
                self.assertEqual(
                    instructions(self.ptx(constructed, *flags, rewrite=True)), expected
                )

    def test_device_symbols_keep_their_names_and_sizes(self):
        text = """
            struct T { double value; CONSTRUCTOR };
            __constant__ T plain;
            static __constant__ T internal;
            extern "C" { __device__ T c_name[3]; }
            namespace app::detail { __constant__ T nested; extern "C" { __constant__ T flat; } }
            template <class U> __constant__ T instance;
            __managed__ T managed;
            __global__ void use(const T** out) {
              const T* all[] = {&plain, &internal, c_name, &app::detail::nested, &app::detail::flat,
                                &instance<int>, &managed};
              for (const T* one : all) *out++ = one;
            }"""

        def symbols(constructor, rewrite):
            ptx = self.ptx(text.replace("CONSTRUCTOR", constructor), rewrite=rewrite)
            return set(
                re.findall(r"(?m)^\.(const|global).* \.align (\d+) \.b8 (\w+)\[(\d+)\]", ptx)
            )

        expected = symbols("", rewrite=False)
        self.assertEqual(len(expected), 7)
        self.assertEqual(symbols("T() : value(1) {}", rewrite=True), expected)

    def test_a_program_uploads_and_knows_its_own_lines(self):
        """The stand-in aborts if two symbols are registered at one host address."""
        self.write(
            "part.cuh",
            "struct T { int line; T(int line) : line(line) {} };\n"
            "static __constant__ const T in_header(__LINE__);\n"
            "const char* header = __FILE__;\n",
        )
        self.write(
            "main.cu",
            """#include <cstdio>
            #include "part.cuh"
            __constant__ T first(
                __LINE__), second[] = {__LINE__};
            namespace app { __device__ T nested(__LINE__); }
            template <int N> __constant__ T instance(__LINE__);
            __global__ void use(int* out) {
              *out = first.line + second->line + app::nested.line + instance<1>.line;
            }
            int uploaded(const void* symbol) {
              int line = 0;
              cudaMemcpyFromSymbol(&line, symbol, sizeof line);
              return line;
            }
            int main() {
              for (const T* t : {&in_header, (const T*)&first, (const T*)second,
                                 (const T*)&instance<1>}) std::printf("%d ", uploaded(t));
              std::printf("%s %s:%d", header, __FILE__, __LINE__);
            }""",
        )
        self.run_here(CUCTOR, *NVCC, "main.cu", "-o", "program", *STAND_IN)
        self.assertEqual(self.run_here("./program"), "2 4 4 6 part.cuh main.cu:18")

    def test_a_table_of_bytes_is_copied_past_its_zeros(self):
        self.write("other.cpp", "extern const unsigned char table[] = {7, 0, 0, 0, 0, 9};\n")
        for declaration, start in (
            ("constexpr std::array<unsigned char, 6> table = {7, 0, 0, 0, 0, 9};", "table.data()"),
            ("extern const unsigned char table[];", "table"),
        ):
            with self.subTest(declaration):
                self.write(
                    "main.cu",
                    f"""#include <array>
                    #include <cstdio>
                    {declaration}
                    __constant__ const unsigned char* start = {start};
                    int main() {{
                      const unsigned char* on_device = nullptr;
                      cudaMemcpyFromSymbol(&on_device, start, sizeof on_device);
                      std::printf("%d %d", on_device != {start}, on_device[5]);
                    }}""",
                )
                self.run_here(CUCTOR, *NVCC, "main.cu", "other.cpp", "-o", "program", *STAND_IN)
                self.assertEqual(self.run_here("./program"), "1 9")

    def test_compiler_messages_name_the_users_lines(self):
        self.write("part.cuh", "__constant__ T b(2);\n__device__ void f() { int in_header; }\n")
        self.write(
            "main.cu",
            "struct T { int v; T(int v) : v(v) {} };\n__constant__ T a(\n1);\n"
            '#include "part.cuh"\n__global__ void k() { int in_source; }\n',
        )
        messages = self.run_here(CUCTOR, *NVCC, "-c", "main.cu")
        self.assertRegex(messages, r'(?m)^part\.cuh\(2\): warning.*"in_header"')
        self.assertRegex(messages, r'(?m)^main\.cu\(5\): warning.*"in_source"')

    def test_only_a_wholly_baked_program_links_without_the_runtime(self):
        self.write("main.cu", "int f() { return 1; }\n__constant__ int x = f();\nint main() {}\n")
        link = [*NVCC, "out.cu", *self.run_here(CUCTOR, "--cflags").split()]
        self.run_here(CUCTOR, "main.cu", "-o", "out.cu")
        self.assertRegex(self.run_here(*link, status=1), "undefined (reference|symbol).*cuctor")
        self.run_here(CUCTOR, "main.cu", "-o", "out.cu", "--bake")
        self.run_here(*link)

    def test_the_first_example_takes_few_lines(self):
        source = EXAMPLES / "array/main.cu"
        shutil.copy(source, self.folder)
        lines = self.run_here(CUCTOR, "main.cu").splitlines()
        first = lines.index("typedef Weight cuctor_type_weights[5];")
        self.assertLessEqual(lines.index("#line 10") + 1 - first, 20)
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertIn(
            "namespace cuctor_pod { namespace { struct Weight { float value; }; } }", lines
        )

    def test_the_size_follows_the_number_of_types(self):
        def size(depth, count):
            text = "struct L0 { int v; int* p; int L0::* m; L0() : v(1), p(&v) {} };\n"
            text += "".join(f"struct L{i + 1} {{ L{i} a, b; }};\n" for i in range(depth))
            text += f"__device__ L{depth} x[{count}], y[{count}];\n"
            self.write("in.cu", text + "__global__ void k(void** p) { *p = x, p[1] = y; }\n")
            output = self.run_here(CUCTOR, "in.cu")
            self.assertEqual(output.count("struct L1 { L0 a; L0 b; };"), 1)
            return len(output)

        self.assertLess(size(12, 1000), 2 * size(6, 1))

    def test_the_upload_function_makes_the_copy_and_an_old_output_stops(self):
        self.write(
            "main.cu",
            """struct T { int v; T() : v(7) {} };
            __constant__ T x;
            int main() { int v = 0; cudaMemcpyFromSymbol(&v, x, sizeof v); return v; }""",
        )
        output = self.run_here(CUCTOR, "main.cu")
        build = [*NVCC, "out.cu", *self.run_here(CUCTOR, "--cflags", "--libs").split(), *STAND_IN]
        self.write("out.cu", output.replace("::x, cuctor_from,", '::x, "\\11\\0\\0",'))
        self.run_here(*build)
        self.run_here("./a.out", status=9)
        self.write("out.cu", re.sub(r"(CUCTOR_GENERATED) \d+", r"\1 2", output))
        self.assertIn("generate it again", self.run_here(*build, "-E", status=1))
        self.write("out.cu", output.replace("{ int v; T()", "{ float v; T()"))
        self.assertIn("generate this file again", self.run_here(*build, "-ptx", status=1))

    def test_what_needs_more_than_an_option_leaves_is_refused(self):
        self.write(
            "in.cu",
            """int unseen();
            struct Counter { int v; __device__ Counter() : v(threadIdx.x) {} };
            struct Label { const char* text; Label() : text("a") {} };
            struct Gain { int v; Gain(int v) : v(v) {} };
            __device__ Counter counter;
            __constant__ Label label;
            __device__ Gain total(0);
            __constant__ Gain impure(unseen()), fine(1);
            __global__ void k() { total.v = counter.v + *label.text + impure.v + fine.v; }
            int f() { return total.v; }""",
        )

        def refused(option):
            messages = self.run_here(CUCTOR, option, "in.cu", status=1)
            return set(re.findall(r"error: [^'\n]*'(\w+)'", messages))

        self.assertEqual(refused("--no-runtime=upload"), {"counter", "label", "total"})
        self.assertEqual(refused("--device-only"), {"counter", "label", "impure"})

    def test_nvrtc_compiles_a_device_only_output(self):
        toolkit = Path(shutil.which(NVCC[0]) or NVCC[0]).resolve().parents[1]
        libraries = sorted(toolkit.glob("lib*/libnvrtc.so*"))
        if not libraries:
            self.skipTest("this toolkit has no NVRTC")
        nvrtc = ctypes.CDLL(str(libraries[0]))
        shutil.copy(EXAMPLES / "nvrtc/smooth.cu", self.folder)
        with (self.folder / "smooth.cu").open("a") as file:
            file.write(
                "struct Far { float at; __host__ __device__ Far(float by) : at(1 / by) {} };\n"
            )
            file.write("__device__ Far far(0);\n")
            file.write("constexpr int steps[] = {1, 2};\n")
            file.write("__global__ void step(int* at) { *at = steps[*at]; }\n")
        for options in ([], ["--bake"]):
            source = self.run_here(CUCTOR, "--device-only", *options, "smooth.cu")
            self.assertNotIn("#include", source)
            program, text = ctypes.c_void_p(), ctypes.create_string_buffer(1 << 20)
            nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), None, 0, None, None)
            status = nvrtc.nvrtcCompileProgram(program, 0, None)
            nvrtc.nvrtcGetProgramLog(program, text)
            self.assertEqual((status, text.value), (0, b""))
            nvrtc.nvrtcGetPTX(program, text)
            self.assertIn(b" window[20] = {", text.value)
            self.assertEqual(b"ld.const.f32" in text.value, not options)


if __name__ == "__main__":
    unittest.main()
