"""Runs the examples, which the test `build.Examples` has built in $EXAMPLES from $PREFIX."""

import importlib.util
import math
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import gpu


def run(program, *arguments):
    return subprocess.check_output([Path(os.environ["EXAMPLES"], program), *arguments], text=True)


def render(program):
    with tempfile.TemporaryDirectory() as folder:
        picture = Path(folder, "picture.ppm")
        run(f"ray_tracer/{program}", picture)
        _, size, _, samples = picture.read_bytes().split(b"\n", 3)
    return size, samples


class Examples(unittest.TestCase):
    def test_array(self):
        self.assertEqual(run("array/array"), "".join(f"weights[{i}] = 1\n" for i in range(5)))

    def test_ray_tracer_draws_what_plain_cpp_draws(self):
        size, drawn = render("ray_tracer")
        reference_size, reference = render("ray_tracer_cpu")
        self.assertEqual((size, len(drawn)), (reference_size, len(reference)))
        self.assertGreater(len(set(reference)), 200, "the reference is no picture")
        # The GPU fuses multiplies and adds, so a ray that grazes an edge may cross it.
        differing = sum(abs(a - b) > 1 for a, b in zip(drawn, reference))
        print(f"{differing} of {len(drawn)} samples differ by more than 1/255")
        self.assertLess(differing, len(drawn) / 1000)

    def test_monte_carlo(self):
        volume, error = re.match(r"volume (\S+) \+- (\S+)", run("monte_carlo/monte_carlo")).groups()
        self.assertLess(float(error), 0.002)
        self.assertAlmostEqual(float(volume), 8 * math.pi**2 / 15, delta=4 * float(error))

    def test_graph(self):
        distances = {"Mill": 7, "Market": 9, "Tower": 12, "Quarry": 17, "Summit": 23}
        self.assertCountEqual(
            run("graph/graph").splitlines(),
            [f"Harbour to {town}: {distance}" for town, distance in distances.items()],
        )

    def test_simulation(self):
        # What plain C++ prints. Fusing changes nothing, as the time step is a power of two.
        counts = {"0.875": 270, "0.750": 341, "0.625": 6436}
        self.assertEqual(
            run("simulation/simulation", Path(os.environ["EXAMPLES"], "simulation/settings.txt")),
            "".join(f"bounce {bounce}: {count} bounces\n" for bounce, count in counts.items()),
        )

    def test_driver_api_from_c_and_python(self):
        cubin = Path(os.environ["EXAMPLES"], "driver_api/module.cubin")
        prefix = Path(os.environ["PREFIX"])
        script = prefix / "share/doc/cuctor/examples/driver_api/main.py"
        wanted = "0.236\n0.569\n0.805\n0.569\nfreed after 4 samples\n"
        self.assertEqual(run("driver_api/driver_api", cubin), wanted)
        self.assertEqual(
            run(sys.executable, script, cubin, prefix / "lib/libcuctor_module.so"), wanted
        )

    def test_blur(self):
        self.assertEqual(run("blur/blur"), "0.162\n0.098\n0.022\n0.000\n")

    @unittest.skipUnless(importlib.util.find_spec("cupy"), "no CuPy")
    def test_nvrtc(self):
        script = Path(os.environ["PREFIX"], "share/doc/cuctor/examples/nvrtc/main.py")
        source = Path(os.environ["EXAMPLES"], "nvrtc/smooth.baked.cu")
        self.assertEqual(run(sys.executable, script, source), "0.054 0.244 0.403 0.244 0.054\n")

    @unittest.skipUnless(importlib.util.find_spec("torch"), "no PyTorch")
    def test_pytorch(self):
        prefix = Path(os.environ["PREFIX"])
        with tempfile.TemporaryDirectory() as folder:
            path = f"{prefix}/bin{os.pathsep}{os.environ['PATH']}"
            printed = subprocess.check_output(
                [sys.executable, prefix / "share/doc/cuctor/examples/pytorch/main.py"],
                env={**os.environ, "PATH": path, "TORCH_EXTENSIONS_DIR": folder},
                text=True,
            )
        self.assertEqual(printed.count("as PyTorch's own convolution"), 2, printed)


if __name__ == "__main__":
    gpu.require()
    unittest.main()
