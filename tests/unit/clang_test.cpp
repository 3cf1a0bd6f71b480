// Clang's command line and messages.
#include "toolchain/clang/clang.h"

#include <gtest/gtest.h>

#include "toolchain/lookup/lookup.h"
#include "toolchain/messages.h"

namespace cuctor {
namespace {

ClangCuda clang_with(llvm::StringRef line, const std::string& directory = "") {
  return {"clang++", split_words(line), directory};
}

TEST(Clang, IsKnownByItsNames) {
  for (const char* name : {"clang", "/bin/clang++-22", "x86_64-linux-gnu-clang++", "clang-19.1"})
    EXPECT_TRUE(is_compiler(name)) << name;
  for (const char* name : {"clang.cu", "clang-format", "clangd", "clang++/a.cu"})
    EXPECT_FALSE(is_compiler(name)) << name;
  EXPECT_EQ(without_launchers({"ccache", "clang++", "a.cu"}).size(), 2U);
  EXPECT_TRUE(without_launchers({"my-nvcc", "-ccbin", "clang++", "-ccbin=/bin/clang++"}).empty());
}

TEST(Clang, FindsTheSourcesThatAreCuda) {
  EXPECT_EQ(clang_with("a.cu b.cpp -include c.cu -xcuda d.cpp -x c++ e.cu -x none f.cu -- -g.cu")
                .request()
                .sources,
            (Arguments{"a.cu", "d.cpp", "f.cu", "./-g.cu"}));
}

TEST(Clang, KnowsWhatACommandMakes) {
  const std::pair<const char*, Product> commands[] = {
      {"a.cu", Product::binary},
      {"-c a.cu", Product::unlinked},
      {"-fsyntax-only a.cu", Product::unlinked},
      {"-S --cuda-device-only a.cu", Product::device_code},
      {"-c --offload-device-only --cuda-compile-host-device a.cu", Product::unlinked},
      {"-E --cuda-device-only a.cu", Product::nothing_compiled},
      {"-MM a.cu", Product::nothing_compiled},
      {"-### a.cu", Product::nothing_compiled}};
  for (const auto& [line, product] : commands)
    EXPECT_EQ(clang_with(line).request().product, product) << line;
}

TEST(Clang, LinksTheRuntimeOnlyBesideCuda) {
  for (const char* line :
       {"a.cu", "a.o -lcudart", "a.o -l cudart_static", "a.o /x/libcudart.so.13"})
    EXPECT_TRUE(clang_with(line).request().links_cuda) << line;
  for (const char* line : {"a.cpp", "a.o -lcuda", "-c a.cu -lcudart", "--version"})
    EXPECT_FALSE(clang_with(line).request().links_cuda) << line;
}

TEST(Clang, FindsTheDepfile) {
  EXPECT_EQ(clang_with("-c src/a.cu").depfile_for("src/a.cu"), "");
  EXPECT_EQ(clang_with("-c src/a.cu -MD").depfile_for("src/a.cu"), "a.d");
  EXPECT_EQ(clang_with("-c src/a.cu -MMD -oout/b.o").depfile_for("src/a.cu"), "out/b.d");
  EXPECT_EQ(clang_with("-c src/a.cu -Wp,-MD,c.d").depfile_for("src/a.cu"), "c.d");
}

TEST(Clang, ReplacesPathsInResponseFiles) {
  const ScratchDirectory scratch = llvm::cantFail(ScratchDirectory::create());
  llvm::cantFail(
      write_files(File{join_path(scratch.path(), "flags"), "--include=h '-DA=b c' a.cu"}));
  EXPECT_EQ(clang_with("@flags -o a.cu", scratch.path()).command({{{"a.cu", "b.cu"}, {"h", "i"}}}),
            (Arguments{"clang++", "-include", "i", "-DA=b c", "b.cu", "-o", "a.cu"}));
}

TEST(Clang, TellsRefusalsFromOtherErrors) {
  const Report report = clang_with("").read_report(
      "\x1b[1ma.cu:2:7: \x1b[0;1;31merror: \x1b[0mdynamic initialization is not supported for ...\n"
      "a.cu:3:9: error: no matching function for call to 'f'\n"
      "a.cu:1:5: note: candidate function not viable: call to __host__ function from __device__\n"
      "a.cu:4:1: error: unknown type name 'T'\n");
  ASSERT_EQ(report.refused.size(), 1U);
  EXPECT_EQ(report.refused[0].line, 2U);
  ASSERT_EQ(report.other_errors.size(), 1U);
  EXPECT_EQ(report.other_errors[0].place.line, 4U);
}

TEST(Messages, QuoteTheUsersOwnLine) {
  const ScratchDirectory scratch = llvm::cantFail(ScratchDirectory::create());
  const std::string path = join_path(scratch.path(), "a.cu");
  llvm::cantFail(write_files(File{path, "\r\n\tx = x + y;\r\n"}));
  const std::string nvcc = path + "(2): error: text\n";
  const std::string generated = "x.object() = x.object() + y;\n";
  EXPECT_EQ(with_users_lines(nvcc + "  " + generated + "               ^\n\nend\n"),
            nvcc + "  \tx = x + y;\n  \t    ^\n\nend\n");
  EXPECT_EQ(with_users_lines(nvcc + "  " + generated + "    ^\n"), nvcc + "  \tx = x + y;\n");

  const std::string clang = path + ":2:27: error: text\n";
  EXPECT_EQ(
      with_users_lines(clang + "    2 | " + generated + "      |              ~~~~~~~~~~   ^\n"),
      path + ":2:10: error: text\n    2 | \tx = x + y;\n      | \t        ^\n");
  const std::string untouched = clang + "    2 |         x = x + y;\n      |         ^~~\n";
  EXPECT_EQ(with_users_lines(untouched), untouched);
}

}  // namespace
}  // namespace cuctor
