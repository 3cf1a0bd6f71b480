"""A program while it is being written: its files, types and objects."""

import random
from dataclasses import dataclass, field

HOST, BOTH, DEVICE = "host", "both", "device"
MARKS = {HOST: "", BOTH: "__host__ __device__ ", DEVICE: "__device__ "}


@dataclass(frozen=True)
class Scalar:
    """A number that is part of an object, or of what the object owns."""

    path: str
    type: str = "unsigned"
    is_bit_field: bool = False
    is_behind_pointer: bool = False

    def cast(self, number):
        """Every type but `unsigned` holds only small numbers, so all arithmetic is exact."""
        return number if self.type == "unsigned" else f"static_cast<{self.type}>({number} % 100)"


@dataclass
class Type:
    name: str
    scalars: list = field(default_factory=list)
    # Of "touch" (in place, on either side), "change" (on the host) and "take" (const).
    methods: set = field(default_factory=set)
    holds_address: bool = False
    # It leads to another file's object, which may be constructed after it.
    is_late: bool = False
    is_shape: bool = False
    # Its constructor's second parameter says whether to store any pointer.
    takes_live: bool = False
    # The host may assign a temporary to it.
    is_assignable: bool = False

    def arguments(self, number):
        return f"{number}, live" if self.takes_live else number


class File:
    def __init__(self, name):
        self.name = name
        self.lines = []
        # As much of it as emulated kernels need.
        self.emulated = []

    def add(self, text, emulated=None):
        self.lines.append(text)
        self.emulated.append(text if emulated is None else emulated)


@dataclass
class Object:
    """Who may write an object is settled first, so that no later code makes earlier code wrong."""

    file: File
    memory: str
    # "", "static", "inline", or "extern" if the header declares it.
    linkage: str = ""
    built_on: str = HOST
    # The side whose code may write it before main.
    startup_writer: str = None
    is_written_by_kernels: bool = False
    is_const: bool = False
    # Its constant initializer is not zero.
    is_constant_data: bool = False
    extents: tuple = ()
    name: str = ""
    number: int = 0
    type: Type = None

    @property
    def starts_on_device(self):
        return DEVICE in (self.built_on, self.startup_writer)

    @property
    def is_managed(self):
        return self.memory == "__managed__"

    @property
    def is_mastered_by_host(self):
        """Whether a host pointer to it always leads to its current value."""
        return not (self.starts_on_device or self.is_written_by_kernels or self.is_managed)

    @property
    def brackets(self):
        return "".join(f"[{extent}]" for extent in self.extents)


class Program:
    def __init__(self, seed, on_gpu):
        self.seed = seed
        self.on_gpu = on_gpu
        self.rng = random.Random(seed)
        self.uses_rdc = seed % 2 == 1
        self.features = set()
        self.header = File("shared.h")
        self.plain_file = File("plain.cpp")
        self.cuda_files = [File(f"file{i}.cu") for i in range(self.rng.choice([2, 2, 3]))]
        self.objects = []
        self.kernels = []
        # Host variables, as (file, name).
        self.globals = []
        # Functions that read a constant object, and so may be called at any time.
        self.getters = []
        self._count = 0
        self._provided = set()

    @property
    def namespace(self):
        return f"p{self.seed}"

    @property
    def files(self):
        return [self.header, self.plain_file, *self.cuda_files]

    @property
    def uses_managed(self):
        return any(x.is_managed for x in self.objects)

    def chance(self, probability, feature=None):
        return (feature is None or feature in self.features) and self.rng.random() < probability

    def pick(self, choices):
        """One of those (feature, value) pairs' values whose feature is None or in use."""
        return self.rng.choice([v for f, v in choices if f is None or f in self.features])

    def new_name(self, stem):
        self._count += 1
        return f"{stem}{self._count}"

    def provide(self, file, text):
        """Adds the text unless the file has it."""
        if (file, text) not in self._provided:
            self._provided.add((file, text))
            file.add(text)

    def name_object(self, x, stem):
        x.name, x.number = self.new_name(stem), self._count

    def define(self, x, initializer=""):
        const = "const " * x.is_const
        declarator = f"{x.memory} {const}{x.type.name} {x.name}{x.brackets}"
        if x.linkage == "extern":
            self.header.add(f"extern {declarator};", emulated="")
        linkage = f"{x.linkage} " if x.linkage in ("static", "inline") else ""
        x.file.add(f"{linkage}{declarator}{initializer};", emulated="")
        self.objects.append(x)
