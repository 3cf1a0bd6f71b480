#include "generate/library_calls.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace cuctor {

namespace {

std::string declaration_of(const Redeclaration& function) {
  const bool is_object = function.kind == Redeclaration::Kind::object;
  return function.head + (is_object ? "extern __device__ " : "__host__ __device__ ") +
         function.text + ";";
}

std::string in_namespaces_of(const Redeclaration& function, std::string text) {
  for (const std::string& opening : llvm::reverse(function.namespaces))
    text = (llvm::Twine(opening) + " { " + text + " }").str();
  return text + "\n";
}

std::string all_of_kind(const LibraryCalls& library, Redeclaration::Kind kind,
                        const std::string& lead = "") {
  std::string text;
  for (const Redeclaration& function : library.functions) {
    if (function.kind == kind) text += in_namespaces_of(function, lead + declaration_of(function));
  }
  return text;
}

std::string calls_of_defaulted(const LibraryCalls& library) {
  std::string text;
  for (const auto& [number, function] : llvm::enumerate(library.functions)) {
    if (function.kind == Redeclaration::Kind::called)
      text += llvm::formatv("struct cuctor_user_{0} {{ __device__ {1} };\n", number, function.text);
  }
  return text;
}

/// The numbers are those of nvcc's errors about access, which it lets a program turn off.
std::string for_device_pass(const std::string& declarations) {
  return "#ifdef __CUDA_ARCH__\n#pragma nv_diagnostic push\n"
         "#pragma nv_diag_suppress 265, 330, 410  // Some of these may be private.\n" +
         declarations + "#pragma nv_diagnostic pop\n#endif\n";
}

}  // namespace

// Warning 20014 comes too early to know of a later declaration. A call that stays a host call still
// gets 20011, at the end of the file.
std::string first_redeclarations(const LibraryCalls& library) {
  if (library.functions.empty()) return "";
  std::set<std::string> includes;
  for (const Redeclaration& function : library.functions) {
    if (!function.header.empty()) includes.insert("#include <" + function.header + ">\n");
  }
  return "// Host functions are declared again, for both sides, and also as a local class's "
         "friends.\n"
         "#ifdef __CUDA_ARCH__\n"
         "#pragma nv_diag_suppress 1301, 20014, 20040, 20042, "
         "local_class_friend_requires_prior_decl\n" +
         llvm::join(includes, "") + all_of_kind(library, Redeclaration::Kind::first) + "#endif\n";
}

std::string early_redeclarations(const EarlyDeclarations& functions, size_t number) {
  std::string instances;
  std::string friends;
  for (const auto& [kind, text] : functions) {
    const std::string declaration = "__host__ __device__ " + text + ";\n";
    if (kind == Redeclaration::Kind::instance) {
      instances += "extern template " + declaration;
    } else {
      friends += "  friend " + declaration;
    }
  }
  if (!friends.empty())
    friends = "struct cuctor_library_" + std::to_string(number) + " {\n" + friends + "};\n";
  return "\n" + for_device_pass(instances + friends);
}

std::string redeclarations(const LibraryCalls& library) {
  if (library.functions.empty()) return "";
  std::string friends = all_of_kind(library, Redeclaration::Kind::befriended, "  friend ");
  if (!friends.empty()) friends = "struct cuctor_library {\n" + friends + "};\n";
  return "// Device code calls these functions, so they are compiled for the device too.\n" +
         for_device_pass(all_of_kind(library, Redeclaration::Kind::instance, "template ") +
                         friends + calls_of_defaulted(library) +
                         all_of_kind(library, Redeclaration::Kind::function) +
                         all_of_kind(library, Redeclaration::Kind::object));
}

}  // namespace cuctor
