// Objects at namespace scope: a POD, a name for it, init and upload functions, and a registration.

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include "generate/writer.h"

namespace cuctor {
namespace {

std::string in_namespace(const Names& names, const std::string& text) {
  return "namespace " + names.storage() + " {\n" + text + "}\n";
}

std::string guarded(const Literal& pod) {
  return "::cuctor::Guarded<" + pod.type.qualified() + ">";
}

/// What gives the storage its name where that is first declared, and checks its size where it is
/// defined.
std::string reference_to(const std::string& symbol, const Names& names, const Object& object,
                         bool is_first, bool is_definition) {
  if (!is_first && !is_definition) return "";
  const char* macro = !is_first ? "ASSERT_SIZE" : is_definition ? "REFERENCE" : "FORWARD_REFERENCE";
  return filled(llvm::formatv("CUCTOR_{0}({1}, {2}, {3}::{4});", macro, names.type(),
                              object.identifier, names.storage(), symbol));
}

/// A large value is worth hiding from the host's compilers, if no host code can read it.
bool is_hidden_from_host(const Decision& baked, const Plan& plan) {
  const Object& object = *baked.object;
  if (baked.bytes.size() <= largest_listed || baked.is_folded || object.local ||
      baked.sharing.is_used_by_host || object.host.is_symbol)
    return false;
  const auto mentions_it = [&](const Effects& effects) {
    return llvm::any_of(effects.mentions,
                        [&](const Mention& mention) { return mention.object == object.key; });
  };
  return llvm::none_of(plan.decisions, [&](const Decision& other) {
    const Object& user = *other.object;
    return mentions_it(user.construction) || (user.destruction && mentions_it(*user.destruction));
  });
}

std::string using_name(const Names& names, const Object& object) {
  return "using " + names.storage() + "::cuctor_name::" + object.identifier + ";\n";
}

}  // namespace

/// An object whose value depends on the low bits of its address gets the same ones on both sides.
std::string Writer::attributes_of(const Site& site) {
  const Object& object = *site.variable.lead().object;
  const uint64_t alignment = std::max(object.construction.alignment, object.layout->alignment);
  const bool is_aligned = alignment <= pod_of(site.variable).type.alignment;
  return (is_aligned ? "" : "alignas(" + std::to_string(alignment) + ") ") +
         site.spelling.attributes(site.declarator);
}

std::string Writer::write_global(const Site& site) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Decision& decision = variable.lead();
  const Object& object = *decision.object;
  std::string storage = object.identifier;
  const std::string comment = declarator.is_definition ? comment_on(decision) : "";
  if (decision.keeps_host_variable()) return comment + write_host_variable(site);
  if (!object.needs_accessor()) {
    std::string text = comment + write_referenced_storage(site, storage);
    if (declarator.is_definition) text += write_construction(site, storage);
    return within_namespaces(declarator, text);
  }
  const std::string text =
      comment + spelling.redeclared_as(macros_.shield(storage_type_of(variable)), declarator);
  if (!declarator.is_definition) return text + ";\n";
  // With `extern`, only an initializer makes it a definition.
  return text + (object.memory == Memory::shared ? ";\n" : "{};\n") +
         within_namespaces(declarator, write_construction(site, storage));
}

