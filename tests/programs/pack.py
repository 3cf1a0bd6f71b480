"""Writes the sources of one binary, which holds any number of programs, each in its namespace."""

import bisect
import textwrap

HEADER, PLAIN_FILE, EMULATION = "shared.h", "plain.cpp", "emulation.cpp"

FIRST_LAUNCH = """\
__global__ void do_nothing() {}
void first_launch() { LAUNCH(do_nothing)(); }
"""


def marker(name):
    return "marker_of_" + name.split(".")[0]


def section(program, file):
    boundary = f"Boundary {{}}_of_{file.name.split('.')[0]}({program.seed});"
    linkage = "inline" if file is program.header else "static"
    lines = [f"{linkage} const {boundary.format('start')}", *file.lines]
    lines.append(f"{linkage} const {boundary.format('end')}")
    text = "\n".join([f"namespace {program.namespace} {{", *lines, "}\n"])
    if file is not program.header:
        return text
    features = textwrap.wrap(f"Features: {', '.join(sorted(program.features))}.", 97)
    text = "".join(f"// {line}\n" for line in features) + text
    return text if "plain_file" in program.features else f"#ifndef PLAIN_FILE\n{text}#endif\n"


def emulation(program):
    space = program.namespace
    lines = [f"namespace {space} {{"]
    lines += [f"void {kernel}(Log*, unsigned);" for _, kernel in program.kernels]
    lines.append(f"}}\nnamespace emulated::{space} {{")
    for x in program.objects:
        kind = f"{'const ' * x.is_const}{x.type.name}{x.brackets}"
        lines.append(f'#define {x.name} ::emulated::object<{kind}>("{space}", "{x.name}")')
    for file in [program.header, *program.cuda_files]:
        lines += filter(None, file.emulated)
    lines += [f"#undef {x.name}" for x in program.objects]
    for file, kernel in program.kernels:
        arguments = f'::{space}::{kernel}, {kernel}, "{marker(file.name)}"'
        lines.append(f"static const bool has_{kernel} = ::emulated::bind({arguments});")
    return "\n".join([*lines, "}\n"])


class Pack:
    """The programs must agree on -rdc."""

    def __init__(self, programs):
        self.programs = programs
        self.uses_rdc = programs[0].uses_rdc
        self.cuda_files = sorted({file.name for p in programs for file in p.cuda_files})
        self.texts = {
            HEADER: '#pragma once\n#include "prelude.h"\n',
            PLAIN_FILE: f'#define PLAIN_FILE\n#include "{HEADER}"\n',
        }
        for name in self.cuda_files:
            self.texts[name] = f'#include "{HEADER}"\n__device__ char {marker(name)};\n'
        self.texts[self.cuda_files[0]] += FIRST_LAUNCH
        if not programs[0].on_gpu:
            self.texts[EMULATION] = '#include "emulation.h"\n' + "".join(map(emulation, programs))

        # By file, the line at which each program starts.
        self.starts = {name: [] for name in self.texts}
        for program in programs:
            for file in program.files:
                self.starts[file.name].append((self.texts[file.name].count("\n") + 1, program))
                self.texts[file.name] += "\n" + section(program, file)

    @property
    def link_order(self):
        """Both directions are in use, since the first file constructs the inline objects."""
        names = [PLAIN_FILE, *self.cuda_files]
        return names[::-1] if self.uses_rdc else names

    def write(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in self.texts.items():
            (folder / name).write_text(text)

    def program_at(self, name, line):
        starts = self.starts.get(name, [])
        index = bisect.bisect_right([start for start, _ in starts], line)
        return starts[index - 1][1] if index else None
