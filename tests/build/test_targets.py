"""The CMake functions on every kind of target, and their misuse."""

from pathlib import Path

from harness import CMAKE, FUNCTION, GENERATOR, WORK, Project, TestCase, edit, run, unwrapped


class Targets(TestCase):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.project = Project("targets", WORK / "with spaces")
        cls.multi_config = "Multi-Config" in GENERATOR
        cls.project.configure(CMAKE_BUILD_TYPE="Release")
        cls.project.build("--config", "Release", "--parallel", "2")

    def program(self, name, config="Release"):
        return self.project.binary / (config if self.multi_config else "") / name

    def test_each_source_gets_its_own_flags(self):
        wanted = {"uses_static": 17, "uses_shared": 20, "uses_object": 30, "uses_module": 40}
        for name, value in {**wanted, "separable": 50}.items():
            with self.subTest(name):
                self.assertEqual(run(self.program(name)), f"{value}\n")

    def test_launches_go_through_the_runtime(self):
        for name in ("uses_static", "uses_shared", "libshared_part.so", "libmodule_part.so"):
            with self.subTest(name):
                self.assertRegex(run("nm", self.program(name)), "(?i) t __wrap_.*cudaLaunchKernel")

    def test_a_second_build_does_nothing(self):
        self.assertEqual(self.project.rebuild("--config", "Release"), set())

    def test_generated_sources_are_where_the_manual_says(self):
        config = "Release/" if self.multi_config else ""
        place = {
            "cuctor_target": f"CMakeFiles/static_part.dir/{config}two/part.cu.o.cuctor/part.cu",
            "cuctor_generate": f"static_part.cuctor/{config}two/part.cu",
        }[FUNCTION]
        self.assertIn("cuctor/generated.h", (self.project.binary / place).read_text())

    def test_a_launcher_set_after_the_call_is_kept(self):
        rules = [*self.project.binary.rglob("*.ninja"), *self.project.binary.rglob("build.make")]
        self.assertTrue(any("env LC_ALL=C" in path.read_text() for path in rules))

    def test_configurations_do_not_mix(self):
        if not self.multi_config:
            self.skipTest("one configuration")
        self.project.build("--config", "Debug", "--target", "uses_static")
        self.assertEqual(run(self.program("uses_static", "Debug")), "-3\n")
        self.assertEqual(self.project.rebuild("--config", "Release"), set())


class Consumers(TestCase):
    def test_they_get_the_runtime_and_its_flags(self):
        project = Project("consumers")
        project.configure("-Wno-deprecated")
        self.assertRegex(project.build(), "gain +constant +4", "OPTIONS did not reach cuctor")
        for name in ("through_static", "through_shared", "through_pkg_config"):
            with self.subTest(name):
                self.assertEqual(run(project.binary / name), "42\n")
                self.assertRegex(
                    run("nm", project.binary / name), "(?i) t __wrap_.*cudaLaunchKernel"
                )


class Goldens(TestCase):
    def test_ctest_checks_what_the_target_updates(self):
        project = Project("small", WORK / "with spaces")
        (project.source / "CMakeLists.txt").write_text(
            """cmake_minimum_required(VERSION 3.25)
            project(suite CUDA)
            find_package(cuctor REQUIRED)
            enable_testing()
            cuctor_add_goldens(outputs FIXTURES . GOLDENS golden
                               FLAGS -I${CMAKE_SOURCE_DIR}/include)
            """
        )
        project.configure()
        ctest = [Path(CMAKE).with_name("ctest"), "--output-on-failure", "--no-tests=error"]
        project.build("--target", "outputs_update")
        run(*ctest, cwd=project.binary)
        edit(project.source / "include/gain.cuh", "gain(21)", "gain(22)")
        self.assertRegex(run(*ctest, cwd=project.binary, succeeds=False), r"(?m)^\+.*\(22\)")


class Misuse(TestCase):
    def test_each_mistake_is_named(self):
        project = Project("small")
        head = "cmake_minimum_required(VERSION 3.25)\nproject(misuse CXX)\n"
        head += "find_package(cuctor REQUIRED)\nadd_executable(app main.cu)\n"
        for mistake, message in {
            "cuctor_target(ap)": "'ap' is not a target",
            "cuctor_target(app FAST)": "unknown argument 'FAST'",
            "cuctor_target(app)": "CUDA is not enabled for 'app'",
            "add_library(api INTERFACE)\ncuctor_target(api)": "'api' compiles no sources",
            "cuctor_generate(out SOURCES main.cu)": "needs TARGET <target> and SOURCES",
            "cuctor_generate(out TARGET app SOURCES $<1:main.cu>)": "has a generator expression",
            "cuctor_add_goldens(test FIXTURES .)": "needs FIXTURES <folder> and GOLDENS",
            "cuctor_add_goldens(test FIXTURES none GOLDENS out)": "none' is not a folder",
            "cuctor_target(app)\ncuctor_generate(out TARGET app SOURCES main.cu)": "already uses",
        }.items():
            with self.subTest(mistake):
                (project.source / "CMakeLists.txt").write_text(head + mistake)
                self.assertIn(message, unwrapped(project.configure(succeeds=False)))
