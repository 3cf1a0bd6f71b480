"""The kinds of global that a file may define. Each function adds one to a file."""

from dataclasses import replace

from . import members, reads, writes
from .classes import SHOW, class_for, define_class
from .model import BOTH, DEVICE, HOST, MARKS, Object, Scalar, Type
from .scope import STARTUP, Scope, block

UNSIGNED = Type("unsigned", [Scalar("")])
PAIR = Type("Pair", [Scalar(".first"), Scalar(".second")])
REGISTRY = Type("Registry", holds_address=True)


def startup(program, file, space=HOST, side=HOST):
    return Scope(program, file, space, side, STARTUP)


def new_object(program, file, stem, built_on=HOST):
    """Settles all but its type."""
    rng = program.rng
    x = Object(file, rng.choice(["__constant__", "__device__"]), built_on=built_on)
    program.name_object(x, stem)
    linkages = ["", "static"] + ["extern"] * 2 * program.uses_rdc
    x.linkage = "inline" if file is program.header else rng.choice(linkages)
    x.extents = rng.choice([(), (), (), (), (2,)])
    if x.linkage != "inline" and program.chance(0.6):
        on_device = x.memory == "__device__" and program.chance(0.4, "device_constructors")
        x.startup_writer = DEVICE if on_device else HOST
    # Without -rdc, each file has its own symbol for an inline object.
    if x.linkage != "inline" or program.uses_rdc:
        likelihood = 0.7 if x.memory == "__device__" else 0.15
        x.is_written_by_kernels = program.chance(likelihood, "kernel_writes")
    return x


def maybe_make_managed(program, x):
    is_placed = x.file is program.cuda_files[0] or "managed_in_any_file" in program.features
    is_suited = x.linkage in ("", "static") and x.built_on == HOST
    if is_placed and is_suited and program.chance(0.6, "managed"):
        x.memory, x.startup_writer = "__managed__", None


def maybe_leave_unmarked(program, x):
    is_suited = x.linkage in ("", "static") and not x.starts_on_device and not x.is_managed
    if is_suited and program.chance(0.5, "unmarked"):
        x.memory = ""


def home_of_class(program, x):
    return program.header if x.linkage == "extern" else x.file


def initializer(scope, x, number):
    """The forms that call a constructor. A list's elements are evaluated in order."""
    values = [x.type.arguments(number()) for _ in range(x.extents[0] if x.extents else 1)]
    if x.extents:
        return " = {" + ", ".join(f"{{{value}}}" for value in values) + "}"
    # The sum keeps `unsigned(x)` from being taken for a parameter.
    forms = ["{{{}}}", "(0u + {})", f" = {x.type.name}({{}})"]
    return scope.rng.choice(forms).format(values[0])


def constructed(program, file, space, side):
    x = new_object(program, file, "object", side)
    maybe_make_managed(program, x)
    maybe_leave_unmarked(program, x)
    x.is_const = not x.is_managed and program.chance(0.15)
    x.type = class_for(startup(program, home_of_class(program, x), space, side), x)
    scope = startup(program, file, side, side)
    program.define(x, initializer(scope, x, lambda: reads.argument(scope)))
    if program.chance(0.2):
        twin = replace(x)
        program.name_object(twin, "object")
        program.define(twin, initializer(scope, twin, lambda: reads.argument(scope)))


def with_host_constructor(program, file):
    constructed(program, file, HOST, HOST)


def with_portable_constructor(program, file):
    constructed(program, file, BOTH, HOST)


def with_device_constructor(program, file):
    constructed(program, file, DEVICE, DEVICE)


def computed_number(program, file):
    """A scalar with a dynamic initializer. One that reads what the device builds goes there too."""
    sources = [y for y in program.objects if y.built_on == DEVICE and y.file is file]
    scope = startup(program, file, BOTH, DEVICE)
    sources = [y for y in sources if scope.may_read(y)]
    if sources:
        x = new_object(program, file, "number", DEVICE)
        value = reads.read(scope, program.rng.choice(sources))
    else:
        x = new_object(program, file, "number")
        value = f"at_run_time({reads.number(startup(program, file))})"
    x.type, x.extents = UNSIGNED, ()
    program.define(x, f" = {value}")


