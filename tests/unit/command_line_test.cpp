// cuctor's command line, and nvcc's.
#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "driver/options.h"
#include "support/diagnostic.h"
#include "support/files.h"
#include "toolchain/nvcc/nvcc.h"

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
  EXPECT_FALSE(nvcc("-optf endless", scratch.path()).request().links_cuda);
}

TEST(NvccCommand, KnowsEveryOptionInTheHelp) {
  const llvm::Regex heading(R"(^(--[^ ]+) +(.*[^ ])? *\((-[^ ]+)\) *$)");
  const std::string help = llvm::cantFail(capture({NVCC, "--help"})).out;
  unsigned count = 0;
  for (const llvm::StringRef line : llvm::split(help, '\n')) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!heading.match(line, &parts)) continue;
    ++count;
    const NvccOption option = find_nvcc_option(parts[1]);
    EXPECT_EQ(option.short_name, parts[3]) << line.str();
    // The help leaves out the value of this one.
    const bool takes_value = !parts[2].empty() || parts[3] == "-MF";
    EXPECT_EQ((option.traits & NvccOption::valued) != 0, takes_value) << line.str();
  }
  EXPECT_GT(count, 100U);
}

/// The command with which nvcc would preprocess, up to the name of the source.
std::string meaning_of(Arguments words) {
  llvm::append_values(words, "--dryrun", "-c", "a.cu");
  const std::string steps = llvm::cantFail(capture(words)).err;
  EXPECT_PRED_FORMAT2(testing::IsSubstring, " -E ", steps);
  return llvm::StringRef(steps).split(" -E ").second.split("a.cu").first.str();
}

Arguments with_nvcc(Arguments words) {
  words.insert(words.begin(), NVCC);
  return words;
}

TEST(NvccCommand, SplitsOptionsFilesAsNvccDoes) {
  const ScratchDirectory scratch = llvm::cantFail(ScratchDirectory::create());
  const File file{
      join_path(scratch.path(), "options"),
      R"(-DA='1' -DB="x y" -DC=\"s\" -DD=\\\"s\\\" -DE=a\ b -DF=a\\\\b -DG=a\\,b "-DH=a,I"
                     -I"my dir" -isystem "your dir" -Xcompiler "-DJ -DK" -Xcompiler=\"-DL,-DM\")"};
  llvm::cantFail(write_files(file));
  EXPECT_EQ(meaning_of(with_nvcc(NvccCommand({"-optf", file.path}, "").arguments())),
            meaning_of({NVCC, "-optf", file.path}));
}

TEST(NvccCommand, SplitsTheEnvironmentAsNvccDoes) {
  setenv("NVCC_APPEND_FLAGS",
         R"( -DA='1' -DB="x y" -DC=a\\b -I"my dir" -Xcompiler "-DD -DE" -Xcompiler="-DF,-DG" )", 1);
  const std::string expected = meaning_of({NVCC});
  EXPECT_EQ(meaning_of(with_nvcc(take_flags_from("NVCC_APPEND_FLAGS"))), expected);
}

TEST(Nvcc, TellsRefusalsFromOtherErrors) {
  const Report report = Nvcc("nvcc", {}).read_report(R"(
a (1).cu(2): error: dynamic initialization is not supported for a __constant__ variable
  __constant__ T t; // a.cu(9): error: in a comment
a.cu(3): error #20091-D: a __constant__ variable "t" cannot be directly read in a host function
a.cu(4): warning #177-D: variable "v" was declared but never referenced
a.cu:5:7: error: static assertion failed: cuctor: text
)");
  ASSERT_EQ(report.refused.size(), 1U);
  EXPECT_EQ(report.refused[0].file, "a (1).cu");
  EXPECT_EQ(report.refused[0].line, 2U);
  ASSERT_EQ(report.other_errors.size(), 1U);
  EXPECT_EQ(report.other_errors[0].place.column, 7U);
  EXPECT_EQ(report.other_errors[0].text, "static assertion failed: cuctor: text");
}

}  // namespace
}  // namespace cuctor
