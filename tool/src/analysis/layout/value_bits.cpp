#include "analysis/layout/value_bits.h"

namespace cuctor {
namespace {

using Mask = llvm::MutableArrayRef<uint8_t>;

void mark(clang::QualType type, Mask mask, const clang::ASTContext& ast) {
  if (type->isIncompleteType() || type->isReferenceType()) return;
  const clang::QualType element = ast.getBaseElementType(type);
  const size_t size = std::min<size_t>(ast.getTypeSizeInChars(type).getQuantity(), mask.size());
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (record == nullptr) {
    std::fill_n(mask.begin(), size, 0xFF);
    return;
  }
  if (record->isInvalidDecl()) return;
  const clang::ASTRecordLayout& layout = ast.getASTRecordLayout(record);
  const size_t stride = std::max<size_t>(layout.getSize().getQuantity(), 1);
  for (size_t start = 0; start < size; start += stride) {
    const Mask own = mask.drop_front(start);
    for (const clang::CXXBaseSpecifier& base : record->bases()) {
      const clang::CXXRecordDecl* base_class = base.getType()->getAsCXXRecordDecl();
      mark(base.getType(), own.drop_front(layout.getBaseClassOffset(base_class).getQuantity()),
           ast);
    }
    for (const clang::FieldDecl* field : record->fields()) {
      const uint64_t first = layout.getFieldOffset(field->getFieldIndex());
      if (!field->isBitField()) {
        mark(field->getType(), own.drop_front(first / 8), ast);
      } else if (!field->isUnnamedBitField()) {
        for (const uint64_t bit : llvm::seq(first, first + field->getBitWidthValue())) {
          own[bit / 8] |= 1U << (bit % 8);
        }
      }
    }
  }
}

}  // namespace

std::vector<uint8_t> value_bits_of(clang::QualType type, const clang::ASTContext& ast) {
  std::vector<uint8_t> mask(ast.getTypeSizeInChars(type).getQuantity());
  mark(type, mask, ast);
  return mask;
}

}  // namespace cuctor
