#include "generate/writer.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ErrorHandling.h>

#include "generate/code_lists.h"
#include "generate/library_calls.h"

namespace cuctor {

std::string within_namespaces(const Declarator& declarator, std::string text) {
  for (const std::string& opening : llvm::reverse(declarator.namespaces)) {
    text = (llvm::Twine(opening) + " {\n" + text + "}\n").str();
  }
  return text;
}

std::string init_function(const llvm::Twine& signature, unsigned line,
                          const std::string& statement) {
  const std::string head = ("static " + signature + "(void* cuctor_at) {").str();
  const std::string whole = head + " " + statement + " }";
  if (whole.size() <= line_width && whole.find('\n') == std::string::npos)
    return line_directive(line) + whole + "\n";
  return head + "\n" + line_directive(line) + "  " + statement + "\n}\n";
}

Writer::Writer(const Plan& plan, const Copies& copies, const Macros& macros, Editor& editor)
    : plan_(plan), copies_(copies), macros_(macros), editor_(editor) {
  for (const Decision& decision : plan.decisions) {
    const Object& object = *decision.object;
    if (!decision.is_rewritten()) continue;
    decisions_[&object] = &decision;
    Variable& variable = variables_[object.variable];
    if (variable.decisions.empty() && !object.unmarked)
      variable.names = pool_.take(object.identifier);
    variable.decisions.push_back(&decision);
    if (object.template_arguments && decision.is_registered())
      pending_instances_[&object] = &decision;
  }
  for (const Declaration* declaration : plan.declarations) {
    for (const Declarator& declarator : declaration->declarators) {
      Variable& variable = variables_[declarator.variable];
      if (variable.names.stem.empty()) {
        const llvm::StringRef name = llvm::StringRef(declarator.variable).split('@').first;
        variable.names = pool_.take(name.substr(name.rfind(':') + 1));
      }
      variable.is_redeclared = variable.first_declaration != nullptr;
      if (!variable.is_redeclared) variable.first_declaration = declaration;
    }
  }
}

const Decision& Writer::lead_of(const Declaration& declaration) {
  for (const Declarator& declarator : declaration.declarators) {
    const Variable& variable = variables_[declarator.variable];
    if (!variable.decisions.empty()) return variable.lead();
  }
  llvm_unreachable("the plan lists only declarations of rewritten objects");
}

void Writer::rewrite(const Declaration& declaration) {
  // Registering an instance instantiates it.
  if (declaration.kind == Declaration::Kind::explicit_instantiation) {
    return editor_.replace(declaration.whole, "");
  }
  Spelling spelling(declaration, macros_, editor_);
  std::vector<Site> sites;
  std::vector<std::string> aliases;
  const Decision& lead = lead_of(declaration);
  for (const Declarator& declarator : declaration.declarators) {
    const Variable& variable = variables_[declarator.variable];
    sites.push_back({declaration, declarator, spelling, variable});
    aliases.push_back(variable.names.type());
  }

  std::string text;
  if (declaration.kind != Declaration::Kind::plain) {
    text = write_template(sites.front());
  } else if (lead.leaves_function()) {
    text = move_out_of_function(sites.front(), spelling.as_typedef(aliases, lead.object->is_const));
  } else {
    // Code in a function stays on its line: the other pass may skip it, and a #line with it.
    const char* separator = lead.object->local ? " " : "\n";
    text = spelling.as_typedef(aliases, lead.object->is_const);
    // The typedef gives such a type a name for linkage, which another file may give to another.
    if (declaration.defines_unnamed_type) text = "namespace { " + text + " }";
    text += separator;
    for (const Site& site : sites) {
      if (site.variable.decisions.empty()) {
        text += spelling.redeclared_as(site.variable.names.type(), site.declarator) +
                editor_.text(site.declarator.tail) + ";" + separator;
      } else {
        text += lead.object->local ? write_local(site) + separator : write_global(site);
      }
    }
  }
  editor_.replace(declaration.whole, llvm::StringRef(text).rtrim().str());
}

const Object& Writer::object_of(llvm::StringRef variable) const {
  return *llvm::find_if(plan_.decisions, [&](const Decision& each) {
            return each.object->variable == variable;
          })->object;
}

std::string Writer::list_inputs(Registration& registration) const {
  const Decision& decision = *registration.decision;
  std::vector<std::string> addresses = registration.arguments;
  bool is_complete = !decision.has_unseen_inputs;
  for (const Object* input : decision.inputs) {
    const auto known = host_addresses_.find(input);
    const Decision* other = decisions_.lookup(input);
    if (known != host_addresses_.end()) {
      addresses.push_back(known->second);
    } else if (input->memory == Memory::managed && !input->local && !input->template_arguments &&
               input < decision.object) {
      addresses.push_back("&" + input->scope + input->identifier);
    } else if (other != nullptr && other->is_registered()) {
      // It is declared further on.
      is_complete = false;
    }
  }
  if (!is_complete) registration.inputs = ".reading_anything()";
  if (addresses.empty()) return "";
  const std::string name = "cuctor_inputs_" + registration.names.stem;
  registration.inputs += ".reading(" + name + ", " + std::to_string(addresses.size()) + ")";
  return filled("static const void* const " + name + "[] = {" + llvm::join(addresses, ", ") + "};");
}

const Literal& Writer::pod_of(const Variable& variable) {
  if (variable.pod) return *variable.pod;
  const Decision& decision = variable.lead();
  const Object& object = *decision.object;
  if (decision.strategy == Strategy::bake)
    return variable.pod.emplace(literal_of(*object.layout, decision.bytes, variable.names.stem,
                                           !plan_.is_device_only, pods_));
  if (decision.has_one_layout) return variable.pod.emplace(Literal{pods_.type_of(*object.layout)});
  return variable.pod.emplace(
      Literal{{"::cuctor::Bytes<" + variable.names.type() + ">", "", object.layout->alignment}});
}

std::string Writer::storage_type_of(const Variable& variable) {
  // A POD belongs to its file, and so would a variable that had one in its type.
  const bool is_exported = plan_.is_relocatable && variable.lead().object->is_exported();
  const std::string pod = variable.lead().has_one_layout && !is_exported
                              ? ", " + pod_of(variable).type.qualified()
                              : "";
  return "::cuctor::Storage<" + variable.names.type() + pod + ">";
}

std::string Writer::register_object(Registration registration) {
  if (!plan_.has_host_code) {
    listed_objects_.push_back(registration);
    return "";
  }
  std::string text = upload_definition(registration);
  if (!plan_.has_runtime()) {
    listed_objects_.push_back(registration);
    return macros_.shield(text + construction_statement(registration));
  }
  text += list_inputs(registration);
  host_addresses_[registration.decision->object] = registration.host_address(registration.scope);
  return macros_.shield(text + register_statement(registration, tables_));
}

std::string Writer::prologue() const {
  std::string text = pods_.write() + tables_.text();
  text += first_redeclarations(plan_.library);
  if (!plan_.guarded_kernels.empty())
    text += "static __device__ inline void cuctor_require_module_init();\n";
  // C++ constructs such a variable before the runtime hears of it.
  const bool records_early = llvm::any_of(plan_.decisions, [](const Decision& decision) {
    return decision.keeps_host_variable() && has_followed_pointer(decision.whole());
  });
  if (records_early && plan_.has_runtime())
    text += early_attribute.str() + "static const ::cuctor::RecordAllocations cuctor_records;\n";
  return text;
}

std::string Writer::openings() const {
  std::string text;
  size_t count = 0;
  const auto add = [&](llvm::StringRef type, const Object& object) {
    const std::string name =
        object.scope + object.identifier + object.template_arguments.value_or("");
    text += filled(
        llvm::formatv("static const ::cuctor::{0} cuctor_held_{1}({2});", type, ++count,
                      host_addresses_.lookup_or(&object, "__builtin_addressof(" + name + ")")));
  };
  for (const Object* object : plan_.held_open)
    add(!object->is_defined && object->host.stays_open ? "KeptOpen" : "KeptOnceNamed", *object);
  for (const Object* object : plan_.followed) add("Followed", *object);
  return text;
}

std::string Writer::epilogue(const LayoutChecks& layouts) {
  std::string instances = macros_.shield(redeclarations(plan_.library));
  for (const Decision& decision : plan_.decisions) {
    if (decision.object->unmarked) instances += write_copy(decision);
  }
  for (const Decision& decision : plan_.decisions) instances += register_instance(*decision.object);
  std::string text;
  if (!global_names_.empty())
    text = "// nvcc looks for a symbol with C linkage in the global namespace.\n" + global_names_;
  if (!plan_.has_host_code) {
    text += module_entries();
  } else if (!plan_.has_runtime()) {
    text += upload_function();
  } else {
    text += code_lists(plan_, tables_,
                       [&](const Object& object) { return host_addresses_.lookup(&object); });
    text += openings();
    if (llvm::any_of(plan_.decisions, std::mem_fn(&Decision::is_registered)))
      text += "static const ::cuctor::EndOfConstruction cuctor_end_of_construction;\n";
  }
  return instances + macros_.shield(text + layouts.write(copies_, pods_));
}

}  // namespace cuctor