/// C++ constructs an `inline` variable once, however many files have it, rewritten or not. So the
/// host keeps the user's variable, and only the device pass names the storage.
std::string Writer::write_host_variable(const Site& site) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Object& object = *variable.lead().object;
  const Names& names = variable.names;
  // Each file must give the storage the same name, and none the variable's own.
  const std::string symbol =
      "cuctor_symbol_" + (object.symbol.empty() ? object.identifier : object.symbol);
  const bool is_first = &declaration == variable.first_declaration;
  const std::string storage =
      "extern \"C\" { " + attributes_of(site) +
      macros_.shield(llvm::formatv("{0} {1} {2} {3}; }\n",
                                   declarator.is_definition ? "CUCTOR_INLINE" : "extern",
                                   keyword_of(object.memory), guarded(pod_of(variable)), symbol)) +
      reference_to(symbol, names, object, is_first, declarator.is_definition);
  if (is_first) global_names_ += "using " + object.scope + names.storage() + "::" + symbol + ";\n";
  std::string text = in_namespace(names, storage) + "#ifdef __CUDA_ARCH__\n";
  if (is_first) text += using_name(names, object);
  text +=
      llvm::formatv("#else\n#line {0}\n{1}{2} {3} {4}{5};\n#endif\n", Spelling::line_of(declarator),
                    attributes_of(site), declarator.is_definition ? "inline" : "extern",
                    names.type(), object.identifier, editor_.text(declarator.tail));
  if (declarator.is_definition) {
    Registration registration = registration_of(variable.lead(), names);
    registration.storage = names.storage() + "::" + symbol;
    text += register_prerequisites(variable.lead());
    text += register_object(registration);
  }
  return within_namespaces(declarator, text);
}

/// Storage with C linkage can have the symbol name that the user's object had, while the name in
/// the user's scope goes to a reference.
std::string Writer::write_referenced_storage(const Site& site, std::string& storage) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Decision& decision = variable.lead();
  const Object& object = *decision.object;
  const Names& names = variable.names;
  // Folded storage is declared `extern`, so only a namespace can keep it from other files.
  const bool keeps_symbol = !object.symbol.empty() && !(decision.is_folded && plan_.is_relocatable);
  const std::string symbol = keeps_symbol ? object.symbol : object.identifier;
  const bool is_first = &declaration == variable.first_declaration;
  storage = names.storage() + "::" + symbol;
  if (is_first && keeps_symbol && (object.scope != "::" || symbol != object.identifier))
    global_names_ += "using " + object.scope + storage + ";\n";
  const std::string name = is_first && !object.local ? using_name(names, object) : "";
  if (decision.is_folded) {
    return in_namespace(names, (keeps_symbol ? "extern \"C\" {\n" : "namespace {\n") +
                                   write_folded(site, symbol) + "}\n") +
           name;
  }

  std::string linkage;
  if (!declarator.is_definition) {
    linkage = "extern ";
  } else if (object.local ? !object.is_inline || !keeps_symbol
                          : (object.has_internal_linkage && !variable.is_redeclared)) {
    linkage = keeps_symbol ? "CUCTOR_INTERNAL " : "static ";
  } else if (object.is_inline) {
    linkage = "CUCTOR_INLINE ";
  }
  const Literal& pod = pod_of(variable);
  const std::string front = (keeps_symbol ? "extern \"C\" { " : "") + attributes_of(site);
  std::string text = linkage + keyword_of(object.memory) + " " + guarded(pod) + " " + symbol;
  if (declarator.is_definition && !pod.text.empty()) {
    text += is_hidden_from_host(decision, plan_)
                ? "\n#ifdef __CUDA_ARCH__\n    = " + pod.text + "\n#endif\n"
                : "\n    CUCTOR_EQUALS(" + symbol + ") " + pod.text;
  }
  text = front + macros_.shield(filled(text + (keeps_symbol ? "; }" : ";")));
  return in_namespace(names, text + reference_to(symbol, names, object, is_first,
                                                 declarator.is_definition)) +
         name;
}

std::string Writer::write_folded(const Site& site, const std::string& symbol) {
  const Object& object = *site.variable.lead().object;
  const Names& names = site.variable.names;
  const Literal& pod = pod_of(site.variable);
  return macros_.shield(llvm::formatv("typedef {0} cuctor_guarded;\n", guarded(pod))) +
         llvm::formatv("CUCTOR_FOLDED({0}, {1}, cuctor_guarded, {2}, {3},\n    {4}{5}) =\n",
                       names.type(), object.identifier, names.storage(), symbol,
                       attributes_of(site), keyword_of(object.memory))
             .str() +
         macros_.shield(filled("    " + pod.text + ";"));
}

