"""The standalone command's outputs, and files as people save them."""

import json
import os
import resource

from harness import ACCEPTED, GAIN, NVCC, REFUSED, TestCase


class Outputs(TestCase):
    def test_queries(self):
        self.assertRegex(self.cuctor("--version").stdout, r"^cuctor \d+\.\d+")
        self.assertIn("USAGE:", self.cuctor("--help").stdout)

    def test_every_destination_gets_the_same_text(self):
        self.write("a.cu", REFUSED)
        self.write("b.cu", ACCEPTED)
        printed = self.cuctor("a.cu").stdout
        self.cuctor("a.cu", "b.cu", "--out-dir", "new/folder")
        self.assertEqual(self.read("new/folder/a.cu"), printed)
        self.assertEqual(self.read("new/folder/b.cu"), ACCEPTED)
        self.assertEqual(self.read("a.cu"), REFUSED)

    def test_an_unchanged_output_is_not_written(self):
        self.write("a.cu", REFUSED)
        self.cuctor("a.cu", "-o", "out.cu")
        os.utime(self.folder / "out.cu", (1, 1))
        self.cuctor("a.cu", "-o", "out.cu")
        self.assertEqual((self.folder / "out.cu").stat().st_mtime, 1)

    def test_a_failure_leaves_every_output_as_it_was(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

        self.write("a.cu", REFUSED)
        self.write("out/a.cu", "old")
        self.write("b.cu", "__constant__ int x = undeclared;\n")
        self.fails("undeclared", "a.cu", "b.cu", "--out-dir", "out")
        self.write("b.cu", REFUSED + "// A comment that fills the disk.\n" * 50000)
        self.fails("out/b.cu", "a.cu", "b.cu", "--out-dir", "out", preexec_fn=limit_file_size)
        self.assertEqual(self.read("out/a.cu"), "old")

    def test_check(self):
        self.write("a.cu", REFUSED)
        self.fails("out.cu", "a.cu", "-o", "out.cu", "--check")
        self.cuctor("a.cu", "-o", "out.cu")
        self.assertEqual(self.cuctor("a.cu", "-o", "out.cu", "--check").stdout, "")
        before = self.read("out.cu")
        self.write("a.cu", REFUSED.replace("(2)", "(3)"))
        diff = self.cuctor("a.cu", "-o", "out.cu", "--check", status=1).stdout
        self.assertRegex(diff, r"(?m)^@@ (?s:.*)^-.*\(2\).*\n\+.*\(3\)")
        self.assertEqual(self.read("out.cu"), before)

    def test_list(self):
        self.write("a.cu", REFUSED + ACCEPTED + "namespace app { __device__ Gain many[3]; }\n")
        listing = json.loads(self.cuctor("a.cu", "--list=json").stdout)["files"][0]
        keys = ("name", "line", "memory", "size", "strategy")
        self.assertEqual(
            [tuple(o[key] for key in keys) for o in listing["objects"]],
            [
                ("gain", 2, "constant", 4, "upload"),
                ("plain", 3, "constant", 4, "none"),
                ("app::many", 4, "device", 12, "upload"),
            ],
        )
        self.assertEqual(listing["constant_bank"], {"used": 8, "limit": 65536})
        table = self.cuctor("a.cu", "--list").stdout
        self.assertRegex(table, r"a\.cu:2 +gain +constant +4 +upload +'Gain' has a constructor")

    def test_depfile_lists_what_any_pass_reads(self):
        self.write("a.cu", '#ifdef __CUDA_ARCH__\n#include "device only.h"\n#endif\n' + REFUSED)
        self.write("device only.h", "")
        self.write("forced.h", "")
        self.write("flags", "-include forced.h")
        self.cuctor("a.cu", "-o", "out.cu", "--depfile", "out.d", "--", "-optf", "flags")
        rule = self.read("out.d")
        self.assertRegex(rule, r"^out\.cu:[\s\\]+a\.cu\s")
        for name in (r"device\ only.h", "forced.h", "flags", "cuda_runtime.h"):
            self.assertIn(name, rule)

    def test_flags_come_from_either_generators_database(self):
        self.write("src/a.cpp", "#include <gain.h>\n__constant__ Gain gains[COUNT];\n")
        self.write("my include/gain.h", GAIN)
        self.write(
            "CMakeLists.txt",
            """cmake_minimum_required(VERSION 3.20)
            project(sample CUDA)
            add_library(sample OBJECT src/a.cpp)
            set_source_files_properties(src/a.cpp PROPERTIES LANGUAGE CUDA)
            target_include_directories(sample PRIVATE "my include")
            target_compile_definitions(sample PRIVATE "COUNT=sizeof(\\"a b\\")")
            """,
        )
        settings = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_CUDA_COMPILER_FORCED=ON"]
        for generator in ("Ninja", "Unix Makefiles"):
            self.command(os.environ["CMAKE"], "-B", generator, "-G", generator, *settings)
            self.assertEqual(self.objects("src/a.cpp", "-p", generator)["gains"]["size"], 16)


class SavedFiles(TestCase):
    def test_encodings_and_line_ends(self):
        text = f"{GAIN}__constant__ Gain gain(\n2);\nstatic_assert(__LINE__ == 4);\n".encode()
        variants = {
            "crlf": text.replace(b"\n", b"\r\n"),
            "mark": b"\xef\xbb\xbf" + text,
            "latin": text.replace(b"2)", b"2 /* gr\xf6\xdfe */)"),
            "commented": text.replace(b"2);", b"2);  //< Almost for Doxygen."),
            "unended": text + b"// no newline",
            "spliced": text.replace(b"__constant__ Gain gain(\n", b"__constant__ Gain ga\\\nin("),
            "spliced_crlf": text.replace(b"Gain gain(\n", b"Ga\\\r\nin gain("),
        }
        for name, content in variants.items():
            self.write(f"{name}.h", content)
        # As headers in one source, and then the ones that matter at a source's two ends.
        self.write("all.cu", "".join(f'namespace {n} {{\n#include "{n}.h"\n}}\n' for n in variants))
        objects = self.objects("all.cu", "-o", "out.cu")
        self.assertEqual(
            {name: o["strategy"] for name, o in objects.items()},
            {f"{name}::gain": "upload" for name in variants},
        )
        self.compile("out.cu")

        self.write("a.cu", b"\xef\xbb\xbf" + variants["latin"].replace(b"\n", b"\r\n") + b"// end")
        self.cuctor("a.cu", "-o", "out.cu")
        self.compile("out.cu")
        output = (self.folder / "out.cu").read_bytes()
        self.assertIn(b"gr\xf6\xdfe", output)
        self.assertEqual(output.count(b"\n"), output.count(b"\r\n"))

    def test_paths_stay_text(self):
        folder = "it's größe #1"
        self.write(f"{folder}/a b.cu", '#include "é.h"\n')
        self.write(f"{folder}/é.h", REFUSED)
        objects = self.objects(f"{folder}/a b.cu", "-o", "o u t.cu", "--depfile", "out.d")
        self.assertEqual(objects["gain"]["file"], f"{folder}/é.h")
        self.assertIn(r"it's\ größe\ \#1/é.h", self.read("out.d"))
        self.compile("o u t.cu")

    def test_no_shell_reads_a_path(self):
        source = 'q"$(touch x)`touch y`\\n.cu'
        self.write(source, REFUSED)
        self.assertEqual(self.objects(source, "-o", "out.cu")["gain"]["file"], source)
        self.assertIn(r'#line 1 "q\"$(touch x)`touch y`\\n.cu"', self.read("out.cu"))
        self.assertEqual(self.files(), {source, "out.cu"})

    def test_includes_are_found_beside_a_link(self):
        self.write("real/a.cu", '#include "gain.h"\n#include "object.h"\n#include "alias.h"\n')
        self.write("real/gain.h", "#error not this one\n")
        self.write("view/gain.h", GAIN)
        self.write("view/object.h", "#pragma once\n__constant__ Gain gain;\n")
        (self.folder / "view/a.cu").symlink_to("../real/a.cu")
        (self.folder / "view/alias.h").symlink_to("object.h")
        self.cuctor(NVCC, "-c", "view/a.cu")
