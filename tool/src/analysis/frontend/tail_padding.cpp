#include "analysis/frontend/tail_padding.h"

#include "analysis/source/clang.h"

namespace cuctor {
namespace {

// Clang has no setter for the bit that decides this. An explicit instantiation may name the private
// function that leads to it.
auto& definition_data(const clang::CXXRecordDecl& record);

template <auto Data>
struct DefinitionAccess {
  friend auto& definition_data(const clang::CXXRecordDecl& record) { return (record.*Data)(); }
};
template struct DefinitionAccess<&clang::CXXRecordDecl::data>;

class GccLayout : public clang::ASTConsumer {
  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    const auto* record = dyn_cast<clang::CXXRecordDecl>(tag);
    if (record != nullptr && record->hasDefinition() && !record->isAggregate())
      definition_data(*record).PlainOldData = 0;
  }
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_gcc_layout_consumer() {
  return std::make_unique<GccLayout>();
}

}  // namespace cuctor
