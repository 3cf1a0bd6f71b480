"""The kinds of member that a class may have.

Each function takes the constructor's scope and a name for the member, and gives None where the kind
does not apply. The statements have a variable `n`; those that show the member have a sink `out`.
"""

from dataclasses import dataclass, field

from .model import HOST, Scalar

NUMBERS = ["unsigned", "unsigned", "int", "char", "short", "long long", "float", "double"]

SHAPES = """\
struct Shape { __host__ __device__ virtual unsigned area() const = 0; };
struct Labelled { __host__ __device__ virtual unsigned label() const { return 1; } };
struct Square : Shape {
  unsigned side;
  __host__ __device__ Square(unsigned n) : side(n) {}
  __host__ __device__ unsigned area() const override { return side * side; }
};
struct Strip : Labelled, Shape {
  unsigned length;
  __host__ __device__ Strip(unsigned n) : length(n) {}
  __host__ __device__ unsigned area() const override { return length + label(); }
};
__host__ __device__ inline Shape* make_shape(unsigned n) {
  if (n % 2) return new Square(n);
  return new Strip(n);
}"""

FUNCTIONS = """\
__host__ __device__ inline unsigned halve(unsigned n) { return n / 2; }
__host__ __device__ inline unsigned invert(unsigned n) { return ~n; }"""


@dataclass
class Member:
    declaration: str
    build: str
    show: str
    scalars: list = field(default_factory=list)
    # Parts of the class's methods of these names.
    touch: str = ""
    change: str = ""
    take: str = ""
    initializer: str = ""
    holds_address: bool = False
    is_late: bool = False
    # Its value survives assignment from a temporary.
    is_movable: bool = True


def number(scope, m):
    scalar = Scalar(f".{m}", scope.rng.choice(NUMBERS))
    set_it = f"{m} = {scalar.cast(f'(n / {scope.rng.randrange(1, 9)})')};"
    return Member(f"{scalar.type} {m};", set_it, f"show(out, {m});", [scalar], touch=set_it)


def array(scope, m):
    kind, count = scope.rng.choice(NUMBERS), scope.rng.randrange(2, 5)
    scalars = [Scalar(f".{m}[{i}]", kind) for i in range(count)]
    return Member(
        f"{kind} {m}[{count}];",
        f"for (unsigned i = 0; i < {count}; ++i) {m}[i] = {scalars[0].cast('(n + i)')};",
        f"show(out, {m});",
        scalars,
        touch=f"{m}[n % {count}] = {scalars[0].cast('n')};",
    )


def bit_fields(scope, m):
    return Member(
        f"unsigned {m}_low : 3, {m}_high : 9;",
        f"{m}_low = n, {m}_high = n / 8;",
        f"show(out, {m}_low), show(out, {m}_high);",
        [Scalar(f".{m}_{half}", is_bit_field=True) for half in ("low", "high")],
    )


def counter(scope, m):
    return Member(f"mutable unsigned {m};", f"{m} = n % 50;", f"show(out, {m});", take=f"++{m}")


def member_pointer(scope, m):
    """Is null, as in any static object, unless the constructor sets it."""
    return Member(
        f"unsigned Pair::*{m};",
        f"if (n % 3 == 0) {m} = &Pair::second;",
        f"show(out, {m} ? Pair{{1, 2}}.*{m} : 0);",
        is_movable=False,
    )


def arithmetic(scope, m):
    """Is zero unless a multiply and an add are fused, or long double is narrowed."""
    if scope.side != HOST:
        return None
    formula = scope.rng.choice(["difference_of_squares", "lost_in_long_double"])
    return Member(f"double {m};", f"{m} = {formula}(n);", f"show(out, {m} != 0);")


def own_pointers(scope, m):
    return Member(
        f"unsigned *{m}_at = nullptr, *{m}_end = nullptr, {m}[3] = {{4, 5, 6}};",
        f"{m}_at = {m} + n % 3, {m}_end = {m} + 3;",
        f"if ({m}_at) show(out, *FOLLOW({m}_at)), show(out, {m}_at - {m}), "
        f"show(out, {m}_end - {m});",
        [Scalar(f".{m}[{i}]") for i in range(3)],
        touch=f"if ({m}_at) *{m}_at += n, {m}_at = {m} + n % 3;",
        holds_address=True,
        is_movable=False,
    )


