"""An interrupted command ends its children, leaves nothing behind, and dies by the signal."""

import contextlib
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

from harness import CUCTOR, NVCC, REFUSED, TestCase


def programs_in_session(session):
    names = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, _, fields = stat.read_text().partition("(")[2].rpartition(")")
            if int(fields.split()[3]) == session:
                names.append(name)
    return names


class Signals(TestCase):
    def interrupt(self, number, during, *words):
        """Signals cuctor alone, once the program `during` runs below it."""
        (self.folder / "tmp").mkdir(exist_ok=True)

        def prepare():
            for each in (number, signal.SIGINT):
                signal.signal(each, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

        with subprocess.Popen(
            [CUCTOR, *words],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.folder / "tmp")},
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=prepare,  # noqa: PLW1509
        ) as process:
            while during not in programs_in_session(process.pid):
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            process.send_signal(number)
            self.assertEqual(process.communicate()[1], b"")
        self.assertEqual(process.returncode, -number)
        self.assertEqual(programs_in_session(process.pid), [])
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def test_a_compile(self):
        self.write("a.cu", REFUSED)
        stalling = self.script("g++", 'case "$*" in *cudafe1.cpp*) sleep 600;; esac; exec g++ "$@"')
        for number in (signal.SIGTERM, signal.SIGQUIT):
            with self.subTest(number):
                self.interrupt(
                    number, "sleep", NVCC, "-ccbin", stalling, "-c", "a.cu", "-o", "a.o", "-MD"
                )
                self.assertEqual(set(os.listdir(self.folder)), {"a.cu", "a.d", "g++", "tmp"})
                self.assertNotIn(".cuctor", self.read("a.d"))

    def test_a_closed_pipe(self):
        self.write("a.cu", REFUSED + '#warning "to nobody"\n')
        scratch = self.folder / "100%"
        scratch.mkdir()
        reader, writer = os.pipe()
        os.close(reader)
        with open(writer, "wb") as pipe:
            status = subprocess.call(
                [CUCTOR, NVCC, "-c", "a.cu"],
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(scratch)},
                stderr=pipe,
            )
        self.assertEqual((status, os.listdir(scratch)), (-signal.SIGPIPE, []))

    def test_a_bake(self):
        self.write(
            "a.cu",
            "int loop(int n) { while (n != 0) n = n * 3 | 1; return n; }\n"
            "__constant__ int endless = loop(1);\n",
        )
        self.interrupt(signal.SIGINT, "probe", "--bake", "--bake-timeout=600", "a.cu", "-o", "b.cu")
        self.assertEqual(self.files(), {"a.cu"})
