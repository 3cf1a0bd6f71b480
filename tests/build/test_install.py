"""The installed tree and the packages, and builds that use them without CMake's functions."""

import os
import re
import shlex
import shutil
from pathlib import Path

import gpu
from harness import (
    BUILD_TREE,
    CHECKOUT,
    CMAKE,
    CONFIG,
    CUCTOR,
    NVCC,
    PREFIX,
    WORK,
    Project,
    TestCase,
    edit,
    run,
    skip,
)


class Install(TestCase):
    """Provides the prefix that the other tests use. It is not where it was installed."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(CMAKE, "--install", BUILD_TREE, "--config", CONFIG, "--prefix", WORK / "staging")
        (WORK / "staging").rename(PREFIX)

    def test_the_flags_follow_the_tree(self):
        self.assertIn(f"{PREFIX}/lib/cuctor/include", run(CUCTOR, "--cflags"))
        self.assertIn(f"{PREFIX}/lib", run(CUCTOR, "--libs"))

    def test_no_build_file_names_the_checkout(self):
        for path in (PREFIX / "lib").rglob("*"):
            if path.is_file() and path.suffix not in (".a", ".o", ".so"):
                for folder in (CHECKOUT, BUILD_TREE):
                    self.assertNotIn(str(folder), path.read_text(), path)

    def test_a_missing_resource_directory_is_explained(self):
        source = CHECKOUT / "examples/array/main.cu"
        output = run(CUCTOR, source, env={"CUCTOR_RESOURCE_DIR": WORK / "none"}, succeeds=False)
        self.assertRegex(output, "error:.*resource directory")
        self.assertIn("CUCTOR_RESOURCE_DIR", output)

    def test_the_man_page_has_every_option(self):
        page = PREFIX / "share/man/man1/cuctor.1"
        self.assertEqual(run("groff", "-man", "-ww", "-z", page), "")
        text = page.read_text().replace("\\-", "-")
        options = set(re.findall(r"^ +(?:-\w, )?(--?[a-z][a-z-]*)", run(CUCTOR, "--help"), re.M))
        self.assertIn("--bake", options)
        self.assertEqual({option for option in options if option not in text}, set())


class Examples(TestCase):
    """Leaves the programs for the test gpu.examples."""

    def test_they_build_from_the_installation_without_a_warning(self):
        project = Project("examples")
        project.configure(
            EXAMPLES=PREFIX / "share/doc/cuctor/examples",
            GPU_ARCHITECTURE="native" if gpu.present() else "sm_90",
        )
        self.assertNotIn("warning", project.build())
        run(project.binary / "ray_tracer/ray_tracer_cpu", "picture.ppm")
        self.assertTrue((WORK / "picture.ppm").read_bytes().startswith(b"P6\n"))


class Make(TestCase):
    def test_only_nvcc_is_replaced(self):
        source = Project("small").source
        make = ["make", f"NVCC={CUCTOR} {NVCC}"]
        run(*make, cwd=source)
        self.assertEqual(run(source / "app"), "42 1 7\n")
        run(*make, "--question", cwd=source)

        prerequisites = (source / "main.d").read_text()
        self.assertIn("include/gain.cuh", prerequisites)
        self.assertNotIn(".cuctor", prerequisites)
        self.assertEqual(list(source.glob("*.cuctor")), [])

        edit(source / "include/gain.cuh", "gain(21)", "gain(22)")
        self.assertNotIn("plain.cu", run(*make, cwd=source))
        self.assertEqual(run(source / "app"), "44 1 7\n")


class Meson(TestCase):
    def test_the_recipe_in_the_manual(self):
        if not shutil.which("meson"):
            skip("no Meson")
        source = Project("small").source
        recipe = re.search(r"```ini\n(.*?)```", (CHECKOUT / "docs/builds.md").read_text(), re.S)
        (source / "cuctor.ini").write_text(recipe[1])
        env = {
            "PATH": os.pathsep.join([f"{PREFIX}/bin", str(Path(NVCC).parent), os.environ["PATH"]])
        }
        run("meson", "setup", "--native-file=cuctor.ini", "build", cwd=source, env=env)
        for gain in (21, 22):
            edit(source / "include/gain.cuh", "gain(21)", f"gain({gain})")
            run("ninja", "-Cbuild", cwd=source, env=env)
            self.assertEqual(run(source / "build/app"), f"{2 * gain} 1 7\n")
        self.assertIn("no work to do", run("ninja", "-Cbuild", cwd=source, env=env))


class PkgConfig(TestCase):
    def flags(self, option, times=1):
        env = {"PKG_CONFIG_PATH": PREFIX / "lib/pkgconfig"}
        return shlex.split(run("pkg-config", option, *["cuctor"] * times, env=env))

    def test_both_compilers_take_the_flags(self):
        source = Project("small").source
        run(CUCTOR, source / "main.cu", "-o", "main.cu", "--", f"-I{source}/include")
        run(NVCC, "-c", *self.flags("--cflags"), f"-I{source}/include", "main.cu")
        (WORK / "plain.cpp").write_text("int plain() { return 7; }\n")

        cudart = [os.environ["TEST_CUDART"], "-ldl", "-lrt", "-lpthread"]
        # pkgconf removes some of the flags of a package that is required several times.
        for linker, libraries, times in ((NVCC, [], 1), (os.environ["CXX"], cudart, 3)):
            with self.subTest(linker):
                flags = self.flags("--libs", times)
                run(linker, "main.o", "plain.cpp", *flags, *libraries, "-o", "app")
                self.assertEqual(run("./app"), "42 1 7\n")
                self.assertRegex(run("nm", "app"), "(?i) t __wrap_.*cudaLaunchKernel")
                self.assertIn("cuctor_all_seen", run("nm", "app"))


class Packages(TestCase):
    def pack(self, generator, pattern):
        cpack = Path(CMAKE).with_name("cpack")
        run(cpack, "-G", generator, "-C", CONFIG, "-B", WORK, cwd=BUILD_TREE)
        (package,) = WORK.glob(pattern)
        return package

    def check(self, prefix):
        self.assertIn(
            "weights", run(prefix / "bin/cuctor", "--list", CHECKOUT / "examples/array/main.cu")
        )
        self.assertEqual(
            {path.relative_to(prefix) for path in prefix.rglob("*")},
            {path.relative_to(PREFIX) for path in PREFIX.rglob("*")},
        )

    def test_archive(self):
        shutil.unpack_archive(self.pack("TGZ", "*.tar.gz"), WORK / "archive")
        (prefix,) = (WORK / "archive").iterdir()
        self.check(prefix)

    def test_deb(self):
        llvm = os.path.realpath(os.environ["TEST_LLVM_CONFIG"])
        if not shutil.which("dpkg-shlibdeps") or not llvm.startswith("/usr/lib/llvm-"):
            self.skipTest("Clang does not come from Debian's packages")
        package = self.pack("DEB", "*.deb")
        needed = run("dpkg-deb", "--field", package, "Depends")
        for name in ("libclang-common-22-dev", "libstdc++6"):
            self.assertIn(name, needed)
        loaded = run("ldd", CUCTOR)
        for library, name in (("libclang-cpp", "libclang-cpp22"), ("libLLVM", "libllvm22")):
            self.assertEqual(name in needed, library in loaded, needed)
        run("dpkg-deb", "--extract", package, "deb")
        self.check(WORK / "deb/usr")
