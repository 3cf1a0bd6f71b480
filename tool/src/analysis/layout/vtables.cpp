#include "analysis/layout/vtables.h"

#include <clang/AST/VTableBuilder.h>

#include "analysis/layout/type_layout.h"
#include "analysis/rules/execution_space.h"
#include "analysis/source/names.h"

namespace cuctor {
namespace {

using clang::CXXMethodDecl;
using clang::VTableComponent;

std::optional<VirtualCall> describe_call(const CXXMethodDecl& method, clang::QualType result,
                                         const Unit& unit) {
  const clang::ASTContext& ast = unit.ast;
  const clang::QualType object = method.getFunctionObjectParameterType();
  bool is_spelled = !method.isVariadic();
  const auto text = [&](clang::QualType type, llvm::StringRef placeholder) {
    const std::optional<std::string> spelled = spell(type, placeholder, ast);
    is_spelled &= spelled.has_value();
    return spelled.value_or("");
  };
  VirtualCall call{
      text(object.getUnqualifiedType(), ""),
      text(method.getRefQualifier() == clang::RQ_RValue ? ast.getRValueReferenceType(object)
                                                        : ast.getLValueReferenceType(object),
           ""),
      method.getNameAsString(), text(result, "@")};
  for (const clang::ParmVarDecl* parameter : method.parameters())
    call.parameters.push_back(text(ast.getSignatureParameterType(parameter->getType()), "@"));
  if (method.getAccess() != clang::AS_public) {
    call.friend_at = place_for_friend(*method.getParent(), unit);
    is_spelled &= call.friend_at.has_value();
  }
  return is_spelled ? std::optional(call) : std::nullopt;
}

/// The part of a call's adjustment that its vtables know, where it passes a virtual base.
int64_t adjustment_of(const clang::ThisAdjustment& thunk, uint64_t slot,
                      const DynamicClass& described) {
  const int64_t vcall = thunk.Virtual.Itanium.VCallOffsetOffset;
  if (vcall == 0) return thunk.NonVirtual;
  std::pair<uint64_t, uint64_t> own = {0, 0};
  for (const auto& point : described.address_points) {
    if (point.second <= slot && point.second >= own.second) own = point;
  }
  const auto base = llvm::find_if(described.address_points, [&](const auto& point) {
    return point.first == own.first + thunk.NonVirtual;
  });
  return thunk.NonVirtual + described.slots[base->second + vcall / int64_t{sizeof(void*)}].number;
}

}  // namespace

std::optional<DynamicClass> describe_vtables(const clang::CXXRecordDecl& record, const Unit& unit) {
  const clang::QualType type = unit.ast.getCanonicalTagType(&record);
  const std::optional<std::string> spelling = spell_class(record);
  if (!unit.ast.getLangOpts().RTTI || !is_usable(type) || !spelling) return std::nullopt;
  const clang::VTableLayout& vtables =
      cast<clang::ItaniumVTableContext>(unit.ast.getVTableContext())->getVTableLayout(&record);

  DynamicClass described{*spelling};
  for (const auto& [subobject, point] : vtables.getAddressPoints()) {
    described.address_points.emplace_back(
        subobject.getBaseOffset().getQuantity(),
        vtables.getVTableOffset(point.VTableIndex) + point.AddressPointIndex);
  }
  llvm::sort(described.address_points);
  described.address_points.erase(llvm::unique(described.address_points),
                                 described.address_points.end());

  for (const VTableComponent& component : vtables.vtable_components()) {
    const VTableComponent::Kind kind = component.getKind();
    const clang::CharUnits offset =
        kind == VTableComponent::CK_VCallOffset   ? component.getVCallOffset()
        : kind == VTableComponent::CK_VBaseOffset ? component.getVBaseOffset()
        : kind == VTableComponent::CK_OffsetToTop ? component.getOffsetToTop()
                                                  : clang::CharUnits::Zero();
    described.slots.push_back({offset.getQuantity()});
  }
  for (const auto& [index, component] : llvm::enumerate(vtables.vtable_components())) {
    if (component.getKind() != VTableComponent::CK_FunctionPointer) continue;
    const CXXMethodDecl& method = *component.getFunctionDecl();
    if (method.isDeleted() || !has_device_version(method, unit)) continue;
    clang::ThunkInfo thunk;
    for (const auto& [slot, info] : vtables.vtable_thunks()) {
      if (slot == index) thunk = info;
    }
    // A covariant result is converted to the type that the slot's callers expect.
    const CXXMethodDecl* expected = thunk.Return.isEmpty() ? &method : thunk.Method;
    std::optional<VirtualCall>& call = described.slots[index].call;
    if (expected != nullptr) call = describe_call(method, expected->getReturnType(), unit);
    if (!call) return std::nullopt;
    call->adjustment = adjustment_of(thunk.This, index, described);
  }
  return described;
}

}  // namespace cuctor
