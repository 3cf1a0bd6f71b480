"""A command means to cuctor what it means to nvcc, however it is given."""

import os
import shutil
from pathlib import Path

from harness import CUCTOR, GAIN, NVCC, REFUSED, TestCase

SIZED = GAIN + "__constant__ Gain gains[COUNT];\n"


class CommandLines(TestCase):
    def count(self, *flags, env=None):
        """The number of elements that the analysis sees in a.cu."""
        listing = self.cuctor("--list", "a.cu", "--", *flags, env=env).stdout
        return int(listing.splitlines()[1].split()[3]) // 4

    def test_flags_for_the_host_compiler(self):
        self.write("a.cu", SIZED)
        self.write("outer", "@inner -mno-avx256-split-unaligned-load")
        self.write("inner", "'-DCOUNT=1 + 2'")
        self.assertEqual(self.count("-Xcompiler", "@outer"), 3)
        self.assertEqual(self.count("-Xcompiler", "-DCOUNT=$SHELLS", env={"SHELLS": "5"}), 5)

    def test_host_compiler_for_another_target(self):
        self.write("a.cu", SIZED.replace("COUNT", "char(-1) < 0 ? 1 : 2"))
        self.write("gnu/stubs-32.h", "// The C library is still that of this machine.\n")
        compiler = self.script(
            "bin/aarch64-linux-gnu-g++",
            'case "$*" in *" -v "*) printf "\\nTarget: aarch64-linux-gnu\\n" >&2;; esac\n'
            'exec g++ "$@"',
        )
        self.assertEqual(self.count("-ccbin", compiler, "-I."), 2)

    def test_everything_in_the_environment(self):
        self.write("a.cpp", SIZED)
        env = {"NVCC_PREPEND_FLAGS": "-x cu -DCOUNT=2 a.cpp", "NVCC_APPEND_FLAGS": "-ptx -o a.ptx"}
        self.cuctor(NVCC, env=env)
        self.assertRegex(self.read("a.ptx"), r"gains\[8\] = \{1, 0, 0, 0, 1\b")

    def test_source_on_standard_input(self):
        self.cuctor(NVCC, "-x", "cu", "-", "-c", "-o", "a.o", input=REFUSED)
        self.assertIn("gain", self.command("nm", "a.o").stdout)
        self.assertEqual(self.files(), {"a.o"})

    def test_deep_templates_and_long_folds(self):
        self.write(
            "a.cu",
            """#include <utility>
            template <int N> struct Deep { static constexpr int value = Deep<N - 1>::value + 1; };
            template <> struct Deep<0> { static constexpr int value = 0; };
            template <int... I> constexpr int ones(std::integer_sequence<int, I...>) {
              return (... + (I >= 0));
            }
            #define COUNT Deep<1100>::value + ones(std::make_integer_sequence<int, 2000>())
            """
            + SIZED,
        )
        self.assertEqual(self.count("-ftemplate-depth", "2000"), 3100)

    def test_what_cannot_be_served_is_refused_by_name(self):
        self.write("a.cu", REFUSED)
        self.fails(r"error: .*'-std=c\+\+11'\nnote: .*c\+\+14", NVCC, "-std=c++11", "-c", "a.cu")
        self.write(
            "b.cu", "struct T { long t; __device__ T() : t(clock64()) {} }; __device__ T now;"
        )
        self.fails("error: 'now'.*'-optix-ir'", NVCC, "-optix-ir", "b.cu")
        self.fails("error: 'now'.*'--entries'", "b.cu", "--", "-e", "kernel")

    def test_a_refusal_hides_no_other_error(self):
        wide = "struct T { long double v; T() : v(1) {} };\n__constant__ T wide;\n"
        self.write("a.cu", wide + "void f() { undeclared(); }\n")
        self.fails(r"(?s)^a\.cu:2:16: error: .*a\.cu:3:1: error: .*undeclared", NVCC, "-c", "a.cu")


class Surroundings(TestCase):
    def test_a_header_on_cpath_is_the_users(self):
        self.write("lib/gain.h", REFUSED)
        self.write("a.cu", "#include <gain.h>\n")
        self.cuctor("a.cu", "-o", "out.cu", env={"CPATH": "absent:lib"})
        self.assertNotIn("system_header", self.read("out.cu.headers/gain.cuctor.h"))

    def test_a_toolkit_among_the_systems_other_headers(self):
        """As Debian's is: nvcc names no folder, and other libraries share the one that it is in."""
        toolkit = Path(shutil.which(NVCC)).resolve().parents[1]
        (headers,) = {p.resolve().parent for p in toolkit.glob("[it]*/**/cuda_runtime.h")}
        nvcc = self.script(
            "nvcc",
            f'"{NVCC}" "$@" 2>&1 |\n'
            f'sed -E \'/INCLUDES=/d; s/"-I[^"]*"//; s/"-isystem" "[^"]*"//\' >&2',
        )
        shared = self.folder / "include"
        shared.mkdir()
        for entry in [*headers.iterdir(), *headers.glob("cccl/*")]:
            if not (shared / entry.name).exists():
                (shared / entry.name).symlink_to(entry)
        self.write("include/library.h", REFUSED)
        self.write("a.cu", "#include <library.h>\n#include <curand_precalc.h>\n")
        env = {"CPLUS_INCLUDE_PATH": str(shared)}
        listing = self.cuctor("--list", "--nvcc", nvcc, "a.cu", env=env).stdout
        self.assertRegex(listing, r"gain +constant +4 +upload")
        self.assertNotIn("precalc", listing)

    def test_the_prefix_is_not_searched(self):
        flags = self.cuctor("--cflags", "--libs").stdout.split()
        folders = [flag[2:] for flag in flags if flag[:2] in ("-I", "-L")]
        self.assertEqual([os.listdir(folder) for folder in folders], [["cuctor"], ["libcuctor.a"]])

    def test_ccache_as_a_link_named_nvcc(self):
        if not shutil.which("ccache"):
            self.skipTest("no ccache")
        (self.folder / "nvcc").symlink_to(shutil.which("ccache"))
        path = os.pathsep.join([str(self.folder), str(Path(NVCC).parent), os.environ["PATH"]])
        env = {"PATH": path, "CCACHE_DIR": str(self.folder / "cache")}
        self.write("a.cu", '#include "host.h"\n')
        for name in ("before", "after"):
            self.write("host.h", f"#ifndef __CUDA_ARCH__\nint {name};\n#endif\n")
            self.command(CUCTOR, "nvcc", "-c", "a.cu", env=env)
            self.assertIn(name, self.command("nm", "a.o").stdout)
