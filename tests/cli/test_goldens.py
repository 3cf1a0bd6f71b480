"""Stored outputs: the same answer from anywhere, and whole folders of fixtures."""

import json
import shlex
import shutil

from harness import ACCEPTED, CUCTOR, GAIN, NVCC, REFUSED, TestCase

WIDE = "struct T { long double v; T() : v(1) {} };\n"
SUITE = ("fixtures", "--out-dir", "golden")


class Goldens(TestCase):
    def stored(self, folder="golden"):
        return {
            name[len(folder) + 1 :]: self.read(name)
            for name in self.files()
            if name.startswith(f"{folder}/")
        }

    def test_the_same_answer_from_anywhere(self):
        self.write("one/fixtures/a.cu", '#include "gain.h"\n#include <object.h>\n')
        self.write("one/fixtures/gain.h", GAIN)
        self.write("one/include/object.h", "__constant__ Gain gain(2);\n")
        self.write("one/fixtures/b.cu", "// cuctor-fixture: refused\n#include <wide.h>\n")
        self.write("one/include/wide.h", WIDE + "__constant__ T wide;\n")
        one, two = self.folder / "one", self.folder / "deeper/check out"
        self.cuctor(one / "fixtures", "--out-dir", one / "golden", "--", f"-I{one}/include")
        goldens = self.stored("one/golden")
        self.assertEqual(set(goldens), {"a.cu", "a.cu.headers/object.cuctor.h", "b.cu.refusal"})
        self.assertIn('#line 1 "fixtures/a.cu"\n', goldens["a.cu"])
        self.assertIn("\ninclude/wide.h:2:16: error: ", goldens["b.cu.refusal"])

        shutil.copytree(one, two)
        shutil.rmtree(one)
        (self.folder / "link").symlink_to(two)
        command = [NVCC, "-I../include", "-c", "../fixtures/a.cu"]
        entry = {"directory": f"{two}/build", "arguments": command, "file": command[-1]}
        self.write(two / "build/compile_commands.json", json.dumps([entry]))
        for folder, words in (
            (two, "./fixtures/ --out-dir ./golden/ -- -I./include"),
            (two / "fixtures", "a.cu -o ../golden/a.cu -- -I../include"),
            (self.folder, "link/golden/../fixtures/a.cu -o link/golden/a.cu -p link/build"),
        ):
            with self.subTest(words):
                self.command("env", "-C", folder, CUCTOR, "--check", *words.split())

    def test_swapped_folders_lose_nothing(self):
        self.write("fixtures/a.cu", REFUSED)
        self.cuctor(*SUITE)
        result = self.cuctor("golden", "--out-dir", "fixtures", status=2)
        self.assertIn("swapped", result.stderr)
        self.assertEqual(self.read("fixtures/a.cu"), REFUSED)

    def test_headers_outlive_no_golden(self):
        self.write("fixtures/a.cu", '#include "object.h"\n')
        self.write("fixtures/b.cu", ACCEPTED)
        self.write("fixtures/object.h", REFUSED)
        self.cuctor(*SUITE)
        for folder in ("fixtures", "golden"):
            (self.folder / folder / "a.cu").unlink()
        self.assertIn("is left over", self.cuctor(*SUITE, "--check", status=1).stderr)
        self.cuctor(*SUITE)
        self.assertEqual(set(self.stored()), {"b.cu", ".cuctor-copies"})

    def test_a_build_step_names_files_as_it_was_told(self):
        source = self.write("src/a.cu", REFUSED)
        for options, name in (
            ([], "a.cu"),
            (["--depfile", "new/out.d"], source),
            (["--names=given"], source),
            (["--names=relative"], "src/a.cu"),
        ):
            self.cuctor(source, "-o", "src/new/out.cu", *options)
            self.assertIn(f'#line 1 "{name}"\n', self.read("src/new/out.cu"))

    def test_a_suite_from_check_to_update(self):
        self.write("fixtures/one/a.cu", REFUSED)
        self.write("fixtures/two/a.cu", '#include "a.h"\n')
        self.write("fixtures/two/a.h", REFUSED)
        self.write("fixtures/plain.cu", ACCEPTED)
        self.write("fixtures/edited.cu", ACCEPTED)
        self.write("fixtures/.#lock.cu", "An editor's file.")
        self.fails(
            "5 missing; to update, run: cuctor fixtures --out-dir golden\n", *SUITE, "--check"
        )
        self.cuctor(*SUITE)
        self.assertIn("fixtures/one/a.cu", self.read("golden/one/a.cu"))
        self.assertEqual(self.read("golden/plain.cu"), ACCEPTED)
        done = self.cuctor(*SUITE, "--check")
        self.assertEqual(done.stdout + done.stderr, "")

        shutil.rmtree(self.folder / "fixtures/two")
        (self.folder / "fixtures/plain.cu").unlink()
        (self.folder / "fixtures/edited.cu").unlink()
        self.write("fixtures/one/a.cu", REFUSED.replace("(2)", "(3)"))
        self.write("fixtures/new one.cu", ACCEPTED)
        self.write("fixtures/broken.cu", WIDE + "__constant__ T wide;\n")
        own = {"edited.cu": "// Mine now.\n", "README": "", "one/a.cu.headers/own.h": ""}
        for name, text in own.items():
            self.write(f"golden/{name}", text)
        before = self.stored()
        done = self.cuctor(*SUITE, "--check", "--", "-DNOTE=it's", status=1)
        self.assertRegex(done.stdout, r"(?m)^\+.*\(3\)")
        for message in (
            r"broken\.cu:2:16: error: .*'wide'",
            "'golden/new one.cu' is missing",
            "'golden/two/a.cu.headers/a.cuctor.h' is left over",
            "warning: 'golden/edited.cu' has no fixture",
            "1 different, 1 missing, 3 left over, 1 failed",
        ):
            self.assertRegex(done.stderr, message)
        advice = shlex.split(done.stderr.splitlines()[-1].partition("run: ")[2])
        self.assertEqual(advice, ["cuctor", *SUITE, "--", "-DNOTE=it's"])
        self.fails("1 of 3 sources failed, so nothing was written", *SUITE)
        self.assertEqual(self.stored(), before)

        (self.folder / "fixtures/broken.cu").unlink()
        self.cuctor(*SUITE)
        self.assertEqual(set(self.stored()), {".cuctor-copies", "one/a.cu", "new one.cu", *own})
        self.assertFalse((self.folder / "golden/two").exists())
        self.cuctor(*SUITE, "--check")

    def test_suites_may_share_a_directory_even_inside_one_of_them(self):
        self.write("first/a.cu", REFUSED)
        self.write("first/plain.cu", ACCEPTED)
        self.write("second/b.cu", ACCEPTED)
        for _ in range(2):
            for folder in ("first", "second"):
                self.cuctor(folder, "--out-dir", "second/out")
        self.assertEqual(
            set(self.stored("second/out")), {".cuctor-copies", "a.cu", "plain.cu", "b.cu"}
        )

    def test_a_fixtures_marks(self):
        self.write("fixtures/my include/gain.h", GAIN)
        mark = "\ufeff// cuctor-fixture: --bake -- '-I%S/my include' -DN=3\r\n"
        self.write("fixtures/a.cu", mark + "#include <gain.h>\r\n__constant__ Gain gains[N];\r\n")
        gains = self.objects(*SUITE)["gains"]
        self.assertEqual((gains["strategy"], gains["size"]), ("bake", 12))

        self.write("fixtures/a.cu", "\n// cuctor-fixture: -o elsewhere\n")
        self.fails(r"a\.cu:2:1: error: a fixture cannot ask for '-o'", *SUITE)

    def test_an_expected_refusal(self):
        mark = "// cuctor-fixture: refused\n"
        self.write("fixtures/a.cu", REFUSED)
        self.cuctor(*SUITE)
        self.write("fixtures/a.cu", mark + REFUSED)
        self.fails("'fixtures/a.cu' expects a refusal", *SUITE, "--check")
        self.write("fixtures/a.cu", mark + "__constant__ int x = undeclared;\n")
        self.fails("error: .*undeclared", *SUITE)

        self.write("fixtures/a.cu", mark + WIDE + "__constant__ T wide;\n")
        self.cuctor(*SUITE)
        self.assertEqual(set(self.stored()), {"a.cu.refusal"})
        self.write("fixtures/a.cu", mark + WIDE + "__constant__ T wider;\n")
        diff = self.cuctor(*SUITE, "--check", status=1).stdout
        self.assertRegex(diff, r"(?m)^\+fixtures/a\.cu:3:16: error: .*'wider'")

    def test_a_folder_needs_a_directory_of_its_own(self):
        self.write("fixtures/a.cu", REFUSED)
        self.fails("needs '--out-dir'", "fixtures", "-o", "out.cu", status=2)
        self.fails("is the input", "fixtures", "--out-dir", "fixtures", status=2)
        self.assertIn("gain", self.objects("fixtures"))
