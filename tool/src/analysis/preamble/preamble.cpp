#include "analysis/preamble/preamble.h"

#include <clang/Basic/SourceManagerInternals.h>
#include <clang/Basic/Version.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Support/Path.h>

#include "analysis/objects/lazy_instantiation.h"
#include "cache/observed_files.h"
#include "support/files.h"

namespace cuctor {
namespace {

constexpr const char* lines_path = "/cuctor/preamble.h";
constexpr const char* precompiled_path = "/cuctor/preamble.pch";

/// The parts of an entry. One with the first alone says that the lines make no preamble.
enum Part { observations_part, index_part, precompiled_part };

struct Lines {
  /// Without the comments and blank lines between them.
  std::string text;
  /// Where the last one ends in the file.
  unsigned end = 0;
};

/// A null must follow `file`.
Lines leading_lines(llvm::StringRef file, const clang::LangOptions& language) {
  clang::Lexer lexer({}, language, file.begin(), file.begin(), file.end());
  const auto next = [&] {
    clang::Token token;
    lexer.LexFromRawLexer(token);
    return token;
  };
  Lines lines;
  std::string text;
  while (next().is(clang::tok::hash)) {
    const char* begin = lexer.getBufferLocation();
    lexer.setParsingPreprocessorDirective(true);
    const clang::Token keyword = next();
    if (keyword.isNot(clang::tok::raw_identifier)) break;
    const llvm::StringRef word = keyword.getRawIdentifier();
    clang::Token token = next();
    const bool is_include = word == "include" && token.is(clang::tok::less);
    if (!is_include && word != "define" && word != "undef") break;
    while (token.isNot(clang::tok::eod)) token = next();
    text.append("#").append(begin, lexer.getBufferLocation());
    if (is_include) lines = {text, static_cast<unsigned>(lexer.getBufferLocation() - file.begin())};
  }
  return lines;
}

RecordWriter key_for(const Lines& lines, const Reader& reader, const AnalysisSetup& setup) {
  RecordWriter key;
  key.add(clang::getClangFullVersion());
  key.add(lines.text);
  key.add_all(reader.command());
  // These include the directories that Clang takes from the environment.
  for (const auto& entry : reader.invocation()->getHeaderSearchOpts().UserEntries) {
    key.add(entry.Path);
    key.add(llvm::sys::path::is_relative(entry.Path) ? resolve(entry.Path) : "");
  }
  key.add_all(llvm::to_vector(llvm::make_second_range(setup.passes.compiler_macros)));
  key.add(setup.passes.relaxed_constexpr);
  key.add(setup.may_bake);
  return key;
}

/// Clang saves no stack of pushed macros, and alters the paths that `#line` gives.
bool survives_precompiling(const Unit& unit) {
  const Sources& sources = unit.map.sources();
  std::ptrdiff_t pushed = 0;
  for (const Source& source : sources) {
    pushed += static_cast<std::ptrdiff_t>(llvm::StringRef(source.text).count("push_macro") -
                                          llvm::StringRef(source.text).count("pop_macro"));
  }
  clang::SourceManager& manager = unit.ast.getSourceManager();
  clang::LineTableInfo& table = manager.getLineTable();
  for (const auto& [file, entries] : table) {
    const clang::OptionalFileEntryRef entry = manager.getFileEntryRefForID(file);
    for (const clang::LineEntry& line : entries) {
      if (entry && line.FilenameID >= 0 && table.getFilename(line.FilenameID) != entry->getName()) {
        return false;
      }
    }
  }
  return pushed == 0;
}

class Generator : public clang::PCHGenerator {
 public:
  using PCHGenerator::getWriter;
  using PCHGenerator::PCHGenerator;
};

class Builder : public Reader::Client {
 public:
  /// Reads the lines, and stores what comes of it.
  void build(Reader& reader, const ObservedFiles& files, const RecordWriter& key,
             const Cache& cache) {
    // The parse of the file itself runs into the same error.
    llvm::consumeError(reader.read(*this));
    if (buffer_->IsComplete) {
      cache.store(
          key,
          {files.observations(), preamble_index_, {buffer_->Data.data(), buffer_->Data.size()}});
    } else {
      // An error is soon put right. A header with objects keeps them through many edits, and
      // trying it again after each would double their cost.
      cache.store(key, llvm::StringRef(has_objects_ ? "" : files.observations()));
    }
  }

