#include "analysis/preamble/preamble_index.h"

#include <clang/Serialization/ASTReader.h>
#include <clang/Serialization/ASTWriter.h>

#include "analysis/objects/relevant_errors.h"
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

}  // namespace

bool can_index_preamble(const ObjectIndex& index, const Unit& unit) {
  const auto is_contained = [&](const ClangErrors::Error& error) {
    return error.kind == ClangErrors::Error::Kind::semantic &&
           body_around(error, index, unit).isValid();
  };
  return llvm::all_of(unit.errors.all(), is_contained) &&
         relevant_errors(index, unit, CallGraph(unit, index.code)).empty();
}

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
  }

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

  record.add(index.variables.size());
  for (const ObjectIndex::Variable& variable : index.variables) {
    record.add(writer.getDeclID(variable.decl).getRawValue());
  }
  return record.bytes();
}

PreambleIndex read_preamble_index(llvm::StringRef bytes, clang::ASTReader& reader, SourceMap& map,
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
    map.adopt(start, std::move(source));
  }

  PreambleIndex preamble_index;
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

  preamble_index.variables.resize(record.number());
  for (clang::Decl*& variable : preamble_index.variables) {
    variable = reader.GetLocalDecl(file, clang::LocalDeclID::get(reader, file, record.number()));
  }
  return preamble_index;
}

}  // namespace cuctor
