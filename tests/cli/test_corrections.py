"""Sources that nvcc accepts: the wrapper corrects those that it gets wrong, and no others."""

import json
import shutil

from harness import ACCEPTED, GAIN, NVCC, REFUSED, TestCase

# nvcc constructs only the first row.
WRONG = """\
struct Cell { int v = 7; };
static __device__ Cell grid[2][2];
"""
# cuctor cannot correct it, since the host and the device lay it out differently.
HOPELESS = WRONG.replace("7;", "7; long double wide = 0;")
KERNEL = "__global__ void read(int* out, int i) { *out = grid[i][i].v; }\n"


class Corrections(TestCase):
    def is_rewritten(self, product):
        return "cuctor" in self.command("nm", product).stdout

    def test_a_call_that_nvcc_would_drop_is_refused(self):
        source = (
            "#include <set>\n"
            "struct Order { MARK bool operator()(int a, int b) const {\n"
            "  auto key = [](int x) { return x % 7; }; return key(a) < key(b); } };\n"
            "static std::set<int, Order> known{1, 2};\n"
            "__global__ void look(int* at) { *at = known.count(*at); }\n"
        )
        self.write("a.cu", source.replace("MARK", ""))
        self.fails(r"note: .*leave a call out of 'Order::operator\(\)", NVCC, "-c", "a.cu")
        self.write("a.cu", source.replace("MARK", "__host__ __device__"))
        self.cuctor(NVCC, "-c", "a.cu", "-gencode=arch=compute_90,code=lto_90", "-rdc=true")

    def test_messages_appear_once(self):
        self.write("a.cu", '#include "grid.cuh"\n__global__ void k() { int unused; }\n')
        self.write("grid.cuh", WRONG)
        done = self.cuctor("--keep", NVCC, "-c", "a.cu", "-o", "a.o")
        self.assertEqual(done.stderr.count('"unused"'), 1, done.stderr)
        self.assertTrue(self.is_rewritten("a.o"))
        self.assertIn("a.o.cuctor/a.cu", self.files())

    def test_each_source_of_a_link_is_judged_alone_and_the_program_runs_once(self):
        self.write("wrong.cu", WRONG + KERNEL)
        self.write("refused.cu", REFUSED)
        self.write(
            "main.cu",
            ACCEPTED + "#include <cstdio>\n"
            'int main(int, char** words) { std::printf("%s %c", words[1], getchar()); return 3; }',
        )
        sources = ["wrong.cu", "refused.cu", "main.cu"]
        run = ["-run", "-run-args", "word", "-o", "app"]
        done = self.cuctor("--keep", NVCC, *sources, *run, status=3, input="x")
        self.assertEqual(done.stdout, "word x")
        kept = {name for name in self.files() if name.startswith("app.cuctor/")}
        self.assertEqual(kept, {"app.cuctor/wrong.cu", "app.cuctor/refused.cu"})

    def test_behind_a_cache(self):
        self.write("a.cu", WRONG + KERNEL)
        if not shutil.which("ccache"):
            self.skipTest("no ccache")
        env = {
            "CCACHE_DIR": str(self.folder / "cache"),
            "CCACHE_SLOPPINESS": "include_file_mtime,include_file_ctime",
        }
        for _ in range(2):
            self.cuctor("ccache", NVCC, "-c", "a.cu", env=env)
            self.assertTrue(self.is_rewritten("a.o"))
            (self.folder / "a.o").unlink()
        self.assertIn(
            "direct_cache_hit\t1", self.command("ccache", "--print-stats", env=env).stdout
        )

    def test_what_cannot_be_corrected_is_refused_and_leaves_no_output(self):
        self.write("a.cu", HOPELESS + KERNEL)
        self.fails(r"a\.cu:2:\d+: error: .*'grid'", NVCC, "-w", "-c", "a.cu", "-MD")

    def test_a_source_that_is_right_is_compiled_once_as_it_is(self):
        self.write("a.cu", ACCEPTED)
        nvcc = self.script(
            "nvcc", f'case "$*" in *--dryrun*) exec "{NVCC}" "$@";; esac; echo "$@"; echo >>runs'
        )
        self.assertRegex(self.cuctor(nvcc, "-c", "a.cu").stdout, r"^-c a\.cu -I\S+\n$")
        self.assertEqual(self.read("runs"), "\n")

    def test_what_other_files_could_do_is_no_ground_to_rewrite(self):
        self.write(
            "a.h",
            "struct Layer { __host__ __device__ virtual float apply(float) const = 0; };\n"
            "template <class T> struct Filter { __host__ __device__ T apply(T) const; };\n"
            "extern __device__ float (*shape)(float);\n"
            "inline const void* symbol() { return &shape; }\n"
            "extern const void* handle;\n",
        )
        source = """#include "a.h"
            __device__ float halve(float x) { return x / 2; }
            __device__ float (*shape)(float) = halve;
            const void* handle = &shape;
            struct Dense : Layer {
              __host__ __device__ float apply(float x) const override { return shape(x); }
            };
            template <class T>
            __host__ __device__ T Filter<T>::apply(T x) const { return shape(x); }
            template struct Filter<float>;
            __global__ void run(float* x) { *x = Dense().apply(*x); }
            void get(void* to) { cudaMemcpyFromSymbol(to, symbol(), 8); }
            """
        self.write("a.cu", source)
        self.assertEqual(self.cuctor("a.cu", "--", "-rdc=true").stdout, source)

    def test_only_a_source_that_may_hold_a_variable_is_parsed(self):
        nvcc = self.script("nvcc", f'case "$*" in *--dryrun*) exec "{NVCC}" "$@";; esac')
        self.write(
            "lib/functions.h", "#include <cstdio>\n#include <math.h>\n__device__ int f(int i);\n"
        )
        self.write("lib/variable.h", ACCEPTED)
        self.write("lib/outer.h", '#ifdef __CUDA_ARCH__\n#include "variable.h"\n#endif\n')
        for number, (is_parsed, text, *flags) in enumerate(
            (
                (False, "#include <functions.h>\n#include <thrust/version.h>\n", "-Ilib"),
                (False, "#ifdef PLUGIN\n#include PLUGIN\n#endif\n"),
                (
                    True,
                    "#ifdef PLUGIN\n#include PLUGIN\n#endif\n",
                    "-DPLUGIN=<lib/variable.h>",
                    "-I.",
                ),
                (True, "#include <outer.h>\n", "-isystem", "lib"),
                (True, "", "-include", "lib/variable.h"),
                (True, "#define A B\nA int f() { static T t; }\n", "-DB=__host__ __device__"),
                (False, "#define A B\nA int f() { static T t; }\n", "-DB=inline"),
                (True, "#define A static T t\n#define B A\n__device__ void f() { B; }\n"),
                (False, "#define A static T t\n__device__ int g();\nvoid f() { A; }\n"),
                (True, "#define A(n) T n\n__device__ void f() { static A(t); }\n"),
                (True, "#pragma nv_diag_suppress 177, 20094\n"),
                (True, "SPACE int x;\n", "-DSPACE=__device__"),
            )
        ):
            with self.subTest(text=text, flags=flags):
                self.write("a.cu", text)
                # A parse leaves its preamble in the cache.
                cache = self.folder / f"cache{number}"
                self.cuctor(nvcc, "-c", "a.cu", *flags, env={"CUCTOR_CACHE_DIR": str(cache)})
                self.assertEqual(any(cache.iterdir()), is_parsed)

    def test_an_object_with_no_mark_is_found_when_nvcc_refuses_it(self):
        self.write(
            "a.cu",
            "#define PASTE(a, b) a##b\n#define ONCE PASTE(sta, tic) Once once\n"
            "struct Once { int v; __host__ __device__ Once() { v = 1; } };\n"
            "__device__ int f() { ONCE; return once.v; }\n"
            "__global__ void k(int* out) { *out = f(); }\n",
        )
        self.assertEqual(self.cuctor(NVCC, "-c", "a.cu").stderr, "")

    def logging_nvcc(self, then=f'exec "{NVCC}" "$@"'):
        """Notes in `runs` whether each compile is of the user's source or of a rewritten one."""
        return self.script(
            "nvcc",
            f"""case "$*" in
                  *--dryrun*) exec "{NVCC}" "$@" ;;
                  *.cuctor/a.cu*) source=rewritten ;;
                  *) source=original ;;
                esac
                echo $source >>runs; {then}""",
        )

    def test_a_source_with_objects_is_compiled_once(self):
        self.write("a.cu", REFUSED)
        env = {"CUCTOR_CACHE_SIZE": "0"}
        self.cuctor(self.logging_nvcc("exit 0"), "-c", "a.cu", "-o", "a.o", env=env)
        self.assertEqual(self.read("runs").split(), ["rewritten"])

    def test_a_source_stays_if_nvcc_takes_it_but_not_its_rewrite(self):
        self.write("a.cu", REFUSED)
        self.cuctor(self.logging_nvcc("[ $source = original ]"), "-c", "a.cu", "-o", "a.o")
        self.assertEqual(self.read("runs").split(), ["rewritten", "original", "original"])

    def test_a_warning_about_host_code_leads_to_the_analysis(self):
        self.write(
            "b.cu",
            "int host();\n__host__ __device__ int both() { return host(); }\n"
            "__global__ void k(int* p) { *p = both(); }\n",
        )
        env = {"CUCTOR_CACHE_DIR": str(self.folder / "cache")}
        # The second time, the cache knows that the analysis comes first.
        for runs in (2, 1):
            self.write("runs", "")
            self.cuctor(self.logging_nvcc(), "-w", "-ptx", "b.cu", env=env)
            self.assertEqual(self.read("runs").split(), ["original"] * runs)

    def test_a_generated_source_may_be_included(self):
        self.write("first.cu", REFUSED)
        self.cuctor("first.cu", "-o", "generated.cu")
        self.write("a.cu", '#include "generated.cu"\n__constant__ int more = 3;\n')
        self.assertEqual(list(self.objects(NVCC, "-c", "a.cu")), ["more"])

    def test_the_result_stands_where_clang_cannot_parse(self):
        self.write("a.cu", "constexpr double d = 1; __constant__ int narrowed{d};\n")
        self.cuctor(NVCC, "-c", "a.cu", "-w", "-Xcompiler", "-Wno-narrowing")
        self.assertFalse(self.is_rewritten("a.o"))

    def test_the_command_plans_again_if_nvcc_accepts_what_it_would_refuse(self):
        nvcc = self.script("nvcc", f'case "$*" in *--dryrun*) exec "{NVCC}" "$@";; esac')
        wide = "struct T { long double v; T() : v(1) {} };\n__constant__ T wide;\n"
        self.write("a.cu", wide + WRONG)
        listing = json.loads(self.cuctor("--list=json", "--nvcc", nvcc, "a.cu").stdout)
        strategies = {o["name"]: o["strategy"] for o in listing["files"][0]["objects"]}
        self.assertEqual(strategies["wide"], "none")
        self.assertNotEqual(strategies["grid"], "none")
        self.write("a.cu", wide + HOPELESS)
        self.fails("^[^\n]*error: [^\n]*'grid'", "--nvcc", nvcc, "a.cu")

    def test_host_access_as_an_error_does_not_count_as_a_rejection(self):
        # Only for a source that nvcc accepts is a mistake of Clang's no reason to stop.
        self.write(
            "a.cu",
            "__device__ int hits; int f() { return hits++; }\n"
            "#ifdef __CUCTOR__\n__constant__ Unknown x;\n#endif\n",
        )
        printed = self.cuctor("a.cu", "--", "-Werror", "all-warnings").stdout
        self.assertEqual(printed, self.read("a.cu"))

    def test_a_failed_assertion_of_cuctors_is_the_whole_report(self):
        line = """static_assert(sizeof(Gain) == 1, "cuctor: the compilers disagree on 'gain'");"""
        self.write("a.cu", f"{GAIN}__constant__ Gain gain;\n{line}\nvoid f() {{ int unused; }}\n")
        for phase in ("-c", "-run"):
            self.assertEqual(
                self.cuctor(NVCC, phase, "a.cu", status=1).stderr,
                "a.cu:3:1: error: cuctor: the compilers disagree on 'gain'\n"
                f"    3 | {line}\n      | ^\n",
            )
        self.assertEqual(self.files(), {"a.cu"})
