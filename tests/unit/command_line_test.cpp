// cuctor's command line, and nvcc's.
#include <gtest/gtest.h>

#include "driver/options.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "toolchain/nvcc/command.h"

namespace cuctor {
namespace {

Options options_of(llvm::StringRef line) {
  return llvm::cantFail(parse_options(split_words(line)));
}

NvccCommand nvcc(llvm::StringRef line, const std::string& directory = "") {
  return {split_words(line), directory};
}

TEST(Words, FollowAShellsQuotingAndExpandNothing) {
  EXPECT_EQ(split_words(R"( a  'b c' "d \" e" f\ g -D'X="1"' $HOME *)"),
            (Arguments{"a", "b c", "d \" e", "f g", "-DX=\"1\"", "$HOME", "*"}));
}

TEST(Options, StandAlone) {
  const Options options = options_of("a.cu --out-dir=d --list=json b.cu -j3 -- -I. --shared");
  EXPECT_EQ(options.files, (Arguments{"a.cu", "b.cu"}));
  EXPECT_EQ(options.output_directory, "d");
  EXPECT_EQ(options.list, ListFormat::json);
  EXPECT_EQ(options.jobs, 3U);
  EXPECT_EQ(options.compiler_flags, (Arguments{"-I.", "--shared"}));
  EXPECT_FALSE(options.shared);
}

TEST(Options, EndWhereTheWrappedCommandStarts) {
  const Options options = options_of("--bake /bin/ccache nvcc --shared --help");
  EXPECT_TRUE(options.bake && !options.shared && !options.help);
  EXPECT_EQ(options.command, (Arguments{"/bin/ccache", "nvcc", "--shared", "--help"}));
  EXPECT_EQ(options_of("--wrap compiler -c").command, (Arguments{"compiler", "-c"}));
}

TEST(Options, WrongUsageNamesTheCause) {
  const std::pair<const char*, const char*> mistakes[] = {
      {"", "no input files"},
      {"a.cu --chek", "did you mean '--check'"},
      {"a.cu -Iinclude", "go after '--'"},
      {"a.cu -o", "'-o' needs a value"},
      {"a.cu -o b -o c", "twice"},
      {"a.cu -o b --out-dir c", "exclude each other"},
      {"a.cu b.cu -o c", "'--out-dir'"},
      {"a.cu --check", "'--check' needs"},
      {"a.cu --depfile d", "'--depfile' needs"},
      {"a.cu --list=xml", "'xml'"},
      {"a.cu -j many", "number"},
      {"a.cu --bake-timeout soon", "'--bake-timeout'"},
      {"--check nvcc a.cu", "nvcc command"},
      {"--wrap", "needs a command"}};
  for (const auto& [line, cause] : mistakes) {
    auto options = parse_options(split_words(line));
    ASSERT_FALSE(static_cast<bool>(options)) << line;
    const Failure failure = to_failure(options.takeError());
    EXPECT_EQ(failure.exit_status(), 2) << line;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, cause, failure.diagnostics.at(0).text);
  }
}

TEST(NvccCommand, KnowsItsProduct) {
  const std::pair<const char*, Product> products[] = {
      {"a.cu", Product::binary},
      {"-shared a.cu -MD", Product::binary},
      {"-c a.cu", Product::unlinked},
      {"--device-c a.cu", Product::unlinked},
      {"-dlink a.o", Product::unlinked},
      {"-lib a.cu", Product::unlinked},
      {"--cubin a.cu", Product::device_code},
      {"-optix-ir a.cu", Product::device_code},
      {"-E a.cu", Product::nothing_compiled},
      {"-MM a.cu", Product::nothing_compiled},
      {"-c a.cu --dryrun", Product::nothing_compiled},
      {"-Xcompiler -E -Xptxas -c a.cu", Product::binary}};
  for (const auto& [line, product] : products)
    EXPECT_EQ(nvcc(line).request().product, product) << line;
}

TEST(NvccCommand, TellsSourcesFromValues) {
  EXPECT_EQ(nvcc("-o o.cu -include i.cu a.cu -MT t.cu b.cpp -I d.cu c.cu").request().sources,
            (Arguments{"a.cu", "c.cu"}));
  EXPECT_EQ(nvcc("a.cpp -x cu b.o c.a").request().sources, Arguments{"a.cpp"});
  EXPECT_EQ(nvcc("--x=c++ a.cu").request().sources, Arguments{});
}

TEST(NvccCommand, ReadsValuesInEverySpelling) {
  const NvccCommand command = nvcc("-o a --output-file=b -Werror x,y --Werror=z");
  EXPECT_EQ(command.last_value("-o"), "b");
  EXPECT_EQ(command.values("-Werror"), (Arguments{"x", "y", "z"}));
}

TEST(NvccCommand, SeparatesFlagsFromInputsAndOutputs) {
  const NvccCommand command = nvcc("-c a.cu -DX -MD -MF a.d -include f.h -o a.o");
  EXPECT_EQ(command.compile_flags(), split_words("-DX -include f.h"));
  EXPECT_EQ(command.arguments({{{"a.cu", "new.cu"}, {"f.h", "new.h"}}}),
            split_words("-c new.cu -DX -MD -MF a.d -include new.h -o a.o"));
}

TEST(NvccCommand, ReadsNestedOptionsFilesFromItsDirectory) {
  const ScratchDirectory scratch = llvm::cantFail(ScratchDirectory::create());
  llvm::cantFail(write_files({File{join_path(scratch.path(), "outer"), "-DA\n-optf inner"},
                              File{join_path(scratch.path(), "inner"), "\"a b.cu\"\r\n"},
                              File{join_path(scratch.path(), "endless"), "-optf endless"}}));
  const NvccCommand command = nvcc("--options-file outer", scratch.path());
  EXPECT_EQ(command.request().sources, Arguments{"a b.cu"});
  EXPECT_EQ(command.request().options_files.size(), 2U);
  EXPECT_FALSE(nvcc("-optf endless", scratch.path()).request().has_inputs);
}

}  // namespace
}  // namespace cuctor
