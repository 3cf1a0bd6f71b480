#include "analysis/source/source_map.h"

#include <clang/Lex/Lexer.h>

#include "support/files.h"

namespace cuctor {
namespace {

/// Records every quoted header name in a file. A copy of the file must redirect even those that
/// Clang skipped, since the host compiler may not.
void note_quoted_names(Source& source, const clang::LangOptions& language) {
  const char* text = source.text.c_str();
  clang::Lexer lexer({}, language, text, text, text + source.text.size());
  enum class State { elsewhere, after_hash, before_name } state = State::elsewhere;
  for (clang::Token token; !lexer.LexFromRawLexer(token) || token.isNot(clang::tok::eof);) {
    const llvm::StringRef word =
        token.is(clang::tok::raw_identifier) ? token.getRawIdentifier() : "";
    if (token.is(clang::tok::hash) && token.isAtStartOfLine()) {
      state = State::after_hash;
    } else if ((state == State::after_hash && word == "include") || word == "__has_include") {
      state = State::before_name;
    } else if (state != State::before_name || token.isNot(clang::tok::l_paren)) {
      if (state == State::before_name && token.is(clang::tok::string_literal)) {
        const unsigned begin = token.getLiteralData() - text;
        source.includes[begin] = {begin + token.getLength(),
                                  source.text.substr(begin + 1, token.getLength() - 2), true};
      }
      state = State::elsewhere;
    }
  }
}

}  // namespace

class SourceMap::Callbacks : public clang::PPCallbacks {
 public:
  explicit Callbacks(SourceMap& map) : map_(map) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/,
                        clang::SourceLocation /*location*/) override {
    if (reason == LexedFileChangeReason::EnterFile) map_.enter(file, clang::SrcMgr::isSystem(kind));
    map_.reading_toolchain_ =
        map_.origin_of(map_.manager_.getLocForStartOfFile(file)) == Source::Origin::toolchain;
  }

  void InclusionDirective(clang::SourceLocation /*hash*/, const clang::Token& keyword,
                          llvm::StringRef name, bool is_angled, clang::CharSourceRange name_range,
                          clang::OptionalFileEntryRef /*file*/, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const clang::Module* /*module*/,
                          bool /*is_import*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
    map_.note_directive(keyword, name, is_angled, name_range);
  }

  void FileSkipped(const clang::FileEntryRef& file, const clang::Token& /*name*/,
                   clang::SrcMgr::CharacteristicKind /*kind*/) override {
    const std::string real_path = map_.real_path_of(file);
    if (map_.entries_.count(real_path) != 0) {
      map_.resolve_directive(map_.sources().intern(real_path, 0));
    }
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    if (definition.getMacroInfo()->isBuiltinMacro() &&
        name.getIdentifierInfo()->isStr("__COUNTER__")) {
      map_.counters_.push_back(map_.manager_.getExpansionLoc(name.getLocation()));
    }
  }

 private:
  SourceMap& map_;
};

SourceMap::SourceMap(clang::Preprocessor& preprocessor,
                     std::vector<std::string> toolchain_directories)
    : preprocessor_(preprocessor),
      manager_(preprocessor.getSourceManager()),
      toolchain_directories_(std::move(toolchain_directories)) {
  preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this));
}

std::string SourceMap::real_path_of(clang::FileEntryRef file) const {
  return preprocessor_.getFileManager().getCanonicalName(file).str();
}

void SourceMap::enter(clang::FileID file, bool is_system) {
  const clang::OptionalFileEntryRef entry = manager_.getFileEntryRefForID(file);
  if (!entry) return;
  const std::string real_path = real_path_of(*entry);
  const SourceId id = sources().intern(real_path, entries_[real_path]++);
  ids_[file] = id;
  starts_.emplace_back(manager_.getLocForStartOfFile(file), id);
  Source& source = sources()[id];
  llvm::StringRef path = entry->getName();
  if (id != main_source) path.consume_front("./");
  source.path = path;
  const auto holds_file = [&](const std::string& directory) {
    return is_within(real_path, directory);
  };
  if (id == main_source) {
    source.origin = Source::Origin::user;
  } else if (llvm::any_of(toolchain_directories_, holds_file)) {
    source.origin = Source::Origin::toolchain;
  } else if (is_system) {
    source.origin = Source::Origin::system;
  } else if (directive_ && directive_->name_begin &&
             (directive_->is_angled ||
              sources()[directive_->name_begin->source].origin != Source::Origin::user)) {
    source.origin = Source::Origin::library;
  }
  if (source.origin != Source::Origin::toolchain) source.text = manager_.getBufferData(file);
  if (!is_system) note_quoted_names(source, preprocessor_.getLangOpts());
  resolve_directive(id);
}

