"""The commands that build a pack, in its own folder."""

import shlex
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pack import EMULATION

SUPPORT = Path(__file__).resolve().parent / "support"
STAND_IN_HEADERS = SUPPORT.parent.parent / "stand_in"


@dataclass
class Toolchain:
    cuctor: str
    nvcc: str
    # The oracle's compiler, and nvcc's host compiler.
    cxx: str
    architecture: str
    # The stand-in's library, or None to build for a GPU.
    stand_in: str

    @cached_property
    def runtime_flags(self):
        return subprocess.check_output([self.cuctor, "--cflags", "--libs"], text=True).split()

    def common_flags(self, support):
        return ["-std=c++17", "-w", f"-I{support}", *["-DSTAND_IN"] * bool(self.stand_in)]

    def nvcc_flags(self, pack, support):
        flags = [*self.common_flags(support), f"-arch={self.architecture}", "-ccbin", self.cxx]
        return flags + ["-rdc=true"] * pack.uses_rdc

    def oracle(self, sources, *flags, support=SUPPORT):
        flags = [*self.common_flags(support), "-DORACLE", *flags]
        return [self.cxx, *flags, "-xc++", *sources, f"{support}/harness.cpp", "-o", "oracle"]

    def rewrite(self, pack, name, support=SUPPORT):
        flags = self.nvcc_flags(pack, support)
        return [self.cuctor, name, "-o", f"new_{name}", "--nvcc", self.nvcc, "--", *flags]

    def compile(self, pack, support=SUPPORT):
        sources = [f"new_{name}" if name in pack.cuda_files else name for name in pack.link_order]
        sources.append(f"{support}/harness.cpp")
        if self.stand_in:
            # It precedes CUDA's runtime, as with `-cudart none` nvcc would link no device code.
            sources += [EMULATION, f"-I{STAND_IN_HEADERS}", self.stand_in]
        flags = self.nvcc_flags(pack, support)
        return [self.nvcc, *flags, *sources, *self.runtime_flags, "-o", "program"]

    def script(self, pack):
        """Builds both programs and compares them, in a folder that has a copy of support/."""
        commands = [self.oracle(pack.link_order, support=".")]
        commands += [self.rewrite(pack, name, support=".") for name in pack.cuda_files]
        commands.append(self.compile(pack, support="."))
        text = "\n".join(map(shlex.join, commands))
        text = text.replace(shlex.join(self.runtime_flags), '$("$CUCTOR" --cflags --libs)')
        text = text.replace(f"\n{shlex.quote(self.cuctor)} ", '\n"$CUCTOR" ')
        return (
            f'#!/bin/sh -e\ncd "$(dirname "$0")"\nCUCTOR=${{CUCTOR:-{shlex.quote(self.cuctor)}}}\n'
            f"{text}\n./oracle >expected\n./program >actual\ndiff expected actual\n"
        )