 private:
  clang::TranslationUnitKind kind() const override { return clang::TU_Prefix; }

  std::unique_ptr<clang::ASTConsumer> make_consumer(clang::CompilerInstance& compiler) override {
    auto generator = std::make_unique<Generator>(
        compiler.getPreprocessor(), compiler.getModuleCache(), precompiled_path, "", buffer_,
        compiler.getCodeGenOpts(), llvm::ArrayRef<std::shared_ptr<clang::ModuleFileExtension>>(),
        /*AllowASTWithErrors=*/true);
    generator_ = generator.get();
    return generator;
  }

  void begin(clang::CompilerInstance& /*compiler*/, SourceMap& /*map*/,
             ClangErrors& /*errors*/) override {}

  void end(Unit& unit, llvm::function_ref<void()> finish) override {
    finish();
    const ObjectIndex index = index_objects(unit);
    has_objects_ = llvm::any_of(index.variables, [&](const ObjectIndex::Variable& variable) {
      return !unit.map.in_toolchain(*variable.decl);
    });
    if (has_objects_ || !can_index_preamble(index, unit) || !survives_precompiling(unit)) return;
    // Room that is not used costs nothing, while each doubling would leave a copy behind.
    buffer_->Data.reserve(unit.ast.getASTAllocatedMemory());
    generator_->HandleTranslationUnit(unit.ast);
    preamble_index_ = write_preamble_index(index, unit, generator_->getWriter());
  }

  std::shared_ptr<clang::PCHBuffer> buffer_ = std::make_shared<clang::PCHBuffer>();
  Generator* generator_ = nullptr;
  std::string preamble_index_;
  bool has_objects_ = false;
};

}  // namespace

std::optional<Preamble> Preamble::obtain(const std::string& path, const Reading& reading,
                                         const Cache& cache) {
  if (!cache.is_on()) return std::nullopt;
  std::optional<std::string> text = llvm::expectedToOptional(read_file(path));
  const auto files = llvm::makeIntrusiveRefCnt<ObservedFiles>();
  Reader reader(lines_path, reading, files);
  if (!text || reader.invocation() == nullptr) return std::nullopt;
  const Lines lines = leading_lines(*text, reader.invocation()->getLangOpts());
  const RecordWriter key = key_for(lines, reader, reading.setup);

  const auto load = [&] {
    std::optional<Cache::Entry> entry = cache.load(key);
    if (entry && !ObservedFiles::still_hold(entry->parts[observations_part])) entry.reset();
    return entry;
  };
  std::optional<Cache::Entry> entry = load();
  if (!entry) {
    reader.add_file(lines_path, lines.text);
    // As a remapped file, its text goes into the precompiled one.
    reader.invocation()->getPreprocessorOpts().addRemappedFile(
        lines_path, llvm::MemoryBuffer::getMemBuffer(lines.text).release());
    Builder().build(reader, *files, key, cache);
    entry = load();
  }
  if (!entry || entry->parts.size() <= precompiled_part) return std::nullopt;
  return Preamble(path, std::move(*text), lines.end, std::move(*entry));
}

void Preamble::configure(Reader& reader) const {
  if (reader.invocation() == nullptr) return;
  reader.add_file(precompiled_path, entry_.parts[precompiled_part]);
  clang::PreprocessorOptions& options = reader.invocation()->getPreprocessorOpts();
  options.ImplicitPCHInclude = precompiled_path;
  options.PrecompiledPreambleBytes = {size_, /*EndsAtStartOfLine=*/true};
  options.addRemappedFile(path_, llvm::MemoryBuffer::getMemBuffer(text_).release());
  // The key and the observations cover more than Clang's own checks do.
  options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
  options.AllowPCHWithCompilerErrors = true;
  // These have had their effect, which a header may since have undone.
  options.Macros.clear();
  options.Includes.clear();
  options.MacroIncludes.clear();
}

PreambleIndex Preamble::restore(clang::CompilerInstance& compiler, SourceMap& map,
                                ClangErrors& errors) const {
  return read_preamble_index(entry_.parts[index_part], *compiler.getASTReader(), map, errors);
}

}  // namespace cuctor
