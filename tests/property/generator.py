"""Random classes, and device objects of them, as source that is also plain C++.

A case is one line: a namespace with a few classes and an object `x`. Each class has an overload of
`show`, which hands every value in it to the `Record` of prelude.cuh. All arithmetic is exact, so
the two sides must agree to the bit.
"""

import random
from dataclasses import dataclass, field

BOTH = "__host__ __device__"
SPACES = {"host": "", "both": BOTH, "device": "__device__"}
SCALARS = ["bool", "char", "short", "int", "unsigned", "long long", "float", "double"]
VECTORS = {"float3": "xyz", "int2": "xy", "double2": "xy"}


@dataclass(frozen=True)
class Features:
    pointers: bool = False
    containers: bool = False
    # Device-only constructors and virtual functions.
    device_code: bool = False
    # Initializers that read other device objects.
    reads: bool = False
    # Initializers with side effects, which show the order of evaluation.
    effects: bool = False
    memories: tuple = ("__constant__", "__constant__", "__device__")


@dataclass
class Class:
    name: str
    side: str
    is_literal: bool = True
    has_default: bool = True
    takes_number: bool = False
    is_explicit: bool = False
    has_virtual_base: bool = False
    # Of an aggregate.
    members: list = field(default_factory=list)


@dataclass
class Member:
    declaration: str
    name: str
    show: str
    # Makes a braced initializer from a function that gives a number.
    braces: object
    type: Class = None
    is_scalar: bool = False


