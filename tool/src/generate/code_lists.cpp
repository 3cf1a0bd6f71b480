#include "generate/code_lists.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "generate/copies.h"
#include "generate/snippets.h"

namespace cuctor {
namespace {

/// `type` has "@" where the name goes.
std::string declare(llvm::StringRef type, const std::string& name) {
  const auto [before, after] = type.split('@');
  return (before + name + after).str();
}

std::string write_call(const VirtualCall& call, const std::string& name) {
  std::string parameters = "char* cuctor_this";
  std::vector<std::string> arguments;
  for (const std::string& type : call.parameters) {
    const std::string parameter = "cuctor_" + std::to_string(arguments.size() + 1);
    parameters += ", " + declare(type, parameter);
    arguments.push_back(llvm::formatv("CUCTOR_FORWARD({0})", parameter));
  }
  return llvm::formatv(
      "  static __device__ {0} {{\n    return ::cuctor::subobject<{1}>(cuctor_this, "
      "{2}).::{3}::{4}({5});\n  }\n",
      declare(call.result, name + "(" + parameters + ")"), call.object_type, call.adjustment,
      call.owner, call.method, llvm::join(arguments, ", "));
}

/// Adds the class's definitions to `text`, and returns its entry in the list.
std::string write_class(const DynamicClass& described, const std::string& number,
                        FieldTables& tables, std::string& text) {
  const Layout& layout = *described.layout;
  const std::string type = "cuctor_dynamic_" + number;
  std::string calls;
  std::vector<std::string> slots;
  for (const auto& [value, call] : described.slots) {
    const std::string name = "cuctor_slot_" + std::to_string(slots.size());
    if (call) calls += write_call(*call, name);
    slots.push_back(call ? llvm::formatv("(void*)&cuctor_calls_{0}::{1}", number, name).str()
                    : value != 0 ? "(void*)" + std::to_string(value) + "L"
                                 : "nullptr");
  }
  llvm::SmallVector<std::string> points;
  for (const auto& [offset, slot] : described.address_points)
    points.push_back(llvm::formatv("{{{0}, {1}}", offset, slot));

  text += llvm::formatv("// The device's vtables for {0}.\ntypedef {1} {2};\n", quote(layout.name),
                        described.spelling, type);
  if (!calls.empty()) {
    text += llvm::formatv(
        "template <> struct cuctor_friend<::cuctor::CallsOf<{0}>> {{\n{1}};\n"
        "typedef cuctor_friend<::cuctor::CallsOf<{0}>> cuctor_calls_{2};\n",
        type, calls, number);
  }
  text += llvm::formatv(
      "static __device__ void* cuctor_vtables_{0}[] = {{\n    {1}};\n"
      "static const ::cuctor::AddressPoint cuctor_points_{0}[] = {{{2}};\n",
      number, llvm::join(slots, ",\n    "), llvm::join(points, ", "));
  Part whole{&layout};
  whole.skips_unread = true;
  return llvm::formatv(
      "{{&typeid({0}), {1}, {2}, {3}, {6}, cuctor_vtables_{4}, cuctor_points_{4}, "
      "{5}}",
      type, string_literal(layout.name), layout.size, layout.alignment, number, points.size(),
      tables.name_of(whole));
}

std::string write_function(const FunctionName& function, const std::string& number,
                           std::string& text) {
  const std::string type = "cuctor_function_" + number;
  text += llvm::formatv(
      "typedef {0};\nstatic const {1} {1}_on_host = &{2};\nstatic __device__ {1} {1}_on_device = "
      "&{2};\n",
      declare(function.pointer_type, type), type, function.name);
  return llvm::formatv("{{&{0}_on_host, &{0}_on_device}", type);
}

/// Defines an array of the entries, and returns it with its size as two arguments.
std::string write_list(llvm::StringRef type, llvm::StringRef name,
                       llvm::ArrayRef<std::string> entries, std::string& text) {
  if (entries.empty()) return "nullptr, 0";
  text += filled(llvm::formatv("static const {0} {1}[] = {{\n    {2}};", type, name,
                               llvm::join(entries, ",\n    ")),
                 8);
  return llvm::formatv("{0}, {1}", name, entries.size());
}

}  // namespace

std::set<Position> friends_for_calls(const Plan& plan) {
  std::set<Position> places;
  for (const DynamicClass& described : plan.classes) {
    for (const auto& [number, call] : described.slots) {
      if (call && call->friend_at) places.insert(*call->friend_at);
    }
  }
  return places;
}

std::string code_lists(const Plan& plan, FieldTables& tables,
                       llvm::function_ref<std::string(const Object&)> address_of) {
  std::string text;
  llvm::SmallVector<std::string> classes;
  for (const DynamicClass& described : plan.classes)
    classes.push_back(write_class(described, std::to_string(classes.size() + 1), tables, text));
  llvm::SmallVector<std::string> functions;
  for (const FunctionName& function : plan.functions)
    functions.push_back(write_function(function, std::to_string(functions.size() + 1), text));
  std::vector<std::string> kernels;
  for (const auto& [function, objects] : plan.kernels) {
    llvm::SmallVector<std::string> addresses;
    for (const Object* object : objects) addresses.push_back(address_of(*object));
    const std::string reach = write_list(
        "void* const", "cuctor_reach_" + std::to_string(kernels.size() + 1), addresses, text);
    kernels.push_back(llvm::formatv("{{(const void*)static_cast<{0}>(&{1}), {2}}",
                                    declare(function.pointer_type, ""), function.name, reach));
  }
  if (classes.empty() && functions.empty() && kernels.empty()) return "";

  std::string lists = write_list("::cuctor::Class", "cuctor_classes", classes, text);
  lists += ", " + write_list("::cuctor::Function", "cuctor_functions", functions, text);
  lists += ", " + write_list("::cuctor::Kernel", "cuctor_kernels", kernels, text);
  return (text + early_attribute + "static const ::cuctor::Code cuctor_code(" + lists + ");\n")
      .str();
}

}  // namespace cuctor
