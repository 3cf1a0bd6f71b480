"""What main does: launches, and writes on both sides between them.

A step is a host function in some file. It takes a number `n`, and may run more than once.
"""

from . import reads, writes
from .model import DEVICE, HOST
from .scope import BEFORE_LAUNCH, MAIN, Scope, block


def shows(scope, limit=None):
    objects = scope.objects(scope.may_read)
    if limit is not None and len(objects) > limit:
        objects = scope.rng.sample(objects, limit)
    return [f"show(out->about({x.number}), {x.name});" for x in objects]


def define_kernel(program, file, stem, statements):
    name = program.new_name(stem)
    file.add(block(f"__global__ void {name}(Log* out, unsigned n)", statements))
    program.kernels.append((file, name))
    return name


def define_step(scope, statements):
    program = scope.program
    name = program.new_name("step")
    scope.file.add(block(f"void {name}(unsigned n)", statements), emulated="")
    return name


class Steps:
    """Writes the steps of one file. Each of `KINDS` gives the statements of one."""

    def __init__(self, program, file):
        self.program = program
        self.host = Scope(program, file, HOST, HOST, MAIN)
        self.device = Scope(program, file, DEVICE, DEVICE, MAIN)
        self.show_all = define_kernel(program, file, "look", shows(self.device))

    def launch(self, kernel, argument="n"):
        # The host may not touch managed memory that a running kernel uses.
        wait = "\nwait();" if self.program.uses_managed or self.program.chance(0.2) else ""
        return f'LAUNCH({kernel})(new_log("{kernel}"), {argument});{wait}'

    def look(self):
        return [self.launch(self.show_all)]

    def look_from_host(self):
        return ["Log* out = new_log(__func__);", *shows(self.host, limit=3)]

    def write_on_host(self):
        statements = [writes.mix(self.host), writes.any_write(self.host)]
        return [*statements, writes.any_write(self.host), *self.look()]

    def write_in_kernel(self):
        objects = self.device.objects(self.device.may_write)
        if not objects:
            return self.write_on_host()
        x = self.program.rng.choice(objects)
        body = [writes.mix(self.device), writes.write(self.device, x), *shows(self.device, limit=1)]
        launch = self.launch(define_kernel(self.program, self.host.file, "work", body))
        if not self.host.may_read(x):
            return [launch]
        # A store counts even if the host stored the same value last time.
        store = writes.directly(self.host, x) if self.program.chance(0.5) else None
        report = f"show(new_log(__func__)->about({x.number}), {reads.read(self.host, x)});"
        return [store, launch, store, launch, report]

    def some_word(self, rule):
        """An object that the host may write, and an `unsigned` inside it."""
        host = self.host
        for x in host.rng.sample(self.program.objects, len(self.program.objects)):
            if host.may_write(x) and rule(x):
                scalar, place = writes.scalar_of(
                    host, x, lambda s: reads.is_word(s) and not s.is_behind_pointer
                )
                if scalar:
                    return x, scalar, place
        return None, None, None

    def write_through_kept_reference(self):
        x, _, place = self.some_word(self.host.may_keep)
        if x is None:
            return self.write_on_host()
        if self.program.chance(0.5):
            keep, write = f"unsigned& kept = {place};", "kept += n;"
        else:
            keep, write = f"keep_elsewhere(&{place});", "add_to_kept(n);"
        return [keep, *self.look(), write, *self.look()]

    def copy_symbol(self):
        x, scalar, _ = self.some_word(lambda x: x.memory and not x.is_managed)
        if x is None:
            return self.write_on_host()
        offset = f"offsetof({x.type.name}, {scalar.path[1:]})" if scalar.path else "0"
        arguments = f"sizeof n, {offset}"
        copies = [
            [f"require(cudaMemcpyToSymbol({x.name}, &n, {arguments}));"],
            [
                f"require(cudaMemcpyFromSymbol(&n, {x.name}, {arguments}));",
                f"show(new_log(__func__)->about({x.number}), n);",
            ],
        ]
        if self.host.may_keep(x):
            upload = f"require(cudaMemcpyToSymbol({x.name}, &{x.name}, sizeof {x.name}));"
            copies.append([writes.write(self.host, x), upload])
        return ["wait();", *self.program.rng.choice(copies), *self.look()]

    KINDS = [
        ("host_reads", look_from_host),
        ("updates", write_on_host),
        ("updates", write_on_host),
        ("kernel_writes", write_in_kernel),
        ("kernel_writes", write_in_kernel),
        ("kept_references", write_through_kept_reference),
        ("symbol_copies", copy_symbol),
    ]


def write_main(program):
    rng = program.rng
    early, looks, steps = [], [], []
    kinds = [kind for feature, kind in Steps.KINDS if feature in program.features]
    for file in program.cuda_files:
        writer = Steps(program, file)
        looks.append(define_step(writer.host, writer.look()))
        for _ in range(rng.randint(1, 2) if kinds else 0):
            steps.append(define_step(writer.host, rng.choice(kinds)(writer)))
        if program.chance(0.4, "updates"):
            scope = Scope(program, file, HOST, HOST, BEFORE_LAUNCH)
            early.append(define_step(scope, [writes.any_write(scope)]))
    if {"updates", "plain_file"} <= program.features:
        scope = Scope(program, program.plain_file, HOST, HOST, MAIN)
        if statement := writes.any_write(scope):
            steps.append(define_step(scope, [statement]))

    def calls(names):
        return [f"{name}({rng.randrange(1, 4)});" for name in names]

    order = steps + rng.sample(steps, len(steps) // 2)
    rng.shuffle(order)
    order = looks * program.chance(0.7) + order + looks
    main = [f"void {name}(unsigned n);" for name in early + looks + steps]
    main.append(block("static void prepare()", calls(early)))
    main.append(block("static void run()", calls(order)))
    own_stream = "true" if program.chance(0.5) else "false"
    main.append(f"static const Entry entry({program.seed}, prepare, run, {own_stream});")
    program.plain_file.add("\n".join(main), emulated="")
