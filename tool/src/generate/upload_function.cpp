// The function that uploads a file's objects, in an output that does without the runtime.

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "generate/writer.h"

namespace cuctor {
namespace {

bool has_pointers(const Registration& registration) {
  return has_followed_pointer(registration.decision->whole());
}

std::string relocation_among(llvm::ArrayRef<Registration> objects) {
  std::string text = "  const ::cuctor::Target cuctor_targets[] = {\n";
  for (const Registration& each : objects) {
    text +=
        filled(llvm::formatv("      {{{0}, &{1}{2}, sizeof({1}{3})},",
                             each.host_address(each.scope), each.scope, each.storage, each.type),
               8);
  }
  return text + "  };\n  const ::cuctor::Relocation cuctor_relocation(cuctor_targets);\n";
}

}  // namespace

std::string Writer::upload_function() {
  llvm::SmallVector<llvm::StringRef> names;
  llvm::StringRef(plan_.upload_function).split(names, "::", /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  const std::string head = "::cudaError_t " + names.pop_back_val().str() + "() {\n";
  Declarator declarator;
  for (const llvm::StringRef name : names)
    declarator.namespaces.push_back("namespace " + name.str());
  return "// Uploads this file's objects, as they now are, to the current context.\n" +
         within_namespaces(declarator, head + upload_statements() + "}\n");
}

std::string Writer::upload_statements() {
  if (listed_objects_.empty()) return "  return ::cudaSuccess;\n";
  std::string text;
  if (llvm::any_of(listed_objects_, has_pointers)) text += relocation_among(listed_objects_);
  text += "  ::cudaError_t cuctor_error = ::cudaSuccess;\n";
  for (const Registration& each : listed_objects_) {
    const std::string upload = each.scope + each.upload;
    const std::string object = each.host_address(each.scope);
    std::string call = llvm::formatv("{0}({1}, nullptr)", upload, object);
    if (has_pointers(each)) {
      call = llvm::formatv("cuctor_relocation.upload({0}, {1}, sizeof({2}), {3}, {4})",
                           string_literal(each.object().name), object, each.scope + each.type,
                           tables_.name_of(each.decision->whole()), upload);
    }
    text += filled("  if (!cuctor_error) cuctor_error = " + call + ";", 6);
  }
  return text + "  return cuctor_error ? cuctor_error : ::cudaStreamSynchronize(nullptr);\n";
}

}  // namespace cuctor