def link(scope, m):
    targets = scope.objects(scope.may_point_to)
    if not targets:
        return None
    x = scope.rng.choice(targets)
    is_late = x.type.is_late or not scope.is_constructed(x)
    others = [y for y in targets if y.type is x.type]
    first = f"&{scope.element(x)}"
    second = scope.rng.choice(["nullptr", f"&{scope.element(scope.rng.choice(others))}"])
    if x.type.is_shape and not is_late:
        pointee, show = "Shape", f"show(out, DISPATCH(FOLLOW({m})->area()))"
    elif scope.program.chance(0.5, "void_pointers"):
        pointee, show = "void", f"show(out, *static_cast<const {x.type.name}*>(FOLLOW({m})))"
    else:
        pointee, show = x.type.name, f"show(out, *FOLLOW({m}))"
    address = first
    if scope.program.chance(0.3, "helpers"):
        result = f"const {x.type.name}*"
        address = scope.callee().define_function(result, "find", "", [f"return {first};"]) + "()"
    return Member(
        f"const {pointee}* {m} = nullptr;",
        f"{m} = {address};",
        f"if ({m}) {show};",
        change=f"{m} = n % 2 ? {first} : {second};",
        holds_address=True,
        is_late=is_late,
    )


def show_text(pointer):
    return f"for (const char* c = {pointer}; c && *FOLLOW(c); ++c) show(out, *c);"


def text(scope, m):
    choose = f'{m} = n % 2 ? "odd" : "even";'
    declaration = f"const char* {m} = nullptr;"
    return Member(declaration, choose, show_text(m), change=choose, holds_address=True)


def string(scope, m):
    """A short one lies inside the object, and a long one outside."""
    if scope.space != HOST:
        return None
    fill = f"{m}.assign(n % 24, char('a' + n % 26)), {m}_text = {m}.c_str();"
    return Member(
        f"std::string {m};\nconst char* {m}_text = nullptr;",
        fill,
        show_text(f"{m}_text"),
        change=fill,
        holds_address=True,
        is_movable=False,
    )


def sequence(m, owner, build, change):
    """At least one number, which kernels reach through a pointer."""
    return Member(
        f"{owner}unsigned* {m}_data = nullptr;\nunsigned {m}_size = 0;",
        build,
        f"for (unsigned i = 0; i < {m}_size; ++i) show(out, *FOLLOW({m}_data + i));",
        [Scalar(f".{m}_data[0]", is_behind_pointer=True)],
        touch=f"if ({m}_size) {m}_data[n % {m}_size] += n;",
        change=change,
        holds_address=True,
    )


def vector(scope, m):
    if scope.space != HOST:
        return None
    expose = f"{m}_data = {m}.data(), {m}_size = {m}.size();"
    grow = scope.rng.choice([f"{m}.push_back(n)", f"{m}.resize(1 + n % 12, n)"])
    owner = f"std::vector<unsigned> {m};\n"
    return sequence(m, owner, f"{m}.assign(1 + n % 3, n), {expose}", f"{grow}, {expose}")


# Each has its type, and statements that add to it, show it, and change it in place. @ is its name.
CONTAINERS = [
    (
        "std::vector<std::vector<unsigned>>",
        "@.emplace_back(1 + n % 3, n);",
        "for (const auto& row : @) show(out, row.size()), show(out, *FOLLOW(&row.back()));",
        "if (!@.empty()) @[n % @.size()].front() += n;",
    ),
    (
        "std::list<std::string>",
        "if (n % 3 == 0 && !@.empty()) @.pop_back();\n@.emplace_front(1 + n % 24, 'a' + n % 26);",
        "for (const auto& word : @) show(out, word.size()), show(out, *FOLLOW(&word[0]));",
        "if (!@.empty()) @.front()[0] = 'a' + n % 26;",
    ),
    (
        "std::map<unsigned, unsigned>",
        "@.erase(n % 5), @[n % 7] = n;",
        "for (const auto& [key, value] : @) show(out, key), show(out, *FOLLOW(&value));",
        "if (const auto found = @.find(n % 7); found != @.end()) found->second += n;",
    ),
    (
        "std::set<unsigned>",
        "@.insert({n % 11, n % 4});",
        "for (auto each = @.rbegin(); each != @.rend(); ++each) show(out, *FOLLOW(&*each));",
        "",
    ),
    (
        "std::unordered_map<unsigned, unsigned>",
        "for (unsigned i = n % 9; i < 20; i += 2) @[i] += n;",
        "for (unsigned i = 0; i < 20; i += 3) show(out, @.count(i) ? *FOLLOW(&@.at(i)) : 0);",
        "for (auto& entry : @) entry.second += n;",
    ),
    (
        "std::optional<std::vector<unsigned>>",
        "if (n % 3) @.emplace(1 + n % 2, n);\nelse @.reset();",
        "show(out, @ ? *FOLLOW(&@->back()) : 0);",
        "if (@) (*@)[0] += n;",
    ),
    (
        "std::shared_ptr<Pair>",
        "@ = std::make_shared<Pair>(Pair{n, 2});",
        "if (@) show(out, *FOLLOW(@.get()));",
        "if (@) @->first += n;",
    ),
]