std::string Writer::write_construction(const Site& site, const std::string& storage) {
  const auto& [declaration, declarator, spelling, variable] = site;
  const Decision& decision = variable.lead();
  Registration registration = registration_of(decision, variable.names);
  registration.storage = storage;
  if (decision.strategy == Strategy::storage)
    return decision.is_registered() ? register_object(registration) : "";

  std::vector<Substitution> substitutions;
  std::string text = register_prerequisites(decision);
  text += write_arguments(site, substitutions, registration);
  registration.is_parallel &= declarator.form == Declarator::Form::none;
  const unsigned line = Spelling::line_of(declarator);
  const std::string statement =
      registration.is_parallel
          ? macros_.shield(construct_element_statement(registration.type), line)
          : macros_.shield(null_member_statements(*decision.object->layout), line) +
                construct_statement(
                    registration.type,
                    {declarator.form, spelling.initializer(declarator, std::move(substitutions)),
                     line},
                    macros_);
  if (decision.strategy == Strategy::bake) {
    if (plan_.is_device_only) return "";
    const std::string& scope = decision.object->scope;
    baked_sites_.push_back({decision.object->key, scope + storage, scope + registration.init});
    const auto [space, symbol] = llvm::StringRef(storage).split("::");
    text = init_function("__attribute__((__unused__)) void " + registration.init, line, statement);
    if (is_hidden_from_host(decision, plan_)) return text;
    return text + (decision.is_early ? early_attribute.str() : "") +
           filled(llvm::formatv("CUCTOR_HOST_COPY({0}, {1}, {2});", variable.names.object(), space,
                                symbol));
  }
  const char* space = decision.strategy != Strategy::device ? ""
                      : plan_.has_host_code                 ? "CUCTOR_KERNEL "
                                                            : "__device__ ";
  text += init_function(llvm::Twine(space) + "void " + registration.init, line, statement);
  return text + register_object(registration);
}

/// Each value that the host passes to a device constructor is an uploaded object of its own.
std::string Writer::write_arguments(const Site& site, std::vector<Substitution>& substitutions,
                                    Registration& user) {
  const Decision& decision = site.variable.lead();
  std::string text;
  for (const HostArgument& argument : decision.arguments) {
    const Names names = pool_.take(site.variable.names.stem + "_argument");
    const std::string expression = editor_.text(argument.span);
    const std::string value = names.storage();
    const unsigned line = argument.span.begin.line;
    const auto own = [&](const std::string& code) { return macros_.shield(code, line); };
    std::string statement;
    std::string use = own(value + ".object()");
    if (argument.is_lvalue) {
      text += llvm::formatv("{0}typedef {1}<decltype(({2}))> {3};\n", line_directive(line),
                            own("::cuctor::Declared"), expression, names.type());
      statement = own("::cuctor::copy_argument(cuctor_at, ") + expression + ");";
    } else {
      const std::string evaluate = "cuctor_evaluate_" + names.stem;
      text += llvm::formatv("{0}static auto {1}() {{ return {2}; }\ntypedef decltype({1}()) {3};\n",
                            line_directive(line), evaluate, expression, names.type());
      statement = construct_statement(names.type(),
                                      {Declarator::Form::value, evaluate + "()", line}, macros_);
      use = llvm::formatv("static_cast<{0}&&>({1})", names.type(), use);
    }
    if (!argument.converted_to.empty())
      use = llvm::formatv("static_cast<{0}>({1})", argument.converted_to, use);
    substitutions.emplace_back(argument.span, use);
    text += macros_.shield("static __device__ ::cuctor::Storage<" + names.type() + "> " + value +
                           ";\n");
    text += init_function("void " + names.init(), line, statement);

    Object object{"", "", decision.object->name + " (argument)"};
    object.place.line = line;
    object.memory = Memory::device;
    object.layout = argument.layout;
    if (find_container(object.whole())) object.destruction.emplace();
    const Decision upload{&object, Strategy::upload};
    Registration registration = registration_of(upload, names);
    registration.storage = value;
    user.arguments.push_back(registration.host_address());
    text +=
        macros_.shield(upload_definition(registration) + register_statement(registration, tables_));
  }
  return text;
}

}  // namespace cuctor
