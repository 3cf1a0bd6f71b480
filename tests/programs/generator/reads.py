"""Expressions of type `unsigned` that read objects by many routes, and have no side effect.

A route gives None where it does not apply.
"""

from .model import BOTH, DEVICE, HOST


def literal(scope):
    return f"{scope.rng.randrange(1, 1000)}u"


def lvalue(scope, x, accepts=lambda scalar: True):
    scalars = [scalar for scalar in scope.scalars(x) if accepts(scalar)]
    return scope.element(x) + scope.rng.choice(scalars).path if scalars else None


def is_word(scalar):
    return scalar.type == "unsigned" and not scalar.is_bit_field


def directly(scope, x):
    place = lvalue(scope, x)
    return place and f"unsigned({place})"


def as_a_whole(scope, x):
    return f"digest({x.name})"


def by_name_in_a_helper(scope, x):
    callee = scope.callee()
    return callee.define_function("unsigned", "get", "", [f"return {read(callee, x)};"]) + "()"


def through_a_function_pointer(scope, x):
    return f"call({by_name_in_a_helper(scope, x)[:-2]})"


def through_an_accessor(scope, x):
    if not scope.may_keep(x):
        return None
    name = scope.callee().define_function(
        f"const {x.type.name}&", "access", "", [f"return {scope.element(x)};"]
    )
    return f"digest({name}())"


def through_a_template(scope, x):
    place = lvalue(scope, x, is_word)
    return place and f"unsigned(larger({place}, 3u))"


def through_void(scope, x):
    return f"digest_as<{x.type.name}>(&{scope.element(x)})"


def as_bytes(scope, x):
    place = lvalue(scope, x, lambda scalar: not scalar.is_bit_field)
    return place and f"checksum(&{place}, sizeof {place})"


def in_another_file(scope, x):
    place = lvalue(scope, x, is_word)
    if place is None or scope.space != HOST or not scope.may_keep(x):
        return None
    return f"load_elsewhere(&{place})"


ROUTES = [
    (None, directly),
    (None, as_a_whole),
    ("helpers", by_name_in_a_helper),
    ("helpers", through_an_accessor),
    ("function_pointers", through_a_function_pointer),
    ("templates", through_a_template),
    ("void_pointers", through_void),
    ("bytes", as_bytes),
    ("other_files", in_another_file),
]


def read(scope, x):
    return scope.program.pick(ROUTES)(scope, x) or as_a_whole(scope, x)


def host_variable(scope):
    names = [name for file, name in scope.program.globals if file is scope.file]
    return scope.rng.choice(names) if names else literal(scope)


def host_bit_field(scope):
    """For a device constructor's argument: true only if the field is promoted to int."""
    name = scope.program.new_name("options")
    scope.file.add(f"static struct {{ unsigned border : 3; }} {name}{{1}};")
    margin = scope.define_function("int", "margin", "", ["return 4;"])
    return f"unsigned({name}.border - {margin}() < 0)"


def number(scope):
    """Any value that this code can get."""
    program = scope.program
    # Device code can call another file's function only under -rdc.
    getters = [
        name
        for name, file, space in program.getters
        if (scope.space == HOST or space == BOTH)
        and (scope.side == HOST or program.on_gpu)
        and (scope.space == HOST or program.uses_rdc or file is scope.file)
    ]
    if getters and scope.file is not program.plain_file and program.chance(0.25):
        return f"{scope.rng.choice(getters)}()"
    if scope.space == HOST and program.chance(0.15):
        return host_variable(scope)
    objects = scope.objects(scope.may_read)
    if objects and program.chance(0.8):
        return read(scope, scope.rng.choice(objects))
    return literal(scope)


def argument(scope):
    """For a constructor. One that runs on the device may be given what only the host has."""
    if scope.space == DEVICE and scope.program.chance(0.15, "bit_fields"):
        return host_bit_field(scope)
    if scope.space == DEVICE and scope.program.chance(0.3):
        return host_variable(scope)
    return number(scope)
