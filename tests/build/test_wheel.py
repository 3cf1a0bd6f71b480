"""The wheel, installed in a new virtual environment."""

import os
import shutil
import sys
from pathlib import Path

from harness import CHECKOUT, CMAKE, HERE, NVCC, WORK, Project, TestCase, run, skip

ENVIRONMENT = WORK / "new environment"
CUCTOR = ENVIRONMENT / "bin/cuctor"


class Wheel(TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        backend = shutil.which("scikit-build-core")
        if not backend:
            skip("no scikit-build-core")
        pip = [Path(backend).resolve().with_name("python3"), "-m", "pip", "--no-cache-dir"]
        defines = {
            "CUCTOR_LLVM_CONFIG": os.environ["TEST_LLVM_CONFIG"],
            "CMAKE_CXX_COMPILER_LAUNCHER": f"{sys.executable};{HERE / 'reuse_object.py'}",
        }
        settings = [f"--config-settings=cmake.define.{n}={value}" for n, value in defines.items()]
        offline = ["--no-index", "--no-deps"]
        command = [*pip, "wheel", *offline, "--no-build-isolation", *settings, CHECKOUT]
        run(*command, env={"CMAKE_EXECUTABLE": CMAKE})
        (cls.wheel,) = WORK.glob("*.whl")
        run(sys.executable, "-m", "venv", "--without-pip", ENVIRONMENT)
        run(*pip, "--python", ENVIRONMENT / "bin/python", "install", *offline, cls.wheel)

    def test_it_is_small_and_has_the_command_itself(self):
        self.assertLessEqual(self.wheel.stat().st_size, 40_000_000)
        self.assertRegex(self.wheel.name, r"^cuctor-[\d.]+-py3-none-linux_")
        self.assertIn(self.wheel.name.split("-")[1], run(CUCTOR, "--version"))
        self.assertEqual(CUCTOR.read_bytes()[:4], b"\x7fELF")

    def test_it_has_the_license_of_llvm(self):
        texts = [path.read_text() for path in (ENVIRONMENT / "share/doc/cuctor/llvm").iterdir()]
        for part in ("LLVM Exceptions", "TERMS AND CONDITIONS"):
            self.assertIn(part, "".join(texts))

    def test_cmake_builds_with_it(self):
        project = Project("small", prefix="")
        project.configure(cuctor_DIR=run(CUCTOR, "--cmake-dir").strip())
        project.build()
        self.assertEqual(run(project.binary / "app"), "42 1 7\n")

    def test_it_uses_its_own_headers_and_the_environments_nvcc(self):
        (packages,) = ENVIRONMENT.glob("lib/python3*/site-packages")
        nvcc = packages / "nvidia/cu13/bin/nvcc"
        nvcc.parent.mkdir(parents=True)
        nvcc.write_text(f'#!/bin/sh\ntouch "{WORK}/asked"\nexec "{NVCC}" "$@"\n')
        nvcc.chmod(0o755)
        folders = os.environ["PATH"].split(os.pathsep)
        path = os.pathsep.join(folder for folder in folders if not Path(folder, "nvcc").exists())
        if not shutil.which("g++", path=path):
            self.skipTest("g++ and nvcc share a folder")
        env = {"PATH": path, "CUDACXX": "", "CUDA_HOME": "", "CUDA_PATH": ""}
        source = CHECKOUT / "examples/array/main.cu"
        run(CUCTOR, source, "-o", "out.cu", "--depfile", "out.d", env=env)
        self.assertTrue((WORK / "asked").exists())
        self.assertIn("environment/lib/cuctor/clang/include/stddef.h", (WORK / "out.d").read_text())
