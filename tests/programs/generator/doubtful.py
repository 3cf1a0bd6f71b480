"""Things that cuctor may refuse, but may not get wrong. Each function adds one to a file."""

from . import members, writes
from .classes import define_class
from .members import Member
from .model import BOTH, DEVICE, HOST, Object
from .objects import REGISTRY, UNSIGNED, startup


def add(program, file, stem, kind, memory="__device__", **traits):
    x = Object(file, memory, type=kind, **traits)
    program.name_object(x, stem)
    program.define(x, "" if kind in (UNSIGNED, REGISTRY) else f"({kind.arguments('5')})")
    return x


def pointer_in_bytes(program, file):
    target = add(program, file, "plain", UNSIGNED)
    place = f"bytes + {program.rng.choice([0, 3, 8])}"
    member = Member(
        "alignas(8) unsigned char bytes[16] = {};",
        f"pack({place}, &{target.name});",
        f"show(out, unpack<unsigned*>({place}) == &{target.name});",
        holds_address=True,
    )
    add(program, file, "packed", define_class(startup(program, file), [member]), "__constant__")


def pointer_in_union(program, file):
    target = add(program, file, "plain", UNSIGNED)
    member = Member(
        "union { long number; unsigned* pointer = nullptr; };",
        f"pointer = &{target.name};",
        f"show(out, pointer == &{target.name});",
        holds_address=True,
    )
    add(program, file, "either", define_class(startup(program, file), [member]))


def counter_on_both_sides(program, file):
    scope = startup(program, file, BOTH)
    kind = define_class(scope, [members.counter(scope, "last")])
    ids = add(program, file, "ids", kind, startup_writer=DEVICE)
    for side in (DEVICE, HOST):
        kind = define_class(startup(program, file, side, side), [], [f"n += {ids.name}.take();"])
        add(program, file, "numbered", kind, built_on=side)


def constant_in_device_registry(program, file):
    registry = add(program, file, "registry", REGISTRY, startup_writer=DEVICE)
    scope = startup(program, file, DEVICE, DEVICE)
    kind = define_class(scope, [], after=[writes.enroll(scope, registry)])
    add(program, file, "enrolled", kind, "__constant__", built_on=DEVICE, is_const=True)


ANYWHERE = [pointer_in_bytes, pointer_in_union]
ON_GPU = [counter_on_both_sides, constant_in_device_registry]
