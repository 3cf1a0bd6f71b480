"""Which objects a piece of code may use. These rules keep a program defined, and supported."""

import textwrap
from dataclasses import dataclass, replace

from .model import BOTH, DEVICE, HOST, MARKS, File, Program

STARTUP, BEFORE_LAUNCH, MAIN = "startup", "before the first launch", "main"


def block(head, statements, tail=""):
    statements = [statement for statement in statements if statement]
    if len(statements) <= 1 and "\n" not in "".join(statements):
        return f"{head} {{ {''.join(statements)} }}{tail}"
    body = textwrap.indent("\n".join(statements), "  ")
    return f"{head} {{\n{body}\n}}{tail}"


@dataclass(frozen=True)
class Scope:
    program: Program
    file: File
    # How the code is marked, and where it runs.
    space: str
    side: str
    phase: str

    @property
    def rng(self):
        return self.program.rng

    def element(self, x):
        return x.name + "".join(f"[{self.rng.randrange(extent)}]" for extent in x.extents)

    def callee(self):
        """The scope of a function that this code calls."""
        return replace(self, space=BOTH) if self.program.chance(0.3) else self

    def define_function(self, result, stem, parameters, statements, template=""):
        name = self.program.new_name(stem)
        head = f"{template}{MARKS[self.space]}inline {result} {name}({parameters})"
        self.file.add(block(head, statements))
        return name

    def sees(self, x):
        if self.file is self.program.plain_file:
            return x.linkage == "inline" and x.is_mastered_by_host
        return x.file is self.file or x.linkage in ("inline", "extern")

    def is_constructed(self, x):
        """Files start in any order, but each constructs the header's objects first."""
        return self.phase != STARTUP or x.file in (self.file, self.program.header)

    def may_read(self, x):
        if not self.sees(x) or not self.is_constructed(x):
            return False
        if self.phase == STARTUP and x.type.is_late:
            return False
        if self.side == DEVICE:
            return self.is_really_on_device(x)
        if x.starts_on_device:
            return self.phase == MAIN and not x.type.holds_address
        return not (x.is_managed and self.phase == STARTUP)

    def is_really_on_device(self, x):
        """In the stand-in, a symbol that nvcc initializes reads zero."""
        return self.program.on_gpu or not x.is_constant_data

    def may_write(self, x):
        if not self.may_read(x) or not self.is_really_on_device(x):
            return False
        if self.phase == STARTUP:
            return x.startup_writer == self.side and x.file is self.file
        return self.side == HOST or x.is_written_by_kernels

    def may_point_to(self, x):
        """Whether a device object may hold its address."""
        reachable = self.sees(x) and self.is_really_on_device(x) and not x.is_managed
        return reachable and (self.side == DEVICE or x.is_mastered_by_host)

    def may_keep(self, x):
        """Whether this code may let its address outlive an expression."""
        # Under -rdc, no file can tell whether another's kernels write an external object.
        is_exposed = self.program.uses_rdc and x.memory == "__device__" and x.linkage != "static"
        return self.side == DEVICE or (x.is_mastered_by_host and not is_exposed)

    def scalars(self, x):
        # Before main, the pointers of a program that is not live are null.
        return [s for s in x.type.scalars if self.phase != STARTUP or not s.is_behind_pointer]

    def objects(self, rule):
        return [x for x in self.program.objects if rule(x)]
