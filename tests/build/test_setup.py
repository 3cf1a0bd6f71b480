"""What happens on a machine where cuctor cannot be built as usual."""

import os

from harness import CHECKOUT, CMAKE, WORK, TestCase, run, unwrapped


class Setup(TestCase):
    def test_a_wrong_llvm_is_named(self):
        config = WORK / "llvm/bin/llvm-config"
        config.parent.mkdir(parents=True)
        config.write_text("#!/bin/sh\necho 19.1.7\n")
        config.chmod(0o755)
        output = run(
            CMAKE, "-S", CHECKOUT, "-B", "build", f"-DLLVM_ROOT={WORK}/llvm", succeeds=False
        )
        self.assertRegex(unwrapped(output), r"needs LLVM and Clang 22, but .* is version 19\.1\.7")

    def test_what_is_missing_is_listed(self):
        env = {"CUCTOR_SOURCES": "", "CUCTOR_BUILD_DIR": WORK / "demo", "CUDACXX": os.devnull}
        output = run(CHECKOUT / "scripts/demo", env=env, succeeds=False)
        self.assertIn("the CUDA toolkit", output)
        self.assertIn("cuda-nvcc", output)
        self.assertNotIn("C++17 compiler", output)