def container(scope, m):
    """Kernels use it as it is written."""
    if scope.space != HOST:
        return None
    kind, add, show, touch = (text.replace("@", m) for text in scope.rng.choice(CONTAINERS))
    return Member(f"{kind} {m};", add, show, touch=touch, change=add, holds_address=True)


def new_array(scope, m):
    allocate = f"{m}_size = 2 + n % 3, {m}_data = new unsigned[{m}_size];"
    fill = f"for (unsigned i = 0; i < {m}_size; ++i) {m}_data[i] = n + i;"
    if scope.space == HOST and scope.program.chance(0.5):
        build = f"{allocate}\n{fill}\n{m}.reset({m}_data);"
        return sequence(m, f"std::unique_ptr<unsigned[]> {m};\n", build, build)
    build = f"{allocate}\n{fill}"
    return sequence(m, "", build, f"delete[] {m}_data;\n{build}")


def linked_list(scope, m):
    push = f"{m} = new Node{{n, {m}}};"
    return Member(
        f"Node* {m} = nullptr;",
        f"{push}\nif (n % 2) {push}",
        f"for (const Node* node = {m}; node; node = node->next) show(out, FOLLOW(node)->value);",
        [Scalar(f".{m}->value", is_behind_pointer=True)],
        change=push,
        holds_address=True,
    )


def shapes(scope, m):
    scope.program.provide(scope.program.header, SHAPES)
    if scope.space != HOST or scope.program.chance(0.5):
        make = f"{m} = make_shape(n);"
        show = f"if ({m}) show(out, DISPATCH(FOLLOW({m})->area()));"
        return Member(f"Shape* {m} = nullptr;", make, show, change=make, holds_address=True)
    add = f"{m}.push_back(make_shape(n + {m}_size++)), {m}_data = {m}.data();"
    return Member(
        f"std::vector<Shape*> {m};\nShape* const* {m}_data = nullptr;\nunsigned {m}_size = 0;",
        f"{add}\n{add}",
        f"for (unsigned i = 0; i < {m}_size; ++i) show(out, DISPATCH({m}_data[i]->area()));",
        change=add,
        holds_address=True,
    )


def function_pointer(scope, m):
    scope.program.provide(scope.program.header, FUNCTIONS)
    choose = f"{m} = n % 2 ? halve : invert;"
    return Member(
        f"unsigned (*{m})(unsigned) = nullptr;",
        choose,
        f"show(out, DISPATCH(call_unless_null({m}, id)));",
        change=choose,
        holds_address=True,
    )


def own_address_as_number(scope, m):
    start = f"std::uintptr_t({m})"
    return Member(
        f"char {m}[32] = {{}};\nstd::uintptr_t {m}_next;",
        f"{m}_next = std::uintptr_t(&{m}[15]) & ~std::uintptr_t(15);",
        f"show(out, {m}_next - {start} < 16);",
        holds_address=True,
        is_movable=False,
    )


FLAT = [
    (None, number),
    (None, array),
    ("bit_fields", bit_fields),
    ("mutable", counter),
    ("mutable", counter),
    ("member_pointers", member_pointer),
    ("arithmetic", arithmetic),
]

WITH_ADDRESSES = [
    ("own_pointers", own_pointers),
    ("links", link),
    ("links", link),
    ("text", text),
    ("containers", string),
    ("containers", vector),
    ("containers", vector),
    *[("library_calls", container)] * 3,
    ("new", new_array),
    ("new", linked_list),
    ("virtual", shapes),
]
