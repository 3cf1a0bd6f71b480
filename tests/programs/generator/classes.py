"""Puts members together into a class whose constructor reads and writes other objects."""

from dataclasses import replace

from . import members, writes
from .members import Member
from .model import BOTH, HOST, MARKS, Scalar, Type
from .scope import block

SHOW = "template <class Out>\n__host__ __device__ void list(Out& out) const"


def choose_members(scope, x, may_nest=True):
    """For the class of `x`, or for a class inside it."""
    program = scope.program
    kinds = list(members.FLAT)
    if not x.is_managed:
        kinds += members.WITH_ADDRESSES
        # The stand-in has no device functions, so a pointer to one cannot be fetched from it.
        if program.on_gpu or x.memory == "__constant__":
            kinds.append(("function_pointers", members.function_pointer))
    if may_nest:
        kinds.append(("nesting", lambda scope, m: nested(scope, x, m)))
    count = scope.rng.randint(1, 3 if may_nest else 1)
    chosen = [program.pick(kinds)(scope, program.new_name("m")) for _ in range(count)]
    return [member for member in chosen if member]


def nested(scope, x, m):
    inner = define_class(scope, choose_members(scope, x, may_nest=False))
    return Member(
        f"{inner.name} {m};",
        "",
        f"show(out, {m});",
        [replace(scalar, path=f".{m}{scalar.path}") for scalar in inner.scalars],
        touch=f"{m}.touch(n);",
        change=f"{m}.change(n);" if "change" in inner.methods else "",
        initializer=f"{m}({inner.arguments('n + 1')})",
        holds_address=inner.holds_address,
        is_late=inner.is_late,
        is_movable=inner.is_assignable,
    )


def padded_base(scope):
    """A base whose tail padding the derived class may use, and the member that stands for it."""
    name = scope.program.new_name("Base")
    constructor = f"{MARKS[BOTH]}{name}() : wide(3), narrow(4) {{}}"
    scope.file.add(block(f"struct {name}", ["double wide;", "char narrow;", constructor], ";"))
    scalars = [Scalar(".wide", "double"), Scalar(".narrow", "char")]
    return name, Member("", "", "show(out, wide), show(out, narrow);", scalars)


def define_class(scope, parts, before=(), after=(), bases=()):
    """The constructor takes `n`, runs `before`, sets the members, and runs `after`."""
    is_shape = "Shape" in bases
    holds_address = any(part.holds_address for part in parts)
    kind = Type(
        scope.program.new_name("Class"),
        [Scalar(".id"), *(scalar for part in parts for scalar in part.scalars)],
        {"touch"} | {m for m in ("change", "take") if any(getattr(part, m) for part in parts)},
        holds_address=holds_address or is_shape,
        is_late=any(part.is_late for part in parts),
        is_shape=is_shape,
        takes_live=holds_address and scope.side == HOST,
        is_assignable=scope.side == HOST and all(part.is_movable for part in parts),
    )

    builds = [part.build for part in parts if not (kind.takes_live and part.holds_address)]
    if gated := [part.build for part in parts if part.build and part.build not in builds]:
        builds.append(block("if (live)", gated))
    head = f"{MARKS[scope.space]}{kind.name}(unsigned n{', bool live' * kind.takes_live})"
    if initializers := [part.initializer for part in parts if part.initializer]:
        head += " : " + ", ".join(initializers)

    shows = ["show(out, id);", *(part.show for part in parts)]
    body = ["unsigned id;", *(part.declaration for part in parts)]
    body.append(block(head, [*before, "id = n;", *builds, *after]))
    if is_shape:
        body.append(f"{MARKS[BOTH]}unsigned area() const override {{ return 3 * id; }}")
        shows.append("show(out, DISPATCH(area_as<Shape>(*this)));")
    body.append(block(SHOW, shows))
    touches = ["id += n;", *(part.touch for part in parts)]
    body.append(block(f"{MARKS[BOTH]}void touch(unsigned n)", touches))
    if "change" in kind.methods:
        changes = ["if (!live) return;", *(part.change for part in parts)]
        body.append(block("void change(unsigned n)", changes))
    if "take" in kind.methods:
        taken = " + ".join(part.take for part in parts if part.take)
        body.append(block(f"{MARKS[BOTH]}unsigned take() const", [f"return {taken};"]))
    heritage = " : " + ", ".join(bases) if bases else ""
    scope.file.add(block(f"struct {kind.name}{heritage}", body, ";"))
    return kind


def registries_for(scope, x):
    # The device builds a __constant__ object somewhere else, and copies it.
    may_be_kept = x.is_mastered_by_host if scope.side == HOST else x.memory == "__device__"
    return [y for y in scope.objects(scope.may_write) if may_be_kept and y.type.name == "Registry"]


def class_for(scope, x):
    """A new class that suits the object's memory and writers."""
    program = scope.program
    before = [writes.mix(scope) for _ in range(scope.rng.randrange(3))]
    effects, after = [], []
    # A class in the header cannot name what the object's file defines.
    if scope.file is x.file:
        if program.chance(0.6):
            effects.append(writes.any_write(scope))
        if scope.side == HOST and program.chance(0.6, "static_counters"):
            effects.append(writes.draw_id(scope))
        if registries := registries_for(scope, x):
            after.append(writes.enroll(scope, scope.rng.choice(registries)))

    parts, bases = choose_members(scope, x), []
    if program.chance(0.2, "nesting"):
        base, part = padded_base(scope)
        bases.append(base)
        parts.append(part)
    if not x.is_managed and program.chance(0.35, "virtual"):
        program.provide(program.header, members.SHAPES)
        bases += ["Labelled"] * program.chance(0.3) + ["Shape"]
    kind = define_class(scope, parts, before + effects, after, bases)
    # A temporary would repeat the effects, and leave its address in the registry.
    kind.is_assignable &= not any(effects + after)
    return kind