class Case:
    def __init__(self, name, rng, features):
        self.name = name
        self.rng = rng
        self.features = features
        self.side = rng.choice(["host", "both"] + ["device"] * features.device_code)
        self.may_be_virtual = features.device_code and self.side != "host"
        self.parts = []
        self.classes = []
        self.has_source = features.reads and self.chance(0.3)
        if self.has_source:
            value = rng.choice(["3", "twice(2)"])
            self.parts.append(f"{self.memory()} {self.const()}int source[2] = {{{value}, 7}};")
        for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3])):
            self.classes.append(self.add_class(f"C{len(self.classes)}"))
        self.add_object()
        self.text = f"namespace {name} {{ {' '.join(self.parts)} }}"

    def chance(self, probability):
        return self.rng.random() < probability

    def memory(self):
        return self.rng.choice(self.features.memories)

    def const(self):
        return "const " if self.chance(0.25) else ""

    def literal(self):
        return str(self.rng.randrange(10))

    def number(self):
        """An expression for an object's own initializer."""
        if self.chance(0.65):
            return self.literal()
        choices = ["square(3)", "twice(4)", "int(sqrtf(16.0f))", "int(sizeof(int))", "on_host(2)"]
        choices += ["next()"] * 3 * self.features.effects + ["source[0]"] * 4 * self.has_source
        return self.rng.choice(choices)

    def make(self, cls, number):
        """A prvalue of the class."""
        if cls.members:
            return f"{cls.name}{{{', '.join(member.braces(number) for member in cls.members)}}}"
        if cls.takes_number and (not cls.has_default or self.chance(0.8)):
            return f"{cls.name}({number()})"
        return f"{cls.name}()"

    def member(self, name):
        scalar = self.rng.choice(SCALARS)
        shown = f"out.add(v.{name});"
        kind = self.rng.choice(
            ["scalar"] * 4 + ["array", "bits", "vector"] + ["class"] * 4 * bool(self.classes)
        )
        if kind == "class":
            cls = self.rng.choice(self.classes)
            shown = f"show(out, v.{name});"
            return Member(f"{cls.name} {name}", name, shown, lambda n: self.make(cls, n), cls)
        if kind == "array":
            return Member(
                f"{scalar} {name}[3]",
                name,
                f"show(out, v.{name});",
                lambda n: f"{{({scalar})({n()}), ({scalar})({n()})}}",
            )
        if kind == "vector":
            vector = self.rng.choice(list(VECTORS))
            element = vector[:-1]
            return Member(
                f"{vector} {name}",
                name,
                " ".join(f"out.add(v.{name}.{axis});" for axis in VECTORS[vector]),
                lambda n: "{" + ", ".join(f"({element})({n()})" for _ in VECTORS[vector]) + "}",
            )
        if kind == "bits":
            declaration = f"unsigned {name} : 5"
            return Member(declaration, name, shown, lambda n: f"({n()}) & 31U", is_scalar=True)
        return Member(
            f"{scalar} {name}", name, shown, lambda n: f"({scalar})({n()})", is_scalar=True
        )

    def add_class(self, name):
        members = [self.member(f"m{i}") for i in range(self.rng.randint(1, 3))]
        is_aggregate = self.chance(0.3)
        bases = [other for other in self.classes if not other.has_virtual_base]
        base = self.rng.choice(bases) if bases and not is_aggregate and self.chance(0.3) else None
        inner = [member.type for member in members if member.type] + [base] * bool(base)
        is_free = all(part.side == "both" for part in inner)
        cls = Class(name, "both" if is_free and self.chance(0.4) else self.side)
        cls.is_literal = all(part.is_literal for part in inner)

        share = self.rng.choice([0, 0, 0.5, 1])
        preset = [m.name for m in members if ":" not in m.declaration and self.chance(share)]
        body = [
            m.declaration + (f" = {m.braces(self.literal)};" if m.name in preset else ";")
            for m in members
        ]
        # The members that every constructor must name.
        needy = [m for m in members if m.type and not m.type.has_default and m.name not in preset]
        shows = [member.show for member in members]
        head = f"struct {'alignas(32) ' if self.chance(0.05) else ''}{name}"
        if base:
            # nvcc crashes on a virtual base that is initialized as an aggregate.
            is_virtual = self.may_be_virtual and not base.members and self.chance(0.3)
            head += f" : {'virtual ' * is_virtual}{base.name}"
            shows.append(f"show(out, static_cast<const {base.name}&>(v));")
            cls.is_literal &= not is_virtual
            cls.has_virtual_base = is_virtual
        if is_aggregate:
            cls.members = members
            cls.has_default = not needy
        else:
            self.add_extras(cls, body, shows)
            self.add_constructors(cls, base, members, needy, body)
        if self.chance(0.2):
            self.add_destructor(cls, body)
        self.parts.append(f"{head} {{ {' '.join(body)} }};")
        self.parts.append(f"SHOW({name}) {{ {' '.join(shows)} }}")
        return cls

    def add_extras(self, cls, body, shows):
        """Adds members that bytes alone cannot carry. Each has its own initializer."""
        n = self.literal()
        extras = []
        if self.features.pointers:
            extras += [
                (f"int a[2] = {{{n}, 1}}; int* p = a + 1;", "out.add(out.follow(v.p)[-1]);"),
                ("short a[3] = {}; const short* p = a + 3;", "out.add(v.p - v.a);"),
                (f"int a = {n}; int& r = a;", "out.add(*out.follow(&v.r));"),
                (f'const char* p = "text {n}";', "out.add(out.follow(v.p)[5]);"),
                ("void* p = nullptr;", "out.add(v.p == nullptr);"),
                ("const void* p = this;", "out.add(v.p == &v);"),
            ]
            if self.has_source:
                extras += [("const int* p = source + 1;", "out.add(*out.follow(v.p));")] * 4
        if self.features.containers and cls.side == "host":
            extras += [
                (
                    f"std::vector<int> c{{1, {n}, 3}}; const int* p = &c[1];",
                    "out.add(*out.follow(v.p)); ON_HOST(out.add(out.follow(v.c.data())[2]));",
                ),
                (
                    f"std::string c = std::string({self.rng.choice([4, 40])}, '{n}');"
                    " const char* p = c.c_str();",
                    "out.add(out.follow(v.p)[3]); ON_HOST(out.add(v.c.size()));",
                ),
                (
                    f"std::unique_ptr<double> c = std::make_unique<double>({n});"
                    " double* p = c.get();",
                    "out.add(*out.follow(v.p)); ON_HOST(out.add(v.p == v.c.get()));",
                ),
                (
                    f'std::vector<std::string> c{{"a", "{n}"}}; const char* p = c[1].c_str();',
                    "out.add(*out.follow(v.p));",
                ),
            ]
        if self.may_be_virtual:
            method = f"{cls.name}_f() const"
            extras += [
                (f"{BOTH} virtual int {method} {{ return {n}; }}", f"out.add(v.{cls.name}_f());")
            ] * 3
        if extras and self.chance(0.6):
            declarations, shown = self.rng.choice(extras)
            body.append(declarations)
            shows.append(shown)
            cls.is_literal &= "std::" not in declarations and "source" not in declarations

    def add_constructors(self, cls, base, members, needy, body):
        def constructor(parameter, number, specifier=""):
            is_constexpr = cls.is_literal and self.chance(0.3)
            cls.is_literal &= is_constexpr
            style = "list" if is_constexpr else self.rng.choice(["list", "body", "some", "empty"])
            listed = [
                member
                for member in members
                if member in needy
                or style == "list"
                or (style == "some" and self.chance(0.5))
                or (style == "body" and not member.is_scalar)
            ]
            inits = []
            if base and (style != "empty" or not base.has_default):
                inits.append(self.make(base, number))
            for member in listed:
                value = member.braces(number)
                inits.append(member.name + (value if value[0] == "{" else f"({value})"))
            statements = [
                f"for (int i = 0; i < 2; ++i) {member.name} = {member.braces(number)};"
                for member in members
                if style == "body" and member.is_scalar
            ]
            return (
                f"{SPACES[cls.side]} {'constexpr ' * is_constexpr}{specifier}"
                f"{cls.name}({parameter}){' : ' * bool(inits)}{', '.join(inits)}"
                f" {{ {' '.join(statements)} }}"
            )

        cls.takes_number = self.chance(0.7)
        cls.has_default = not cls.takes_number or self.chance(0.6)
        if cls.takes_number:
            cls.is_explicit = self.chance(0.3)
            explicit = "explicit " * cls.is_explicit
            body.append(constructor("int n", lambda: f"n + {self.literal()}", explicit))
        if not cls.has_default:
            return
        if not needy and (not base or base.has_default) and self.chance(0.25):
            body.append(f"{cls.name}() = default;")
            cls.is_literal = False
        elif cls.takes_number and self.chance(0.2):
            body.append(f"{SPACES[cls.side]} {cls.name}() : {cls.name}({self.literal()}) {{}}")
            cls.is_literal = False
        else:
            body.append(constructor("", self.literal))

    def add_destructor(self, cls, body):
        form = self.rng.choice(["= default;", "{}", "{ twice(1); }"])
        space = "" if "default" in form else SPACES[cls.side]
        body.append(f"{space} ~{cls.name}() {form}")
        cls.is_literal &= "default" in form

    def add_object(self):
        if self.classes:
            kind, declarators = self.classes[-1].name, self.class_declarators(self.classes[-1])
        else:
            kind = self.rng.choice(SCALARS)
            a, b = (f"({kind})({self.number()})" for _ in range(2))
            declarators = [f"x = {a}", f"x({a})", f"x{{{a}}}", f"x[] = {{{a}, {b}}}"]
            declarators += [f"x[2][2] = {{{{{a}}}, {{{b}}}}}"]
        declarator = self.rng.choice(declarators)
        const = self.const() if "=" in declarator or declarator[-1] in ")}" else ""
        storage = "static " if self.chance(0.15) else ""
        self.parts.append(f"{storage}{self.memory()} {const}{kind} {declarator};")

    def class_declarators(self, cls):
        def value():
            return self.make(cls, self.number)

        forms = [f"x = {value()}", f"x[] = {{{value()}, {value()}}}"]
        if cls.has_default:
            forms += ["x", "x", "x[2]", "x[2][2]", "x{}", "x[2] = {}", f"x[3] = {{{value()}}}"]
        if cls.members:
            forms += [f"x{' = ' * i}{value()[len(cls.name) :]}" for i in (0, 1, 1)]
        if cls.takes_number:
            forms += [f"x(({self.number()}))", f"x{{{self.number()}}}"] * 2
        if cls.takes_number and not cls.is_explicit:
            a, b = self.number(), self.number()
            forms += [f"x = {a}", f"x = {{{a}}}", f"x[2] = {{{a}, {{{b}}}}}"]
        return forms


def generate(seed, count, features):
    """A case depends on the seed and its index alone."""
    return [Case(f"c{i}", random.Random(f"{seed}/{i}"), features) for i in range(count)]