void SourceMap::adopt(clang::SourceLocation start, Source source) {
  const SourceId id = sources().intern(source.real_path, entries_[source.real_path]++);
  adopted_[start] = id;
  sources()[id] = std::move(source);
}

void SourceMap::move_sources_to(Sources& common) {
  const std::vector<SourceId> new_ids = common.absorb(std::move(own_sources_));
  sources_ = &common;
  for (auto& [file, id] : ids_) id = new_ids[id];
  for (auto& [start, id] : starts_) id = new_ids[id];
  for (auto& [start, id] : adopted_) id = new_ids[id];
}

void SourceMap::note_directive(const clang::Token& keyword, llvm::StringRef name, bool is_angled,
                               clang::CharSourceRange name_range) {
  // A name that comes out of a macro is replaced together with the macro.
  const clang::SourceLocation begin = manager_.getExpansionLoc(name_range.getBegin());
  clang::SourceLocation end = name_range.getEnd();
  if (name_range.getBegin().isMacroID()) {
    end = clang::Lexer::getLocForEndOfToken(
        manager_.getExpansionRange(name_range.getBegin()).getEnd(), 0, manager_,
        preprocessor_.getLangOpts());
  }
  directive_ = {position_of(begin), name.str(), is_angled};
  const std::optional<Position>& position = directive_->name_begin;
  if (!position) return;
  Include& include = sources()[position->source].includes[position->offset];
  include.end = manager_.getFileOffset(end);
  include.name = name;
  include.is_quoted = !is_angled;
  if (keyword.getIdentifierInfo()->isStr("include_next")) {
    include.next_keyword = manager_.getFileOffset(keyword.getLocation());
  }
}

void SourceMap::resolve_directive(SourceId target) {
  if (!directive_) return;
  if (const std::optional<Position>& name = directive_->name_begin) {
    sources()[name->source].includes[name->offset].target = target;
  } else {
    sources()[target].forced_as = directive_->name;
  }
  directive_.reset();
}

std::optional<SourceId> SourceMap::source_of(clang::SourceLocation location) const {
  if (location.isInvalid()) return std::nullopt;
  const clang::FileID file = manager_.getFileID(manager_.getExpansionLoc(location));
  if (const auto found = ids_.find(file); found != ids_.end()) return found->second;
  const auto found = adopted_.find(manager_.getLocForStartOfFile(file));
  if (found == adopted_.end()) return std::nullopt;
  return found->second;
}

Source::Origin SourceMap::origin_of(clang::SourceLocation location) const {
  const std::optional<SourceId> source = source_of(location);
  return source ? sources()[*source].origin : Source::Origin::toolchain;
}

bool SourceMap::is_editable(clang::SourceLocation location) const {
  if (origin_of(location) != Source::Origin::user) return false;
  while (const std::optional<SourceId> source = source_of(location)) {
    if (!sources()[*source].forced_as.empty()) return false;
    location = manager_.getIncludeLoc(manager_.getFileID(manager_.getExpansionLoc(location)));
  }
  return true;
}

Place SourceMap::place_of(clang::SourceLocation location) const {
  const std::optional<SourceId> source = source_of(location);
  if (!source) return {};
  location = manager_.getFileLoc(location);
  const clang::PresumedLoc presumed = manager_.getPresumedLoc(location);
  llvm::StringRef file = presumed.getFilename();
  // Clang makes the paths in a precompiled file absolute.
  if (manager_.isLoadedSourceLocation(location)) file = sources()[*source].path;
  if (*source != main_source) file.consume_front("./");
  return {file.str(), presumed.getLine(), presumed.getColumn()};
}

std::optional<Position> SourceMap::position_of(clang::SourceLocation location) const {
  const std::optional<SourceId> source = source_of(location);
  if (!source) return std::nullopt;
  return Position{*source, manager_.getFileOffset(location), 0,
                  manager_.getPresumedLoc(location).getLine()};
}

unsigned SourceMap::counters_between(clang::SourceLocation invocation,
                                     clang::SourceLocation end) const {
  // Locations in one file compare as their offsets do, and no other file's lie between them.
  return llvm::count_if(counters_, [&](clang::SourceLocation counter) {
    return invocation <= counter && counter < end;
  });
}

}  // namespace cuctor
