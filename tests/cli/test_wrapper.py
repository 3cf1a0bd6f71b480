"""`cuctor nvcc ...`."""

from harness import ACCEPTED, GAIN, NVCC, REFUSED, TestCase


class Wrapper(TestCase):
    def test_other_modes_and_errors_are_nvccs_own(self):
        self.write("a.cu", REFUSED)
        self.write("broken.cu", "void f() { undeclared(); }\n")
        for words in (
            ["--version"],
            ["-E", "a.cu"],
            ["-M", "a.cu"],
            ["--no-such-option"],
            ["-c", "missing.cu"],
            ["-c", "broken.cu"],
            [],
        ):
            with self.subTest(words=words):
                alone = self.command(NVCC, *words, status=None)
                wrapped = self.cuctor(NVCC, *words, status=alone.returncode)
                self.assertEqual((wrapped.stdout, wrapped.stderr), (alone.stdout, alone.stderr))

    def test_compiles_and_links_in_separate_steps(self):
        self.write("a.cu", GAIN + "static __constant__ Gain gain;\nint main() {}\n")
        self.write("sub/b.cu", GAIN + "static __constant__ Gain gain;\n")
        self.cuctor(NVCC, "-c", "a.cu", "sub/b.cu")
        self.cuctor(NVCC, "a.o", "b.o")
        self.command("./a.out")
        self.assertEqual(self.files(), {"a.cu", "sub/b.cu", "a.o", "b.o", "a.out"})

    def test_forced_include_and_depfile(self):
        self.write("a.cpp", "__global__ void read(int* out) { *out = gain.v; }\n")
        self.write("forced.h", REFUSED)
        self.cuctor(NVCC, "-x", "cu", "-include", "forced.h", "-c", "a.cpp", "-MD", "-MF", "a.d")
        target, prerequisites = self.read("a.d").replace("\\\n", "").split(":")
        self.assertEqual(target.strip(), "a.o")
        paths = {(self.folder / word).resolve() for word in prerequisites.split()}
        self.assertLessEqual({self.folder / "a.cpp", self.folder / "forced.h"}, paths)
        self.assertEqual([path for path in paths if not path.exists()], [])

    def test_object_that_only_nvcc_knows_it_refuses(self):
        # Clang evaluates this initializer at compile time, and nvcc does not.
        self.write(
            "odd (1).h",
            """struct Bits { unsigned m : 5; Bits() = default; };
            struct Pair { Bits bits = Bits(); float f = 7; };
            struct Odd {
              Pair pair = Pair{Bits(), 8};
              __host__ __device__ virtual int f() const { return 1; }
              __host__ __device__ Odd(int) {}
              Odd() = default;
            };
            __constant__ Odd odd[2] = {};
            """,
        )
        for others in ("", REFUSED):
            with self.subTest(others):
                self.write("a.cu", f'{others}#include "odd (1).h"\n')
                words = [NVCC, "-std=c++20", "-c", "a.cu", "-o", "a.o"]
                done = self.cuctor("--list", *words)
                self.assertEqual(done.stderr, "")
                self.assertRegex(done.stdout, r"odd +constant +\d+ +upload")

    def test_code_that_only_nvcc_can_parse(self):
        dialect = "int smaller() { return min(2, 3); }\n"
        # Clang takes the narrowing for an error, in the very initializer that it must judge.
        narrowing = "constexpr double d = 1; __constant__ int narrowed{d};\n"
        self.write("accepted.cu", ACCEPTED + narrowing + dialect)
        self.write("refused.cu", REFUSED + dialect)
        flags = ["-w", "-Xcompiler", "-Wno-narrowing"]
        self.assertEqual(self.cuctor("accepted.cu", "--", *flags).stdout, self.read("accepted.cu"))
        self.cuctor(NVCC, "-c", "refused.cu")

    def test_an_error_beside_an_object_is_reported_by_nvcc(self):
        self.write("a.cu", REFUSED + "void f() { undeclared(); }\n")
        done = self.cuctor(NVCC, "-c", "a.cu", status=None)
        self.assertNotEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"a\.cu\(3\): error.*undeclared")
        self.assertNotIn("dynamic initialization", done.stderr)
        self.assertEqual(self.files(), {"a.cu"})

    def test_warnings_follow_nvccs_switches(self):
        local = "__device__ int f(int n) {\nstatic __constant__ int gain = n;\nreturn gain; }\n"
        self.write("a.cu", local)
        self.assertRegex(self.cuctor("a.cu").stderr, r"^a\.cu:2:25: warning: .*'gain'")
        self.assertEqual(self.cuctor("a.cu", "--", "-w").stderr, "")
        self.fails(r"a\.cu:2:25: error: .*'gain'", NVCC, "-c", "a.cu", "-Werror", "all-warnings")

    def test_keep(self):
        self.write("a.cu", REFUSED)
        self.cuctor("--keep", NVCC, "-c", "a.cu", "-o", "a.o")
        (kept,) = self.folder.glob("a.o.cuctor/**/a.cu")
        self.assertIn("cuctor_init_gain", kept.read_text())

    def test_a_module_is_baked(self):
        self.write("a.cu", REFUSED)
        self.cuctor(NVCC, "-ptx", "a.cu")
        self.assertRegex(self.read("a.ptx"), r"\.const .* gain\[4\] = \{2\b")
