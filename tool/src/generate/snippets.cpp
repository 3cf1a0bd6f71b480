#include "generate/snippets.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/FormatVariadic.h>

#include "generate/copies.h"
#include "generate/field_table.h"

namespace cuctor {

Names NamePool::take(llvm::StringRef identifier) {
  // A name with two underscores in a row is reserved.
  const std::string base = identifier.trim('_').empty() ? "object" : identifier.trim('_').str();
  std::string stem = base;
  while (!taken_.insert(stem).second) stem = base + "_" + std::to_string(++repeats_[base] + 1);
  return {stem};
}

std::string keyword_of(Memory memory) { return ("__" + name_of(memory) + "__").str(); }

std::string pod_assertion(const std::string& pod) {
  return "static_assert(cuctor::v1::is_pod<" + pod + ">, \"storage must be a POD\");\n";
}

std::string comment_on(const Decision& decision) {
  const std::string subject = "// " + quote(decision.object->identifier);
  if (decision.strategy == Strategy::storage) return subject + " is storage alone.\n";
  if (decision.strategy == Strategy::bake)
    return subject + " is baked: these bytes are what its init function gives.\n";
  if (decision.strategy == Strategy::device) {
    return subject + " is constructed by a kernel, once in each context.\n";
  }
  if (decision.object->memory == Memory::managed) {
    return subject + " is constructed in place by the host.\n";
  }
  return subject + " is constructed on the host, and uploaded with cudaMemcpyToSymbolAsync.\n";
}

std::string construct_statement(const std::string& type, Declarator::Form form,
                                llvm::StringRef initializer, bool in_function) {
  std::string start = "::new (cuctor_at) " + type;
  const std::string text = initializer.trim(" \t").str();
  switch (form) {
    case Declarator::Form::none:
    case Declarator::Form::direct:
      append_code(start, text);
      return start + ";";
    case Declarator::Form::value:
      return start + "(" + text + ");";
    case Declarator::Form::text:
      return start + "{" + text + "};";
    case Declarator::Form::convert:
      // A new-expression cannot copy-initialize, but a member can be. Its own initializer allows
      // narrowing, as the user's did, but cannot name a function's variables.
      if (in_function) return "::new (cuctor_at) cuctor::v1::Holder<" + type + ">{" + text + "};";
      return "struct CuctorHolder { " + type + " cuctor_value = " + text +
             "; }; ::new (cuctor_at) CuctorHolder;";
  }
  llvm_unreachable("unknown form of initializer");
}

std::string construct_element_statement(const std::string& type) {
  return llvm::formatv(
      "if (void* cuctor_element = cuctor::v1::element_of_thread<{0}>(cuctor_at)) "
      "::new (cuctor_element) cuctor::v1::ElementOf<{0}>;",
      type);
}

std::string byte_initializer(llvm::StringRef bytes) {
  constexpr size_t bytes_per_line = 16;
  std::string text;
  for (const auto& [index, byte] : llvm::enumerate(bytes.rtrim('\0'))) {
    text += index % bytes_per_line == 0 ? "\n    0x" : " 0x";
    text +=
        llvm::utohexstr(static_cast<unsigned char>(byte), /*LowerCase=*/true, /*Width=*/2) + ",";
  }
  return text.empty() ? "{}" : "{{" + text + "\n}}";
}

Registration registration_of(const Decision& decision, const Names& names) {
  const Object& object = *decision.object;
  Registration registration{names, names.type()};
  registration.init = names.init();
  registration.name = object.name;
  registration.scope = object.scope;
  registration.place = object.place;
  registration.memory = object.memory;
  registration.on_device = decision.strategy == Strategy::device;
  registration.is_early = decision.is_early && object.memory != Memory::managed;
  registration.is_parallel =
      registration.on_device && object.parallel && !object.template_arguments;
  registration.has_destructor = object.destruction.has_value();
  registration.whole = object.whole();
  registration.text_extent = object.construction.text_extent;
  return registration;
}

std::string register_statement(const Registration& registration) {
  const auto& [names, type, storage, init, file, scope, name, place, memory, on_device, is_early,
               is_parallel, has_destructor, whole, text_extent] = registration;
  const char* side = on_device ? "device" : "host";
  // What is built where it stays has no pointers to move.
  const bool is_moved = on_device ? memory == Memory::constant : memory != Memory::managed;
  const bool has_table = is_moved && has_followed_pointer(whole);

  std::string text;
  if (has_table) {
    text += llvm::formatv(
        "static_assert(sizeof({0}) == {1}, \"the type has changed: run cuctor again\");\n", type,
        whole.type->size);
    text += field_table(names.fields(), *whole.type);
  }
  if (is_early) text += early_attribute;
  text += llvm::formatv(
      "static const cuctor::v1::Object {0}(cuctor::v1::built_on_{1}<{2}>(\n"
      "    {{{3}, {4}, {5}}, cuctor::v1::{6}_memory, &{7}, {8})",
      names.object(), side, type, string_literal(name), file, place.line, name_of(memory), storage,
      init);
  if (is_parallel) text += "\n    .in_parallel(cuctor::v1::element_count<" + type + ">)";
  if (has_destructor) {
    text += llvm::formatv("\n    .destroyed_by(cuctor::v1::destroy_on_{0}<{1}>)", side, type);
  }
  if (has_table) {
    text += "\n    .with_pointers(" + names.fields() +
            (text_extent != 0 && !on_device ? ", " + std::to_string(text_extent) : "") + ")";
  }
  return text + ");\n";
}

}  // namespace cuctor
