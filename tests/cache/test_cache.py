"""Neither the cache, nor the work that the analysis leaves out, may change a result."""

import os
import random
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
CUCTOR = os.environ["CUCTOR"]
NVCC = shutil.which(os.environ.get("CUDACXX", "nvcc"))
# The host's and one architecture's. Each has a preamble of its own.
PASSES = 2

LIBRARY = """\
#pragma once
#ifndef COUNT
#define COUNT 1
#endif
template <class T> struct Table {
  __host__ __device__ Table() { fill(); }
  __host__ __device__ void fill() {
    static const int last = sizeof values / sizeof(T) - 1;
    values[last] = T();
  }
  T values[COUNT];
};
template <class F> __host__ __device__ int invoke(F f) { return f(1); }
"""
SOURCE = "// A comment.\n#include <table.h>\n__constant__ Table<char> table;\n"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def write_script(path, text):
    write(path, f"#!/bin/sh\n{text}\n")
    os.chmod(path, 0o755)


def entries():
    """An entry that is built again gets another inode."""
    return {path: path.stat().st_ino for path in Path("cache").glob("llvmcache-*")}


def preambles():
    return [path for path in entries() if path.stat().st_size > 100_000]


class Case(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        self.nvcc = NVCC
        write("library/table.h", LIBRARY)
        write("a.cu", SOURCE)

    def start(self, *arguments, size="", directory="cache"):
        return subprocess.Popen(
            [CUCTOR, *arguments],
            env={**os.environ, "CUCTOR_CACHE_DIR": directory, "CUCTOR_CACHE_SIZE": size},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def start_rewrite(self, *flags, source="a.cu", **settings):
        options = ["--list", "-o", "out.cu", "--depfile", "out.d", "--nvcc", self.nvcc]
        return self.start(source, *options, "--", "-Iearlier", "-Ilibrary", *flags, **settings)

    def rewrite(self, *flags, **settings):
        """All that comes of a run, as one text."""
        process = self.start_rewrite(*flags, **settings)
        result = f"{process.communicate()[0]}status {process.returncode}\n"
        for path in sorted(Path().glob("out.*")) + sorted(Path().glob("out.*/*")):
            if path.is_file():
                result += path.read_text()
                path.unlink()
        return result

    def assert_result(self, pattern, *flags, **settings):
        result = self.rewrite(*flags, **settings)
        self.assertEqual(result, self.rewrite(*flags, **{**settings, "size": "0"}))
        self.assertRegex(result, pattern)

    def assert_size(self, size, *flags, **settings):
        self.assert_result(rf"table +constant +{size} +upload", *flags, **settings)


class Preambles(Case):
    def test_edits_to_sources_and_headers(self):
        self.assert_size(1)
        self.assertEqual(len(preambles()), PASSES)
        built = entries()
        write("b.cu", "#include <table.h>\n\n__constant__ Table<short> table;\n")
        self.assert_size(2, source="b.cu")
        self.assertEqual(entries(), built)

        header = Path("library/table.h")
        before = header.stat()
        header.write_text(LIBRARY.replace("COUNT 1", "COUNT 3"))
        os.utime(header, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assert_size(3)

        write("earlier/table.h", LIBRARY.replace("COUNT 1", "COUNT 4"))
        self.assert_size(4)

        write("a.cu", "#define COUNT 5\n" + SOURCE)
        self.assert_size(5)

    def test_flags_and_toolkits(self):
        count = "#define COUNT (EXTRA + TOOLKIT + (__CUDACC_VER_BUILD__ == 7777))\n"
        write("a.cu", "#include <toolkit.h>\n" + count + SOURCE)
        write("toolkit/toolkit.h", "#define TOOLKIT 10\n")

        def install_nvcc(build):
            edits = f"s/VER_BUILD__=[0-9]*/VER_BUILD__={build}/; "
            edits += f"s|^#$ INCLUDES=|&-I{os.getcwd()}/toolkit |"
            write_script("nvcc", f"""'{NVCC}' "$@" 2>&1 | sed '{edits}' >&2""")
            self.nvcc = os.path.abspath("nvcc")

        install_nvcc(1)
        self.rewrite("-DEXTRA=2")
        self.assert_size(14, "-DEXTRA=4")
        write("toolkit/toolkit.h", "#define TOOLKIT 20\n")
        self.assert_size(24, "-DEXTRA=4")
        install_nvcc(7777)
        self.assert_size(25, "-DEXTRA=4")

    def test_macros_stay_as_the_headers_left_them(self):
        write("library/table.h", "#undef COUNT\n#define COUNT 6\n" + LIBRARY)
        check = "#if __GNUC__ == 4 && !defined(__clang__)\n#error\n#endif\n"
        write("a.cu", SOURCE + check + "__constant__ char counted[COUNT + __GNUC__];\n")
        self.assert_result("constant +6 +upload", "-DCOUNT=2")

    def test_pragmas_turn_no_warning_into_an_error(self):
        for compiler in ("GCC", "clang"):
            with self.subTest(compiler):
                write("library/strict.h", f'#pragma {compiler} diagnostic error "-Wconversion"\n')
                narrowed = "long wide();\n__constant__ short narrow = {wide()};\n"
                write("a.cu", "#include <strict.h>\n" + SOURCE + narrowed)
                self.assert_result("narrow +constant +2 +upload")

    def test_library_with_an_object(self):
        unused = "template <class T> int unused(T) { return inner.values[0]; }\n"
        write("library/table.h", LIBRARY + "__managed__ Table<int> inner;\n" + unused)
        self.assert_result(r"(?s)inner +managed +4 +upload.*unused\(T\) { return inner\.(?!values)")
        self.assertEqual(len(preambles()), PASSES)

    def test_own_headers(self):
        write("own/all.cuh", '#pragma once\n#include "gain.cuh"\n#include <table.h>\n')
        gain = """#pragma once
            #define DECLARE(name) __constant__ Gain name(__COUNTER__), name##_too("text"[0])
            class Gain { int* p = nullptr; int v; public: Gain(int v) : v(v) {} };
            DECLARE(gain);
            inline void reset() { gain = Gain(0); }
            """
        write("own/gain.cuh", gain)
        source = '// A comment.\n#ifndef NEVER\n#include "own/all.cuh"\n#endif\n'
        write("a.cu", source + '#include "own/gain.cuh"\n__constant__ Table<char> table;\n')
        self.assert_result("gain_too +constant +16 +upload")
        self.assertEqual(len(preambles()), PASSES)
        built = entries()
        write("a.cu", "\n" + Path("a.cu").read_text() + "DECLARE(more);\n")
        self.assert_result("more_too +constant +16 +upload")
        self.assertEqual(entries(), built)

        write("own/gain.cuh", gain.replace("int v;", "int v, w[2];"))
        self.assert_result("gain +constant +24 +upload")
        write("other/own/all.cuh", "#define COUNT 9\n#include <table.h>\n")
        write("other/own/gain.cuh", "")
        write("other/a.cu", Path("a.cu").read_text().replace("DECLARE(more);", ""))
        self.assert_size(9, source="other/a.cu")

    def test_lines_that_end_within_a_declaration(self):
        write("open.h", "#include <table.h>\nnamespace app {\n")
        write("a.cu", '#include "open.h"\n__constant__ Table<char> table;\n}\n')
        self.assert_result("app::table +constant +1 +upload")

    def test_error_in_a_header_counts_only_if_it_is_reached(self):
        method = "struct Mixed { Mixed() : x(1) {} int bad() { return unknown; } int x; };\n"
        write("library/table.h", LIBRARY + method)
        write("a.cu", SOURCE + "__constant__ Mixed mixed;\n")
        self.assert_result("mixed +constant +4 +upload")
        self.assertEqual(len(preambles()), PASSES)
        write("a.cu", SOURCE + "__constant__ int reached = Mixed().bad();\n")
        self.assert_result(r"library/table.h:\d+:\d+: error: .*'unknown'")

    def test_refusal_in_a_header_that_differs_by_pass(self):
        members = "long on_device;\n#else\nint on_host;\n#endif\n"
        write("library/table.h", LIBRARY + f"struct Odd {{\n#ifdef __CUDA_ARCH__\n{members}}};\n")
        precise = "struct Precise { Precise(); long double x; };\n"
        write("library/precise.h", precise)
        objects = "__constant__ Table<Odd> odd;\n__constant__ Precise precise;\n"
        write("a.cu", "#include <precise.h>\n" + SOURCE + objects)
        self.assert_result(r"(?s)lay 'odd' out differently.*\nlibrary/precise.h:1:")


class Pruning(Case):
    """A preamble has only the declarations that its files may need. With no cache, all are read."""

    def test_a_new_name_extends_the_preamble(self):
        wide = "template <class T> struct Wide { Wide(); T a, b; };\n#define PASTE(a, b) a##b\n"
        write("library/table.h", LIBRARY + wide)
        self.rewrite()
        first = entries()
        write("b.cu", "#include <table.h>\n__constant__ PASTE(Wi, de)<int> table;\n")
        self.assert_size(8, source="b.cu")
        extended = entries()
        self.assertNotEqual(extended, first)
        self.rewrite()
        self.assertEqual(entries(), extended)

    def test_what_code_reaches_without_its_name(self):
        write("a.cu", (HERE / "unnamed.cu").read_text())
        write("library/unnamed.h", (HERE / "unnamed.h").read_text())
        names = ("looped", "bound", "compared", "special", "inherited", "found", "packed")
        pattern = "(?s)" + ".*".join(f"{name} +constant +[0-9]+ +(device|upload)" for name in names)
        self.assert_result(
            pattern + ".*written +device +4 +upload", "-std=c++20", "--expt-relaxed-constexpr"
        )

    def test_programs(self):
        """CUCTOR_SEED picks a sample of the tests' programs, and CUCTOR_ALL_PROGRAMS takes all."""
        folders = (HERE.parent / "golden/fixtures", HERE.parent / "gpu/cases")
        programs = sorted(path for folder in folders for path in folder.rglob("*.cu"))
        if not os.environ.get("CUCTOR_ALL_PROGRAMS"):
            programs = random.Random(os.environ.get("CUCTOR_SEED", "1")).sample(programs, 4)
        for program in programs:
            with self.subTest(program):
                includes = [f"-I{path}" for path in (*program.parents[:4], "/usr/include/eigen3")]
                flags = re.findall(r"(?m)^// flags: (.*)", program.read_text())
                self.assert_result("status", *includes, *" ".join(flags).split(), source=program)


class Instances(Case):
    """Each of these shows only in a template that the library's template instantiates."""

    def test_what_matters_is_instantiated(self):
        functor = "struct F {{ template <class T> {} int operator()(T) {{ {} }} }};\n"
        both = "__host__ __device__"
        kernel = "__global__ void kernel() { invoke(F()); }\n"
        cases = {
            "built +constant +4 +device": "__device__ int only();\n"
            + functor.format(both, "return only();")
            + "__constant__ int built = invoke(F());\n",
            "each<int> +constant +4 +upload": "template <class T> __constant__ Table<T> each;\n"
            + functor.format("__device__", "return each<T>.values[0];")
            + kernel,
            "local +device +4 ": functor.format("__device__", "static Table<T> local; return 0;")
            + kernel,
            "initializer cannot use 'built'": "__device__ int only();\n"
            + "__constant__ int built = only();\n"
            + f"{both} int peek() {{ return built; }}\n"
            + functor.format(both, "return peek();")
            + "int early = invoke(F());\n",
        }
        for pattern, code in cases.items():
            with self.subTest(pattern):
                write("a.cu", SOURCE + code)
                self.assert_result(pattern)


class Passes(Case):
    """Passes are parsed side by side, and meet their sources in different orders."""

    def test_headers_that_only_some_passes_read(self):
        for name in ("host", "old", "new", "all"):
            write(f"{name}.cuh", f"#pragma once\nstruct In_{name} {{ int x; }};\n")
        write("object.cuh", '#include "all.cuh"\n__constant__ Table<In_all> inner;\n')
        branches = ("if !defined(__CUDA_ARCH__)", "elif __CUDA_ARCH__ < 900", "else")
        choice = "".join(
            f'#{branch}\n#include "{name}.cuh"\n'
            for branch, name in zip(branches, ("host", "old", "new"))
        )
        write("a.cu", f'{SOURCE}{choice}#endif\n#include "object.cuh"\n')
        flags = [f"-gencode=arch=compute_{number},code=sm_{number}" for number in (75, 80, 90)]
        self.assert_result(r"(?s)inner +constant +4 +upload.*host.cuh.*old.cuh.*new.cuh", *flags)

        write("new.cuh", "#define int long\n")
        self.assert_result("lay 'inner' out differently", *flags)

    def test_architecture_that_only_a_flag_names(self):
        write("a.cu", f"#if ARCH\n#define COUNT 2\n#endif\n{SOURCE}")
        self.assert_result("lay 'table' out differently", "-DARCH=__CUDA_ARCH__")

    def test_error_in_the_host_pass_while_a_device_pass_runs(self):
        write("a.cu", f'#ifndef __CUDA_ARCH__\n#include "missing.h"\n#endif\n{SOURCE}')
        self.assert_result("(?s)'missing.h' file not found.*status 1")

    def test_baking_does_not_reuse_a_preamble_without_bodies(self):
        write("a.cu", "#include <cuda_fp16.h>\n__constant__ __half scale = __float2half(2);\n")
        self.assert_result("scale +constant +2 +upload")
        listing = self.start("a.cu", "--list", "--bake", "--", "-Iearlier", "-Ilibrary")
        self.assertRegex(listing.communicate()[0], "scale +constant +2 +bake")


class Entries(Case):
    def test_damage_is_repaired(self):
        expected = self.rewrite()
        entry = preambles()[0]
        size = entry.stat().st_size
        for damage in (
            lambda data: data[: size // 2],
            lambda data: data[: size // 2] + bytes(64 * [0x55]) + data[size // 2 + 64 :],
            lambda data: b"\xff" * 8 + data[8:],
        ):
            damaged = damage(entry.read_bytes())
            entry.write_bytes(damaged)
            self.assertEqual(self.rewrite(), expected)
            self.assertNotEqual(entry.read_bytes(), damaged)

    def test_parallel_and_killed_runs(self):
        killed, *others = (self.start_rewrite() for _ in range(3))
        while not entries() and killed.poll() is None:
            time.sleep(0.001)
        killed.kill()
        killed.communicate()
        for process in others:
            self.assertRegex(process.communicate()[0], "table +constant +1 +upload")
        self.assert_size(1)

    def test_size_is_bounded(self):
        self.rewrite()
        first = preambles()
        limit = sum(path.stat().st_size for path in first) * 5 // 4 // 2**20 + 1
        abandoned = Path("cache/llvmcache-00000000.tmp")
        abandoned.write_bytes(bytes(limit * 2**20))
        write("cache/unrelated", "")
        for path in (*first, abandoned):
            os.utime(path, (time.time() - 60,) * 2)
        self.rewrite("-DCOUNT=2", size=str(limit))
        self.assertEqual(len(preambles()), PASSES)
        self.assertEqual([path for path in (*first, abandoned) if path.exists()], [])
        self.assertTrue(Path("cache/unrelated").exists())

    def test_settings(self):
        self.assertEqual(self.rewrite(size="0"), self.rewrite(directory="a.cu/cache"))
        self.assertFalse(Path("cache").exists())
        self.assertRegex(self.rewrite(size="1G"), "(?s)CUCTOR_CACHE_SIZE is '1G'.*status 1")
