#include "analysis/preamble/preamble.h"

#include <clang/Basic/SourceManagerInternals.h>
#include <clang/Basic/Version.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/Support/Path.h>

#include "analysis/objects/lazy_instantiation.h"
#include "analysis/preamble/pruning.h"
#include "cache/observed_files.h"
#include "support/files.h"

namespace cuctor {
namespace {

constexpr const char* precompiled_path = "/cuctor/preamble.pch";

/// The parts of an entry. One with the first alone says that the lines make no preamble.
enum Part { observations_part, wanted_part, lacking_part, index_part, precompiled_part };

/// A file that does not exist. Quoted headers are looked for beside it.
std::string path_for(const LeadingLines& lines, const std::string& source) {
  const bool has_quotes = llvm::StringRef(lines.text).contains('"');
  return join_path(has_quotes ? llvm::sys::path::parent_path(source) : "/cuctor", "<preamble>");
}

std::string encode(const Names& names) {
  RecordWriter record;
  record.add_all(spell_names(names));
  return record.bytes();
}

RecordWriter key_for(const LeadingLines& lines, const Reader& reader, const AnalysisSetup& setup) {
  RecordWriter key;
  key.add(clang::getClangFullVersion());
  key.add(lines.text);
  key.add_all(reader.command());
  key.add(resolve(llvm::sys::path::parent_path(reader.command().back())));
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

/// The names that `text` is likely to have, once it is preprocessed. A null must follow it.
Names guess_names(llvm::StringRef text, clang::Preprocessor& preprocessor) {
  clang::Lexer lexer({}, preprocessor.getLangOpts(), text.begin(), text.begin(), text.end());
  std::vector<clang::Token> tokens;
  for (clang::Token token; !lexer.LexFromRawLexer(token) || token.isNot(clang::tok::eof);) {
    if (token.is(clang::tok::raw_identifier)) {
      clang::IdentifierInfo* name = preprocessor.getIdentifierInfo(token.getRawIdentifier());
      token.setKind(name->getTokenID());
      token.setIdentifierInfo(name);
    }
    tokens.push_back(token);
  }
  llvm::DenseSet<const clang::MacroInfo*> expanded = {nullptr};
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].isNot(clang::tok::identifier)) continue;
    const clang::MacroInfo* macro = preprocessor.getMacroInfo(tokens[i].getIdentifierInfo());
    if (expanded.insert(macro).second) llvm::append_range(tokens, macro->tokens());
  }
  return names_in(tokens, preprocessor.getIdentifierTable());
}

class Builder : public Reader::Client {
 public:
  /// The preamble is to serve `names`, and if possible `rest`, the text below the lines.
  Builder(std::vector<std::string> names, llvm::StringRef rest)
      : names_(std::move(names)), rest_(rest) {}

  /// Reads the lines, and stores what comes of it.
  Cache::Entry build(const std::string& lines_path, const LeadingLines& lines,
                     const Reading& reading, const RecordWriter& key, const Cache& cache) && {
    const auto files = llvm::makeIntrusiveRefCnt<ObservedFiles>();
    do {
      Reader reader(lines_path, reading, files);
      // As a remapped file, its text goes into the precompiled one.
      reader.invocation()->getPreprocessorOpts().addRemappedFile(
          lines_path, llvm::MemoryBuffer::getMemBuffer(lines.text).release());
      // The parse of the file itself runs into the same error.
      llvm::consumeError(reader.read(*this));
    } while (std::exchange(needs_more_, false));
    const std::string observations = files->observations();
    if (!buffer_->IsComplete) return cache.store(key, llvm::StringRef(observations));
    return cache.store(key, {observations,
                             wanted_,
                             lacking_,
                             preamble_index_,
                             {buffer_->Data.data(), buffer_->Data.size()}});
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

  bool review(std::vector<clang::Token>& tokens, const Unit& unit) override {
    Names wanted = guess_names(rest_, unit.sema.getPreprocessor());
    for (const std::string& name : names_) wanted.insert(&unit.ast.Idents.get(name));
    Pruned pruned = prune(tokens, wanted, unit.map, unit.ast.Idents);
    wanted_ = encode(wanted);
    lacking_ = encode(pruned.lacking);
    left_out_ = std::move(pruned.in_libraries);
    return true;
  }

  void end(Unit& unit, llvm::function_ref<void()> finish) override {
    finish();
    const ObjectIndex index = index_objects(unit);
    // The uses of an object may need edits, even in a template that is never instantiated.
    needs_more_ = llvm::any_of(index.variables, [&](const ObjectIndex::Variable& variable) {
      const Source::Origin origin = unit.map.origin_of(variable.decl->getLocation());
      return origin != Source::Origin::user && origin != Source::Origin::toolchain &&
             variable.decl->isFileVarDecl() && left_out_.contains(variable.decl->getIdentifier());
    });
    if (needs_more_) return llvm::append_range(names_, spell_names(left_out_));
    // The lines may end in the middle of a declaration.
    const auto is_syntax = [](const ClangErrors::Error& error) {
      return error.kind != ClangErrors::Error::Kind::semantic;
    };
    if (llvm::any_of(unit.errors.all(), is_syntax) || !survives_precompiling(unit)) return;
    // Room that is not used costs nothing, while each doubling would leave a copy behind.
    buffer_->Data.reserve(unit.ast.getASTAllocatedMemory());
    generator_->HandleTranslationUnit(unit.ast);
    preamble_index_ = write_preamble_index(index, unit, generator_->getWriter());
  }

  std::vector<std::string> names_;
  llvm::StringRef rest_;
  Names left_out_;
  bool needs_more_ = false;
  std::shared_ptr<clang::PCHBuffer> buffer_ = std::make_shared<clang::PCHBuffer>();
  Generator* generator_ = nullptr;
  std::string wanted_, lacking_, preamble_index_;
};

}  // namespace

