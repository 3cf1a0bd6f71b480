#include "analysis/layout/constant_bytes.h"

#include "analysis/rules/constant_values.h"

namespace cuctor {
namespace {

using clang::APValue;
using clang::QualType;

/// Offsets are in bits.
class ByteWriter {
 public:
  ByteWriter(const clang::ASTContext& ast, std::string& bytes) : ast_(ast), bytes_(bytes) {}

  bool write(const APValue& value, QualType type, uint64_t offset) {
    switch (value.getKind()) {
      case APValue::Int:
        return write(value.getInt(), offset);
      case APValue::Float:
        return write(value.getFloat().bitcastToAPInt(), offset);
      case APValue::Array:
        return write_array(value, ast_.getAsArrayType(type)->getElementType(), offset);
      case APValue::Struct:
        return write_class(value, *type->getAsCXXRecordDecl(), offset);
      case APValue::Union:
        return value.getUnionField() == nullptr ||
               write(value.getUnionValue(), *value.getUnionField(), offset);
      default:
        return false;
    }
  }

 private:
  bool write(const llvm::APInt& number, uint64_t offset) {
    for (const unsigned bit : llvm::seq(number.getBitWidth())) {
      char& byte = bytes_[(offset + bit) / 8];
      byte = static_cast<char>(byte | static_cast<int>(number[bit]) << (offset + bit) % 8);
    }
    return true;
  }

  bool write(const APValue& value, const clang::FieldDecl& field, uint64_t offset) {
    offset += ast_.getFieldOffset(&field);
    if (!field.isBitField()) return write(value, field.getType(), offset);
    return field.isUnnamedBitField() ||
           (value.isInt() && write(value.getInt().extOrTrunc(field.getBitWidthValue()), offset));
  }

  bool write_array(const APValue& value, QualType element, uint64_t offset) {
    const uint64_t stride = ast_.getTypeSize(element);
    return llvm::all_of(llvm::seq(value.getArraySize()), [&](unsigned i) {
      return write(i < value.getArrayInitializedElts() ? value.getArrayInitializedElt(i)
                                                       : value.getArrayFiller(),
                   element, offset + i * stride);
    });
  }

  bool write_class(const APValue& value, const clang::CXXRecordDecl& record, uint64_t offset) {
    if (record.isDynamicClass()) return false;
    const clang::ASTRecordLayout& layout = ast_.getASTRecordLayout(&record);
    for (const auto& [i, base] : llvm::enumerate(record.bases())) {
      const clang::CharUnits at = layout.getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
      if (!write(value.getStructBase(i), base.getType(), offset + ast_.toBits(at))) return false;
    }
    return llvm::all_of(record.fields(), [&](const clang::FieldDecl* field) {
      return write(value.getStructField(field->getFieldIndex()), *field, offset);
    });
  }

  const clang::ASTContext& ast_;
  std::string& bytes_;
};

}  // namespace

std::optional<std::string> constant_bytes(const clang::VarDecl& variable) {
  const clang::ASTContext& ast = variable.getASTContext();
  const APValue* value = constant_value(variable);
  std::string bytes(ast.getTypeSizeInChars(variable.getType()).getQuantity(), '\0');
  if (value == nullptr || !ByteWriter(ast, bytes).write(*value, variable.getType(), 0))
    return std::nullopt;
  return bytes;
}

}  // namespace cuctor
