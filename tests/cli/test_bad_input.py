"""Bad input gets a message that names the cause, the documented status, and no output."""

import os
import resource
import unittest

from harness import GAIN, NVCC, REFUSED, TestCase


class BadInput(TestCase):
    def test_wrong_usage(self):
        self.fails("error: no input files", status=2)
        self.fails("error: unknown option '--frobnicate'", "--frobnicate", "a.cu", status=2)

    def test_outputs_that_need_no_runtime_have_a_function_and_no_compiler(self):
        for name in ("1st", "up-load", "a::", "::a", "a:b", "f()", "int", "and", "a::new", "main"):
            self.fails("error: '--no-runtime' needs a name", f"--no-runtime={name}", "a", status=2)
        self.fails("exclude each other", "--no-runtime=f", "--device-only", "a.cu", status=2)
        for option in ("--no-runtime=f", "--device-only", "--names=given"):
            self.fails("does not go with", option, NVCC, "-c", "a.cu", status=2)
        self.write("a.cu", "")
        self.cuctor("--no-runtime=scene::upload_2", "a.cu")

    def test_no_source(self):
        (self.folder / "folder.cu").mkdir()
        (self.folder / "dangling.cu").symlink_to("nowhere")
        os.mkfifo(self.folder / "pipe.cu")
        self.fails("error: .*'missing.cu': No such file", "missing.cu", "-o", "out.cu")
        self.fails("error: .*'folder.cu'.*directory", "folder.cu")
        self.fails("error: .*'dangling.cu'", "dangling.cu")
        self.fails("error: .*'pipe.cu'.*not a regular file", "pipe.cu")

    @unittest.skipIf(os.geteuid() == 0, "root reads and writes every file")
    def test_no_permission(self):
        self.write("secret.cu", REFUSED).chmod(0)
        self.fails("error: .*'secret.cu': Permission denied", "secret.cu")
        self.write("a.cu", REFUSED)
        (self.folder / "locked").mkdir(mode=0o555)
        self.fails("error: .*'locked/a.cu'.*Permission denied", "a.cu", "--out-dir", "locked")

    def test_syntax_error_in_an_object(self):
        self.write("a.cu", GAIN + "__constant__ Gain gain(undeclared);\n")
        self.fails(r"a\.cu:2:24: error: .*'undeclared'", "a.cu", "-o", "out.cu")

    def test_mistakes_that_leave_clang_with_no_type(self):
        for text in (
            "__constant__ Unknown up(0, 1, 0);",
            "__constant__ auto deduced = undeclared;",
            "struct T { int v; }; const char* const name = nullptr; __device__ T t(name);",
        ):
            with self.subTest(text):
                self.write("a.cu", text + "\n")
                self.fails(r"a\.cu:1:\d+: error: ", "--shared", "a.cu", "-o", "out.cu")

    def test_constructor_that_delegates_to_itself_is_left_for_nvcc_to_report(self):
        self.write("a.cu", "struct T { int v; T(int v = 1) : T(v) {} }; __constant__ T t(1);\n")
        self.assertRegex(self.cuctor("--list", "a.cu").stdout, "t +constant +4 +upload")

    def test_missing_header(self):
        self.write("a.cu", '#include "missing.cuh"\n')
        self.fails(r"a\.cu:1:10: .*error: .*missing\.cuh", "a.cu", "-o", "out.cu")

    def test_refusal_looks_like_a_compilers(self):
        self.write("a.cu", "struct T { long double v; T() : v(1) {} };\n__constant__ T wide;\n")
        self.fails(
            r"^a\.cu:2:16: error: .*'wide'.*\n +2 \| __constant__ T wide;\n +\| {16}\^\n"
            r"(?s:.*)note: use 'double'",
            "a.cu",
        )

    def test_no_toolkit(self):
        self.write("a.cu", REFUSED)
        self.fails("error: .*'absent/nvcc'", "a.cu", "--nvcc", "absent/nvcc")
        self.fails("error: .*'absent/nvcc'", "absent/nvcc", "-c", "a.cu")

    def test_flag_that_nvcc_rejects(self):
        self.write("a.cu", REFUSED)
        self.fails("sm_1\\b", "a.cu", "--", "-arch=sm_1")

    def test_unwritable_output(self):
        self.write("a.cu", REFUSED)
        self.write("folder/file", "")
        self.fails("error: .*'folder/file'", "a.cu", "-o", "folder/file/out.cu")
        self.fails("error: .*'folder'", "a.cu", "-o", "folder")
        self.fails("error: .*'folder'", "a.cu", "-o", "out.cu", "--depfile", "folder")

    def test_full_standard_output(self):
        self.write("a.cu", REFUSED)
        done = self.command("sh", "-c", '"$CUCTOR" a.cu > /dev/full', status=1)
        self.assertRegex(done.stderr, "error: .*No space left")

    def test_output_is_an_input(self):
        source = self.write("a.cu", '#include "gain.h"\n__constant__ Gain gain;\n')
        self.write("gain.h", GAIN)
        os.link(source, self.folder / "linked.cu")
        for output in (["--out-dir", "."], ["-o", "linked.cu"], ["-o", "gain.h"]):
            self.fails("error: the output .* is the input", "a.cu", *output, status=2)
        self.assertEqual(self.read("gain.h"), GAIN)

    def test_two_inputs_with_one_name(self):
        self.write("one/a.cu", REFUSED)
        self.write("two/a.cu", REFUSED)
        self.fails("error: .*out/a.cu", "one/a.cu", "two/a.cu", "--out-dir", "out", status=2)

    def test_bad_database(self):
        self.write("a.cu", REFUSED)
        self.fails("error: .*compile_commands.json", "a.cu", "-p", ".")
        self.write("compile_commands.json", "[{")
        self.fails("error: .*compile_commands.json", "a.cu", "-p", ".")
        self.write("compile_commands.json", "[]")
        self.fails("error: .*'a.cu'", "a.cu", "-p", ".")

    def test_wide_encodings(self):
        for encoding in ("UTF-16", "UTF-16-LE", "UTF-16-BE", "UTF-32"):
            self.write("a.cu", REFUSED.encode(encoding))
            self.fails(f"error: .*'a.cu'.*{encoding[:6]}", "a.cu")
        self.write("gain.h", GAIN.encode("UTF-16"))
        self.write("a.cu", '#include "gain.h"\n__constant__ Gain gain;\n')
        self.fails("error: .*UTF-16", "a.cu")