std::optional<Preamble> Preamble::obtain(const std::string& path, const Reading& reading,
                                         const Cache& cache, llvm::ArrayRef<std::string> names) {
  if (!cache.is_on()) return std::nullopt;
  std::optional<std::string> text = llvm::expectedToOptional(read_file(path));
  if (!text) return std::nullopt;
  LeadingLines lines = find_leading_lines(*text);
  const std::string lines_path = path_for(lines, path);
  const Reader reader(lines_path, reading, llvm::vfs::getRealFileSystem());
  if (reader.invocation() == nullptr) return std::nullopt;
  const RecordWriter key = key_for(lines, reader, reading.setup);

  Preamble preamble(path, std::move(*text), lines, cache.load(key).value_or(Cache::Entry()));
  const std::vector<llvm::StringRef>& parts = preamble.entry_.parts;
  const auto is_complete = [&] { return parts.size() > precompiled_part; };
  if (parts.empty() || !ObservedFiles::still_hold(parts[observations_part]) ||
      (is_complete() && !preamble.serves(names))) {
    std::vector<std::string> wanted = names;
    // Other files that share it must not lose theirs.
    if (is_complete()) {
      for (const llvm::StringRef name : RecordReader(parts[wanted_part]).texts())
        wanted.push_back(name.str());
    }
    const llvm::StringRef rest = llvm::StringRef(preamble.text_).drop_front(lines.end);
    preamble.entry_ =
        Builder(std::move(wanted), rest).build(lines_path, lines, reading, key, cache);
  }
  if (!is_complete()) return std::nullopt;
  return preamble;
}

bool Preamble::serves(llvm::ArrayRef<std::string> names) const {
  const std::vector<llvm::StringRef> lacking = RecordReader(entry_.parts[lacking_part]).texts();
  return llvm::none_of(names,
                       [&](llvm::StringRef name) { return llvm::binary_search(lacking, name); });
}

void Preamble::configure(Reader& reader) const {
  if (reader.invocation() == nullptr) return;
  reader.add_file(precompiled_path, entry_.parts[precompiled_part]);
  clang::PreprocessorOptions& options = reader.invocation()->getPreprocessorOpts();
  options.ImplicitPCHInclude = precompiled_path;
  options.PrecompiledPreambleBytes = {lines_.end, /*EndsAtStartOfLine=*/true};
  options.addRemappedFile(path_, llvm::MemoryBuffer::getMemBuffer(text_).release());
  // The key and the observations cover more than Clang's own checks do.
  options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
  options.AllowPCHWithCompilerErrors = true;
  // These have had their effect, which a header may since have undone.
  options.Macros.clear();
  options.Includes.clear();
  options.MacroIncludes.clear();
}

PreambleIndex Preamble::restore(clang::CompilerInstance& compiler, const Unit& unit,
                                ClangErrors& errors) const {
  PreambleIndex index =
      read_preamble_index(entry_.parts[index_part], *compiler.getASTReader(), unit, errors);
  for (auto [begin, include] : index.includes) {
    const unsigned shift = lines_.offset_in_file(begin) - begin;
    include.end += shift;
    unit.map.sources()[main_source].includes[begin + shift] = std::move(include);
  }
  return index;
}

}  // namespace cuctor
