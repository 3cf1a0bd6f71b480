// Makes whole files of edited sources. A header that changes is copied, and so is every file on
// the way to it, with its includes redirected.
#pragma once

#include "generate/editor.h"
#include "generate/generate.h"

namespace cuctor {

/// `text` as a C++ string literal.
std::string string_literal(llvm::StringRef text);

class Copies {
 public:
  Copies(const Sources& sources, const Placement& placement)
      : sources_(sources), placement_(placement) {}

  /// How generated code names one of the user's files, as a string literal.
  std::string path_literal(const std::string& file) const;

  /// The text of the comment with which each file that is made from a source starts.
  std::string signature_of(SourceId id) const;

  /// Settles which files are copied, given those that will be edited, and redirects their includes.
  /// It comes before other edits, which may move an `#include` that is inside an initializer.
  llvm::Error redirect_includes(std::set<SourceId> edited, Editor& editor);

  /// `prologue` and `epilogue` are code for the two ends of the main source.
  Output finish(Editor& editor, const std::string& prologue, const std::string& epilogue) const;

 private:
  llvm::Error choose_paths(std::set<SourceId> copied);
  std::optional<std::string> new_target(const Source& source, const Include& include) const;
  std::string prologue_of(SourceId id, const std::string& code) const;

  const Sources& sources_;
  const Placement& placement_;
  /// Where each copy goes.
  std::map<SourceId, std::string> paths_;
};

}  // namespace cuctor
