"""Builds and runs a pack, and gives each of its programs a verdict of its own.

Programs that cuctor refuses leave the pack before nvcc compiles it. They are tried again in small
packs, as the analysis stops telling hundreds of objects apart. One that stops or crashes is skipped
when the binary runs again. The pack is built again only if that does not help, and split only if
nothing shows which program is at fault.
"""

import itertools
import re
import shutil
from dataclasses import dataclass

from pack import Pack
from process import execute

RIGHT, REFUSED, WRONG, BROKEN = "right", "refused", "wrong", "broken"
SMALL_PACK = 8
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-O1"]


@dataclass
class Verdict:
    program: object
    outcome: str
    detail: str = ""


class GeneratorFault(Exception):
    pass


def outputs(text):
    """By seed, the lines of each program that ran to its end."""
    found = re.findall(r"(?ms)^begin (\d+)\n(.*?)^end \1$", text)
    return {int(seed): lines.splitlines() for seed, lines in found}


def compare(program, actual, expected):
    for got, wanted in itertools.zip_longest(actual, expected):
        if got != wanted:
            title, number = (wanted or got).split(":")[0].split()
            name = next(x.name for x in program.objects if x.number == int(number))
            detail = f"'{name}' in {title}\n  is        {got}\n  should be {wanted}"
            return Verdict(program, WRONG, detail)
    return Verdict(program, RIGHT)


def errors(pack, text):
    """Each error message that leads to a program, with that program."""
    by_namespace = {program.namespace: program for program in pack.programs}
    for line in re.findall(r"(?m)^.*\berror\b.*$", text):
        named = re.search(r"'(p\d+)::", line)
        place = re.match(r"(?:\S*/)?(\w+\.\w+)[:(](\d+)", line)
        program = named and by_namespace.get(named[1])
        if program := program or (place and pack.program_at(place[1], int(place[2]))):
            yield program, line


def is_refusal(program, message):
    """It must name an object. A kernel that faults is no refusal, whoever reports it."""
    names = "|".join(x.name for x in program.objects)
    is_named = re.search(rf"error: .*'(\w+::)*({names})\b", message)
    return bool(is_named) and not re.search(r"\bcudaError\w+", message)


class Trial:
    def __init__(self, tools, folder):
        self.tools = tools
        self.folder = folder
        self.verdicts = {}
        self.expected = {}
        self.to_retry = []
        self.builds = 0

    def decide(self, program, outcome, detail=""):
        self.verdicts.setdefault(program.seed, Verdict(program, outcome, detail))

    def run_oracle(self, pack, sources, *flags):
        pack.write(self.folder)
        status, text = execute(self.tools.oracle(sources, *flags), self.folder)
        if status == 0:
            status, text = execute(["./oracle"], self.folder, ASAN_OPTIONS="detect_leaks=0")
        if status != 0:
            raise GeneratorFault(f"as plain C++, {self.folder} fails:\n{text[-3000:]}")
        return outputs(text)

    def check_generator(self, programs):
        """Plain C++ must give the same with sanitizers, and with its files in the other order."""
        pack = Pack(programs)
        expected = self.run_oracle(pack, pack.link_order)
        actual = self.run_oracle(pack, pack.link_order[::-1], *SANITIZERS)
        for program in programs:
            seed = program.seed
            self.verdicts[seed] = compare(program, actual[seed], expected[seed])
        shutil.rmtree(self.folder)

    def check_cuctor(self, programs):
        pack = Pack(programs)
        self.expected = self.run_oracle(pack, pack.link_order)
        self.settle(programs)
        refused = self.to_retry
        for start in range(0, len(refused), SMALL_PACK):
            for program in refused[start : start + SMALL_PACK]:
                del self.verdicts[program.seed]
            self.settle(refused[start : start + SMALL_PACK])
        shutil.rmtree(self.folder)

    def undecided(self, programs):
        return [program for program in programs if program.seed not in self.verdicts]

    def settle(self, programs):
        while programs:
            pack = Pack(programs)
            pack.write(self.folder)
            outcome, text = self.rewrite(pack) or self.compile(pack) or self.run(pack)
            rest = self.undecided(programs)
            if len(programs) == 1:
                self.decide(programs[0], outcome, text[-1500:])
            elif len(rest) == len(programs):
                self.settle(programs[: len(programs) // 2])
                self.settle(programs[len(programs) // 2 :])
            programs = self.undecided(rest)

    # Each stage decides on the programs that it can. It gives None to go on to the next stage, or
    # else the outcome and the explanation for a program that is alone and still undecided.

    def rewrite(self, pack):
        failure = None
        for name in pack.cuda_files:
            status, text = execute(self.tools.rewrite(pack, name), self.folder)
            if status == 0:
                continue
            failure = BROKEN, f"cuctor exited {status}\n{text}"
            for program, message in errors(pack, text) if status == 1 else []:
                if len(pack.programs) > SMALL_PACK and program.seed not in self.verdicts:
                    self.to_retry.append(program)
                self.decide(program, REFUSED if is_refusal(program, message) else BROKEN, message)
        return failure

    def compile(self, pack):
        self.builds += 1
        status, text = execute(self.tools.compile(pack), self.folder)
        if status == 0:
            return None
        for program, message in errors(pack, text):
            self.decide(program, BROKEN, message)
        return BROKEN, text

    def run(self, pack):
        by_seed = {program.seed: program for program in pack.programs}
        skipped = set()
        while True:
            status, text = execute(["./program"], self.folder, SKIP=" ".join(map(str, skipped)))
            finished = outputs(text)
            if status == 0:
                for seed, lines in finished.items():
                    self.verdicts[seed] = compare(by_seed[seed], lines, self.expected[seed])
                return WRONG, "the program did not run"
            rest = re.sub(r"(?ms)^begin (\d+)$.*?^end \1\n", "", text).strip()
            culprit = self.blame(pack, rest)
            if culprit is None or culprit.seed in skipped:
                return WRONG, f"the program exited {status}\n{rest}"
            skipped.add(culprit.seed)

    def blame(self, pack, text):
        """Decides on the program that ended the process, and returns it, if the output shows it."""
        for program, message in errors(pack, text):
            self.decide(program, REFUSED if is_refusal(program, message) else WRONG, message)
            return program
        died = re.search(r"(?m)^died in (\d+)$", text)
        for program in pack.programs:
            if died and program.seed == int(died[1]):
                self.decide(program, WRONG, text[-1500:])
                return program
        return None
