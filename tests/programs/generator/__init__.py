"""Writes a random program from a seed, in the manner of Csmith.

A program is CUDA and plain C++ at once, has one defined behaviour, and prints what its kernels and
its host code see. Each uses its own subset of the features, since some faults hide behind others.

    model      files, types, objects        scope      what a piece of code may use
    reads      expressions                  writes     statements
    members    the parts of a class         classes    a class and its constructor
    objects    the kinds of global          doubtful   what cuctor may refuse
    steps      kernels, and main
"""

from . import doubtful, objects, steps
from .model import Program

# These need "updates", which by itself has the host write objects between launches.
UPDATES = ["kept_references", "kernel_writes", "symbol_copies"]
# The stand-in runs no init kernel, and knows neither managed variables nor copies by name.
NEED_GPU = ["device_constructors", "managed", "own_addresses", "unmarked"]

# The share of programs that use each feature.
FEATURES = {
    **dict.fromkeys(["helpers", "templates", "void_pointers", "bytes", "other_files"], 0.5),
    **dict.fromkeys(["bit_fields", "member_pointers", "arithmetic", "nesting", "mutable"], 0.4),
    **dict.fromkeys(["own_pointers", "links", "text", "containers", "new"], 0.5),
    **dict.fromkeys(["virtual", "function_pointers", "registries", "static_counters"], 0.4),
    **dict.fromkeys(["plain_variables", "constants", "later_globals", "host_reads"], 0.5),
    **dict.fromkeys(["inline", "plain_file", "device_constructors"], 0.4),
    **dict.fromkeys(["library_calls", "unmarked"], 0.4),
    **dict.fromkeys(["managed", "own_addresses", "rows", "hidden_bodies"], 0.1),
    **dict.fromkeys(UPDATES, 0.6),
    "updates": 0.8,
    "doubtful": 0.02,
    # Before main, CUDA may have no managed memory for a second file. That stops a whole binary.
    "managed_in_any_file": 0,
}


def choose_features(program, only, without):
    chosen = {feature for feature, share in FEATURES.items() if program.chance(share)}
    chosen = set(only or chosen) - set(without)
    if "updates" not in chosen:
        chosen -= set(UPDATES)
    return chosen if program.on_gpu else chosen - set(NEED_GPU)


def plan_file(program, file):
    """The functions that will add the file's globals, in order."""
    rng = program.rng
    plan = [program.pick(objects.IN_FILE) for _ in range(rng.randint(2, 4))]
    extras = [kind for feature, kind in objects.RARE if program.chance(0.5, feature)]
    if program.chance(0.6, "constants"):
        extras.append(objects.plan_constant(program, file))
    for kind in extras:
        plan.insert(rng.randint(0, len(plan)), kind)
    return [objects.registry] * program.chance(0.6, "registries") + plan


def generate(seed, on_gpu, only=(), without=()):
    program = Program(seed, on_gpu)
    program.features = choose_features(program, only, without)
    header = program.header
    header.add(f"inline const bool live = is_live({seed});", emulated="extern const bool live;")
    plans = [plan_file(program, file) for file in program.cuda_files]
    if "inline" in program.features:
        for _ in range(program.rng.randint(1, 2)):
            program.pick(objects.IN_HEADER)(program, header)
    for file, plan in zip(program.cuda_files, plans):
        for kind in plan:
            kind(program, file)
    if "doubtful" in program.features:
        kind = program.rng.choice(doubtful.ANYWHERE + doubtful.ON_GPU * on_gpu)
        kind(program, program.rng.choice(program.cuda_files))
    steps.write_main(program)
    return program
