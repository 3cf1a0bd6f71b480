"""Statements that write objects by many routes. Each takes its value from a variable `n`.

A route gives None where it does not apply.
"""

from .model import HOST
from .reads import is_word, number
from .scope import block


def is_in_reach(scope, x):
    """Code that the device compiles may not write constant memory."""
    return scope.space == HOST or x.memory != "__constant__"


def scalar_of(scope, x, accepts=lambda scalar: True):
    """The scalar and an expression for it, or None twice."""
    scalars = [
        scalar
        for scalar in scope.scalars(x)
        if accepts(scalar) and (scalar.is_behind_pointer or is_in_reach(scope, x))
    ]
    if x.is_const or not scalars:
        return None, None
    scalar = scope.rng.choice(scalars)
    return scalar, scope.element(x) + scalar.path


def directly(scope, x):
    scalar, place = scalar_of(scope, x)
    if scalar is None:
        return None
    operator = scope.rng.choice(["=", "+=", "^="]) if scalar.type == "unsigned" else "="
    return f"{place} {operator} {scalar.cast('n')};"


def by_a_method(scope, x):
    methods = x.type.methods - ({"change"} if scope.space != HOST else set())
    methods = sorted(methods & {"take"} if x.is_const else methods)
    if not methods or not is_in_reach(scope, x):
        return None
    method = scope.rng.choice(methods)
    element = scope.element(x)
    return f"n += {element}.take();" if method == "take" else f"{element}.{method}(n);"


def as_a_whole(scope, x):
    if scope.space != HOST or x.is_const or not x.type.is_assignable or x.file is not scope.file:
        return None
    return f"{scope.element(x)} = {x.type.name}({x.type.arguments('n')});"


def by_name_in_a_helper(scope, x):
    callee = scope.callee()
    statement = write(callee, x)
    if statement is None:
        return None
    return callee.define_function("void", "set", "unsigned n", [statement]) + "(n);"


def by_reference(scope, x):
    scalar, _ = scalar_of(scope, x)
    if scalar is None:
        return None
    statement = f"x{scalar.path} = {scalar.cast('n')};"
    name = scope.define_function("void", "tune", f"{x.type.name}& x, unsigned n", [statement])
    return f"{name}({scope.element(x)}, n);"


def through_an_accessor(scope, x):
    scalar, _ = scalar_of(scope, x)
    if scalar is None or not scope.may_keep(x):
        return None
    name = scope.callee().define_function(
        f"{x.type.name}&", "access", "", [f"return {scope.element(x)};"]
    )
    return f"{name}(){scalar.path} = {scalar.cast('n')};"


def through_a_template(scope, x):
    scalar, place = scalar_of(scope, x, lambda scalar: not scalar.is_bit_field)
    return place and f"assign({place}, {scalar.cast('n')});"


def through_void(scope, x):
    _, place = scalar_of(scope, x, is_word)
    return place and f"store(&{place}, n);"


def as_bytes(scope, x):
    _, place = scalar_of(scope, x, is_word)
    return place and f"scramble(&{place}, sizeof(unsigned), n);"


def in_another_file(scope, x):
    _, place = scalar_of(scope, x, is_word)
    if place is None or scope.space != HOST or not scope.may_keep(x):
        return None
    return f"store_elsewhere(&{place}, n);"


ROUTES = [
    (None, directly),
    (None, by_a_method),
    (None, by_a_method),
    (None, as_a_whole),
    ("helpers", by_name_in_a_helper),
    ("helpers", by_reference),
    ("helpers", through_an_accessor),
    ("templates", through_a_template),
    ("void_pointers", through_void),
    ("bytes", as_bytes),
    ("other_files", in_another_file),
]


def write(scope, x):
    return scope.program.pick(ROUTES)(scope, x) or by_a_method(scope, x) or directly(scope, x)


def mix(scope):
    """A statement that changes `n`. Reads get their own, so no order of evaluation matters."""
    return f"n = n * 7 + {number(scope)};"


def any_write(scope):
    objects = scope.objects(scope.may_write)
    return write(scope, scope.rng.choice(objects)) if objects else None


def draw_id(scope):
    """Takes a number from a function's static counter, which only one file or the header uses."""
    name = f"next_id_of_{scope.file.name.split('.')[0]}"
    head = f"__host__ __device__ inline unsigned {name}()"
    scope.program.provide(scope.file, block(head, ["static unsigned last = 0;", "return ++last;"]))
    return f"n += {name}();"


def enroll(scope, registry):
    """A statement that hands `this` to the registry by way of a helper."""
    statement = f"{registry.name}.add(&item->id);"
    name = scope.callee().define_function(
        "void", "enroll", "const T* item", [statement], template="template <class T>\n"
    )
    return f"{name}(this);"