class Limits(TestCase):
    def test_file_size(self):
        os.truncate(self.write("a.cu", ""), (256 << 20) + 1)
        self.fails("error: .*'a.cu'.*256 MiB", "a.cu")

    def test_include_depth(self):
        for level in range(190):
            self.write(f"{level}.h", f'#include "{level + 1}.h"\n')
        self.write("190.h", REFUSED)
        self.write("a.cu", '#include "0.h"\n')
        self.cuctor(NVCC, "-c", "a.cu")
        self.write("190.h", '#include "0.h"\n')
        self.fails("error: .*nested too deeply", "a.cu")

    def test_nesting(self):
        def nested(depth):
            self.write("a.cu", f"{GAIN}__constant__ Gain gain{'(' * depth}1{')' * depth};\n")

        nested(2000)
        self.assertEqual(self.objects("a.cu")["gain"]["strategy"], "upload")
        nested(17000)
        self.fails("error: .*nesting.*16384", "a.cu")

    def test_address_space(self):
        def limited(kind, mebibytes):
            return {"preexec_fn": lambda: resource.setrlimit(kind, (mebibytes << 20,) * 2)}

        self.write("a.cu", f"#ifdef __CUDA_ARCH__\n#endif\n{REFUSED}")
        expected = self.cuctor("a.cu").stdout
        for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
            with self.subTest(kind):
                self.assertEqual(self.cuctor("a.cu", **limited(kind, 2000)).stdout, expected)
                self.fails("(?s)error: .*address space.*ulimit", "a.cu", **limited(kind, 1000))

    def test_long_expression(self):
        self.write("a.cu", f"{GAIN}int f();\n__constant__ Gain gain(f(){' + 1' * 20000});\n")
        self.assertEqual(self.objects("a.cu")["gain"]["strategy"], "upload")


class Baking(TestCase):
    def test_a_constructor_that_fails_falls_back_to_upload(self):
        self.write(
            "a.cu",
            """int loop(int n) { while (n != 0) n = n * 3 | 1; return n; }
            int divide(int n) { volatile int by = n; return 7 / by; }
            int descend(int n) { volatile int v = n; return v < 0 ? 0 : descend(v) + v; }
            int add(int n) { return n + 1; }
            __constant__ int endless = loop(1), crashing = divide(0), deep = descend(1);
            __constant__ int fine = add(1);
            """,
        )
        objects = self.objects("a.cu", "--bake", "--bake-timeout", "1")
        self.assertEqual(
            {name: o["strategy"] for name, o in objects.items()},
            {"endless": "upload", "crashing": "upload", "deep": "upload", "fine": "bake"},
        )

    def test_impure_code_never_runs(self):
        self.write(
            "a.cu",
            """#include <cstdio>
            int touch() { return std::fopen("touched", "w") != nullptr; }
            int add(int n) { return n + 1; }
            int global = touch();
            struct Noisy { Noisy() { touch(); } } noisy;
            __attribute__((constructor)) void early() { touch(); }
            __constant__ int impure = touch(), pure = add(1);
            """,
        )
        objects = self.objects("a.cu", "--bake", "-o", "out.cu")
        self.assertEqual([o["strategy"] for o in objects.values()], ["upload", "bake"])
        self.assertIn("fopen", objects["impure"]["reason"])
        self.assertEqual(self.files(), {"a.cu", "out.cu"})
        self.fails("error: .*'impure'", NVCC, "-cubin", "a.cu")