def arena(program, file):
    """Either side could run its constructor, but only one gives the right number."""
    x = Object(file, "__device__", built_on=DEVICE)
    program.name_object(x, "arena")
    scope = startup(program, file, BOTH, DEVICE)
    x.type = define_class(scope, [members.own_address_as_number(scope, "buffer")])
    program.define(x, f"({reads.literal(scope)})")


def plain(program, file):
    """A variable that nvcc accepts as it is."""
    x = new_object(program, file, "plain")
    maybe_make_managed(program, x)
    maybe_leave_unmarked(program, x)
    x.type = program.rng.choice([UNSIGNED, PAIR])
    x.is_constant_data = program.on_gpu and program.chance(0.5)
    program.define(x, f" = {{{program.rng.randrange(1, 99)}}}" if x.is_constant_data else "")


def registry(program, file):
    x = Object(file, "__device__", program.rng.choice(["", "static"]), type=REGISTRY)
    x.startup_writer = DEVICE if program.chance(0.5, "device_constructors") else HOST
    program.name_object(x, "registry")
    program.define(x)


def small_class(program, x, constructor):
    """With one member, and a constructor in which NAME stands for the class."""
    x.type = Type(program.new_name("Class"), [Scalar(".id")])
    body = ["unsigned id;", MARKS[BOTH] + constructor.replace("NAME", x.type.name)]
    body.append(block(SHOW, ["show(out, id);"]))
    home_of_class(program, x).add(block(f"struct {x.type.name}", body, ";"))


def rows(program, file):
    """nvcc accepts this, and constructs only the first row."""
    x = new_object(program, file, "rows")
    x.extents, x.is_constant_data = (3, 2), True
    small_class(program, x, f"constexpr NAME() : id({program.rng.randrange(1, 99)}) {{}}")
    program.define(x)


def with_hidden_body(program, file):
    x = new_object(program, file, "hidden")
    body = f"#ifndef __CUDA_ARCH__\n  id = {program.rng.randrange(1, 99)};\n#endif"
    small_class(program, x, f"NAME() {{\n{body}\n}}")
    program.define(x)


def plan_constant(program, file):
    """Declares a getter now, and gives a function that defines it and its object later."""
    getter = program.new_name("get_constant")
    space = program.rng.choice([HOST, BOTH])
    program.header.add(f"{MARKS[space]}unsigned {getter}();")
    program.getters.append((getter, file, space))

    def define(program, file):
        x = Object(file, "__constant__", program.rng.choice(["", "static"]))
        x.is_const, x.is_constant_data = program.chance(0.3), True
        program.name_object(x, "constant")
        small_class(program, x, "constexpr NAME(unsigned n) : id(3 * n) {}")
        program.define(x, f"({program.rng.randrange(1, 99)})")
        file.add(f"{MARKS[space]}unsigned {getter}() {{ return {x.name}.id; }}", emulated="")

    return define


def host_global(program, file):
    """An ordinary variable whose initializer reads and writes the objects in front of it."""
    scope = startup(program, file)
    body = [writes.mix(scope), writes.any_write(scope), "return n;"]
    function = scope.define_function("unsigned", "adjust", "unsigned n", body)
    name = program.new_name("global")
    file.add(f"static unsigned {name} = {function}(1);", emulated=f"extern unsigned {name};")
    program.globals.append((file, name))


IN_HEADER = [(None, with_host_constructor), (None, with_portable_constructor)]

IN_FILE = [
    *IN_HEADER * 2,
    *[("device_constructors", with_device_constructor)] * 3,
    *[("later_globals", host_global)] * 2,
    (None, computed_number),
    ("plain_variables", plain),
    ("plain_variables", plain),
]

RARE = [("own_addresses", arena), ("rows", rows), ("hidden_bodies", with_hidden_body)]
