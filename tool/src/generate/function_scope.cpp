// Objects that are declared in device functions.

#include <llvm/Support/FormatVariadic.h>

#include "generate/writer.h"

namespace cuctor {

std::string Writer::write_local(const Site& site) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Decision& decision = variable.lead();
  const std::string& name = decision.object->identifier;
  const std::string type = variable.names.type();
  const unsigned line = Spelling::line_of(declarator);
  const auto own = [&](const std::string& code) { return macros_.shield(code, line); };
  const std::string storage = own("::cuctor::Storage<" + type + ">");
  if (decision.strategy == Strategy::storage)
    return spelling.redeclared_as(storage, declarator) + ";";

  const std::string init =
      "[&](void* cuctor_at) { " +
      construct_statement(type, {declarator.form, spelling.initializer(declarator), line}, macros_,
                          /*in_function=*/true) +
      " }";
  if (decision.strategy == Strategy::first_pass) {
    return spelling.attributes(declarator) +
           own(llvm::formatv("static ::cuctor::Static<{0}> {1}; {1}.construct_once(", type, name)) +
           init + ");";
  }
  std::string text =
      llvm::formatv("{0}; {1}({2}, {3});", spelling.redeclared_as(storage, declarator),
                    own("::cuctor::construct_per_block"), name, init);
  if (llvm::any_of(variable.decisions,
                   [](const Decision* d) { return d->object->destruction.has_value(); })) {
    text += own(llvm::formatv(" const ::cuctor::DestroyPerBlock<{0}> {1}{{{2}};", type,
                              variable.names.object(), name));
  }
  return text;
}

/// Declares a static in front of its function, and returns what names it inside.
std::string Writer::move_out_of_function(const Site& site, const std::string& alias) {
  const Object& object = *site.variable.lead().object;
  const Names& names = site.variable.names;
  std::string text = alias + "\n";
  std::string name = names.storage() + "::";
  if (object.memory == Memory::managed) {
    name += object.identifier;
    text += comment_on(site.variable.lead()) +
            macros_.shield(llvm::formatv("namespace {0} {{ static __managed__ {1} {2}; }\n",
                                         names.storage(), storage_type_of(site.variable),
                                         object.identifier));
    text += write_construction(site, name);
  } else {
    name += "cuctor_name::" + object.identifier;
    std::string storage;
    text += comment_on(site.variable.lead()) + write_referenced_storage(site, storage);
    text += write_construction(site, storage);
  }
  editor_.insert(site.declaration.outside.value(), llvm::StringRef(text).rtrim().str());
  return "using " + name + ";";
}

}  // namespace cuctor
