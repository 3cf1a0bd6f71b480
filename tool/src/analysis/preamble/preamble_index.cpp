#include "analysis/preamble/preamble_index.h"

#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>

#include "analysis/rules/execution_space.h"
#include "cache/record.h"

namespace cuctor {
namespace {

/// Invalid if there is none.
clang::SourceRange body_around(const ClangErrors::Error& error, const ObjectIndex& index,
                               const Unit& unit) {
  for (const clang::SourceRange body : index.bodies) {
    if (unit.errors.is_within(error, body)) return body;
  }
  return {};
}

void write_note(const Note& note, RecordWriter& record) {
  record.add(note.place.file);
  record.add(note.place.line);
  record.add(note.place.column);
  record.add(note.text);
}

Note read_note(RecordReader& record) {
  Note note;
  note.place.file = record.text();
  note.place.line = record.number();
  note.place.column = record.number();
  note.text = record.text();
  return note;
}

void write_includes(const std::map<unsigned, Include>& includes, RecordWriter& record) {
  record.add(includes.size());
  for (const auto& [begin, include] : includes) {
    record.add(begin);
    record.add(include.end);
    record.add(include.name);
    record.add(include.is_quoted);
    // No directive starts at the first byte, and none leads to the lines.
    record.add(include.next_keyword.value_or(0));
    record.add(include.target.value_or(0));
  }
}

std::map<unsigned, Include> read_includes(RecordReader& record) {
  std::map<unsigned, Include> includes;
  for (uint64_t count = record.number(); count != 0; --count) {
    Include& include = includes[record.number()];
    include.end = record.number();
    include.name = record.text();
    include.is_quoted = record.number() != 0;
    if (const unsigned offset = record.number()) include.next_keyword = offset;
    if (const SourceId target = record.number()) include.target = target;
  }
  return includes;
}

/// The last kind of source that the analysis must walk whenever it uses the preamble.
Source::Origin walked_origins(const ObjectIndex& index, const Unit& unit) {
  const auto declares = [&](const ObjectIndex::Variable& variable) {
    return unit.map.in_library(variable.decl->getLocation());
  };
  const auto uses = [&](const ObjectIndex::Reference& reference) {
    return !unit.map.in_toolchain(*reference.variable) &&
           unit.map.in_library(reference.expression->getExprLoc());
  };
  const auto may_hide = [&](const ClangErrors::Error& error) {
    return unit.map.in_library(error.location) && body_around(error, index, unit).isInvalid();
  };
  const auto is_compiled = [&](const clang::FunctionDecl* function) {
    return unit.map.in_library(function->getLocation()) && is_exported(*function);
  };
  const bool libraries_matter =
      index.has_library_kernels || llvm::any_of(index.device_functions, is_compiled) ||
      llvm::any_of(index.variables, declares) || llvm::any_of(index.references, uses) ||
      llvm::any_of(unit.errors.all(), may_hide);
  return libraries_matter ? Source::Origin::system : Source::Origin::user;
}

void write_code(const ObjectIndex& index, const Unit& unit, clang::ASTWriter& writer,
                RecordWriter& record) {
  const Source::Origin last = walked_origins(index, unit);
  std::vector<uint64_t> declarations;
  for (const ObjectIndex::Variable& variable : index.variables) {
    if (unit.map.in_toolchain(*variable.decl))
      declarations.push_back(writer.getDeclID(variable.decl).getRawValue());
  }
  for (const clang::Decl* decl : unit.ast.getTranslationUnitDecl()->decls()) {
    if (unit.map.origin_of(decl->getLocation()) <= last)
      declarations.push_back(writer.getDeclID(decl).getRawValue());
  }
  record.add_all(declarations);

  for (Tokens::Index i = 0; i < unit.tokens.size(); ++i) {
    const clang::Token& token = unit.tokens[i];
    if (unit.map.origin_of(token.getLocation()) > last) continue;
    record.add(token.getLocation().getRawEncoding());
    record.add(token.getKind());
    record.add(token.getLength());
    record.add(token.getFlags());
    record.add(token.getIdentifierInfo() != nullptr ? token.getIdentifierInfo()->getName() : "");
  }
}

}  // namespace

std::string write_preamble_index(const ObjectIndex& index, const Unit& unit,
                                 clang::ASTWriter& writer) {
  RecordWriter record;
  // The first source only holds the preamble's lines.
  const auto starts = llvm::ArrayRef(unit.map.starts()).drop_front();
  record.add(starts.size());
  for (const auto& [start, id] : starts) {
    const Source& source = unit.map.sources()[id];
    record.add(start.getRawEncoding());
    record.add(source.path);
    record.add(source.real_path);
    record.add(static_cast<uint64_t>(source.origin));
    record.add(source.text);
    record.add(source.forced_as);
    write_includes(source.includes, record);
  }
  write_includes(unit.map.sources()[main_source].includes, record);
  record.add(unit.map.counters().size());
  for (const clang::SourceLocation counter : unit.map.counters())
    record.add(counter.getRawEncoding());

  record.add(unit.errors.all().size());
  for (const ClangErrors::Error& error : unit.errors.all()) {
    const clang::SourceRange body = body_around(error, index, unit);
    record.add(body.getBegin().getRawEncoding());
    record.add(body.getEnd().getRawEncoding());
    record.add(error.location.getRawEncoding());
    write_note({error.diagnostic.place, error.diagnostic.text}, record);
    record.add(error.diagnostic.notes.size());
    for (const Note& note : error.diagnostic.notes) write_note(note, record);
  }

  write_code(index, unit, writer, record);
  return record.bytes();
}

PreambleIndex read_preamble_index(llvm::StringRef bytes, clang::ASTReader& reader, const Unit& unit,
                                  ClangErrors& errors) {
  clang::serialization::ModuleFile& file = reader.getModuleManager().getPrimaryModule();
  RecordReader record(bytes);
  const auto read_location = [&] {
    return reader.TranslateSourceLocation(
        file, clang::SourceLocation::getFromRawEncoding(record.number()));
  };

  for (uint64_t count = record.number(); count != 0; --count) {
    const clang::SourceLocation start = read_location();
    Source source;
    source.path = record.text();
    source.real_path = record.text();
    source.origin = static_cast<Source::Origin>(record.number());
    source.text = record.text();
    source.forced_as = record.text();
    source.includes = read_includes(record);
    unit.map.adopt(start, std::move(source));
  }
  PreambleIndex preamble_index;
  preamble_index.includes = read_includes(record);
  for (uint64_t count = record.number(); count != 0; --count)
    unit.map.counters().push_back(read_location());
  reader.getPreprocessor().setCounterValue(unit.map.counters().size());

  preamble_index.bodies_with_errors.resize(record.number());
  for (clang::SourceRange& body : preamble_index.bodies_with_errors) {
    body.setBegin(read_location());
    body.setEnd(read_location());
    const clang::SourceLocation location = read_location();
    auto [place, text] = read_note(record);
    std::vector<Note> notes(record.number());
    for (Note& note : notes) note = read_note(record);
    errors.adopt(
        {ClangErrors::Error::Kind::semantic,
         location,
         {Diagnostic::Severity::error, std::move(place), std::move(text), std::move(notes)}});
  }

  preamble_index.declarations.resize(record.number());
  for (clang::Decl*& decl : preamble_index.declarations) {
    decl = reader.GetLocalDecl(file, clang::LocalDeclID::get(reader, file, record.number()));
  }

  while (!record.rest().empty()) {
    clang::Token token;
    token.startToken();
    token.setLocation(read_location());
    token.setKind(static_cast<clang::tok::TokenKind>(record.number()));
    token.setLength(record.number());
    token.setFlag(static_cast<clang::Token::TokenFlags>(record.number()));
    if (const llvm::StringRef name = record.text(); !name.empty())
      token.setIdentifierInfo(&unit.ast.Idents.get(name));
    unit.tokens.adopt(token);
  }
  return preamble_index;
}

}  // namespace cuctor
