// Reads types' layouts from Clang.
#pragma once

#include <deque>

#include "analysis/source/unit.h"
#include "model/layout.h"

namespace cuctor {

/// Whether the type, or an array's element, has a layout. After an error, many have none.
bool is_usable(clang::QualType type);

class Layouts {
 public:
  /// The nodes go into `all`.
  Layouts(const Unit& unit, std::deque<Layout>& all) : unit_(unit), all_(all) {}

  const Layout* of(clang::QualType type) { return of(type, /*is_base=*/false); }

 private:
  /// A base does not hold its own virtual bases.
  const Layout* of(clang::QualType type, bool is_base);
  void read_scalar(clang::QualType type, Layout& layout);
  void read_class(const clang::CXXRecordDecl& record, bool is_base, Layout& layout);

  const Unit& unit_;
  std::deque<Layout>& all_;
  /// By the type, whether it is a base, and its alignment.
  llvm::DenseMap<std::tuple<const clang::Type*, int, uint64_t>, const Layout*> known_;
};

/// See `Layout::name` and `Layout::Member::id`.
std::string layout_name(clang::QualType type, const clang::ASTContext& ast);
std::string member_id(const clang::FieldDecl& field, const Unit& unit);

/// Where a friend could be declared in the class, or in its template. Absent if that is not the
/// user's to edit.
std::optional<Position> place_for_friend(const clang::CXXRecordDecl& record, const Unit& unit);

}  // namespace cuctor
