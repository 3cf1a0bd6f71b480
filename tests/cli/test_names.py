"""Files have the names that they would have without cuctor."""

import re

from harness import CUCTOR, GAIN, NVCC, TestCase

OBJECT = "#ifndef PLAIN\n__constant__ Gain gain(2);\n#endif\n"


def named(tag):
    return f'const char* {tag}() {{ return "{tag}=" __FILE__; }}\n'


class Names(TestCase):
    def setUp(self):
        super().setUp()
        # One header is copied and one is not, and each includes another.
        self.write("my src/a.cu", '#include "copied.h"\n#include "beside.h"\n' + named("in_source"))
        self.write("my src/copied.h", '#include "../up.h"\n' + GAIN + OBJECT + named("in_copied"))
        self.write("my src/beside.h", '#include "sub/inner.h"\n' + named("in_beside"))
        self.write("my src/sub/inner.h", named("in_inner"))
        self.write("up.h", named("in_up"))

    def names(self, *command):
        """In `__FILE__`, debug information, coverage notes and the depfile."""
        self.command(*command, "-c", "-g", "-Xcompiler=--coverage", "-MMD", "-o", "a.o")
        macros = re.findall(r"in_[a-z]+=[^\0]*", self.read("a.o"))
        self.assertEqual(len(set(macros)), 5)
        notes = re.findall(r"\0_Z\din_[a-z]+v\0[\s\S]{8}([^\0]*)\0", self.read("a.gcno"))
        self.assertEqual(len(notes), 5)
        symbols = self.command("nm", "--line-numbers", "a.o").stdout
        lines = re.findall(r" _Z\din_[a-z]+v\t.*", symbols)
        self.assertEqual(len(lines), 5)
        files = re.findall(r"(?:\\ |\S)*(?:src|up\.h)\S*", self.read("a.d"))
        return sorted(set(macros)), sorted(notes), lines, sorted(set(files))

    def compare(self, *flags, launcher=()):
        alone = self.names(NVCC, "-DPLAIN", *flags)
        self.assertEqual(self.names(CUCTOR, "--wrap", *launcher, NVCC, *flags), alone)

    def test_relative_paths(self):
        self.compare("my src/a.cu")

    def test_relative_paths_behind_a_launcher_and_under_a_map(self):
        self.compare("my src/a.cu", "-Xcompiler=-ffile-prefix-map=my=our", launcher=["env"])

    def test_absolute_paths_under_a_map(self):
        self.compare(self.folder / "my src/a.cu", f"-Xcompiler=-ffile-prefix-map={self.folder}=top")

    def test_a_separate_step_under_a_map(self):
        source = self.folder / "my src/a.cu"
        mapped = f"-Xcompiler=-ffile-prefix-map={self.folder}=top"
        self.cuctor(source, "-o", "out/a.cu", "--depfile", "out/a.d", "--", mapped)
        cflags = self.cuctor("--cflags").stdout.split()
        made = self.names(NVCC, "out/a.cu", mapped, *cflags)
        # The depfile names the generated files too.
        self.assertEqual(made[:3], self.names(NVCC, "-DPLAIN", source, mapped)[:3])

    def test_messages(self):
        self.write("my src/beside.h", "[[deprecated]] int old();\n")
        line = "__constant__ Gain gain(old());"
        self.write("my src/a.cu", f'#include "beside.h"\n{GAIN}{line}\n')
        messages = self.cuctor(NVCC, "-c", "my src/a.cu").stderr
        self.assertIn(f"{line}\n", messages)
        self.assertNotIn("cuctor", messages)

        self.write("my src/beside.h", "int old(); void f() { undeclared(); }\n")
        messages = self.cuctor(NVCC, "-c", "my src/a.cu", status=None).stderr
        self.assertRegex(messages, r'^my src/beside\.h\(1\): error.*"undeclared"')
        self.assertIn('compilation of "my src/a.cu"', messages)

    def test_paths_that_cannot_be_spelled(self):
        for folder, cause in (('">', "'#include'"), ("back\\ slash", "depfile")):
            self.write(f"{folder}/a.cu", '#include "gain.h"\n' + OBJECT)
            self.write(f"{folder}/gain.h", GAIN)
            self.fails(
                f"error: .*{cause}.*spell", f"{folder}/a.cu", "-o", "b.cu", "--depfile", "b.d"
            )
