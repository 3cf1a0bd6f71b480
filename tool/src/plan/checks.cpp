#include "plan/checks.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FormatVariadic.h>

namespace cuctor {
namespace {

constexpr size_t most_listed_objects = 5;

bool uses_constant_bank(const Decision& decision) {
  const Object& object = *decision.object;
  return object.memory == Memory::constant && object.is_defined && !object.in_toolchain &&
         decision.strategy != Strategy::first_pass;
}

std::string difference_between(const Shape& host, const Shape& device) {
  const auto [on_host, on_device] = std::mismatch(host.layout.begin(), host.layout.end(),
                                                  device.layout.begin(), device.layout.end());
  if (on_host == host.layout.end() || on_device == device.layout.end()) {
    return llvm::formatv("it has {0} bytes and {1} parts on the host, {2} and {3} on the device",
                         host.size, host.layout.size(), device.size, device.layout.size());
  }
  return "on the host " + *on_host + "; on the device " + *on_device;
}

void check_host_access(const Use& use, const Variable& variable,
                       std::vector<Diagnostic>& diagnostics) {
  const Candidate* instance = variable.instances.front();
  for (const Candidate* candidate : variable.instances) {
    if (candidate->object().key == use.object) instance = candidate;
  }
  const Object& object = instance->object();
  const std::string name = quote(object.name);
  if (use.may_follow) {
    if (instance->decision.strategy != Strategy::device) return;
    diagnostics.push_back(
        {Diagnostic::Severity::warning,
         use.place,
         "host code reads zeros through this address, as " + name + " is built on the device",
         {{object.place, instance->decision.reason},
          {{},
           "copy it with cudaMemcpyFromSymbol; cast the address to 'const void*' if it only names "
           "the symbol"}}});
  } else if (instance->decision.strategy == Strategy::device) {
    diagnostics.push_back({Diagnostic::Severity::error,
                           use.place,
                           "host code cannot use " + name + ", which is built on the device",
                           {{object.place, instance->decision.reason},
                            {{}, "read it in a kernel, or copy it with cudaMemcpyFromSymbol"}}});
  } else if (use.access == Access::write && !use.is_expected &&
             instance->read_on_device_by != nullptr) {
    // Before `main`, such a write would reach the device ahead of the init kernel.
    diagnostics.push_back(
        {Diagnostic::Severity::error,
         use.place,
         "host code cannot change " + name + ", from which the device builds " +
             quote(instance->read_on_device_by->name),
         {{{}, "write to it with cudaMemcpyToSymbol, or use it through 'const'"}}});
  } else if (use.is_expected || object.memory == Memory::managed) {
    return;
  } else if (use.access == Access::write) {
    diagnostics.push_back(
        {Diagnostic::Severity::warning,
         use.place,
         "if host code changes " + name + " here, the device will not see it",
         {{{}, "write to it with cudaMemcpyToSymbol, or use it through 'const'"}}});
  } else if (object.memory == Memory::device) {
    diagnostics.push_back({Diagnostic::Severity::warning,
                           use.place,
                           "host code reads the __device__ object " + name +
                               " as constructed, not as kernels left it",
                           {{{}, "copy it with cudaMemcpyFromSymbol"}}});
  }
}

}  // namespace

Diagnostic refusal(const Object& object, const llvm::Twine& text, Objection notes) {
  return {Diagnostic::Severity::error, object.place, text.str(), std::move(notes)};
}

Diagnostic warning(const Object& object, const llvm::Twine& text, const llvm::Twine& way_out) {
  return {Diagnostic::Severity::warning, object.place, text.str(), {{{}, way_out.str()}}};
}

Diagnostic refusal_by_both_sides(const Object& object, const Objection& against_host,
                                 const Objection& against_device, const PlanOptions& options) {
  Objection notes = against_device;
  for (const Note& note : against_host) {
    if (llvm::none_of(notes, [&](const Note& other) { return other.text == note.text; }))
      notes.push_back(note);
  }
  // Causes have a place, and come before the ways out.
  const auto is_cause = [](const Note& note) { return note.place.line != 0; };
  std::stable_partition(notes.begin(), notes.end(), is_cause);
  const std::string headline = "cannot construct " + quote(object.name);
  if (!options.has_host_code) {
    notes.push_back(
        {{}, "compile to an object file, or have the host copy the value to the symbol"});
    return refusal(object, headline + " in an output with no host code", std::move(notes));
  }
  if (is_cause(notes.back())) {
    notes.push_back({{},
                     "compute what needs the host outside the class, and pass it as an "
                     "argument to a __host__ __device__ constructor"});
  }
  return refusal(object, headline + " on either side", std::move(notes));
}

std::optional<Diagnostic> check_spelling(const Candidate& candidate, const Variable& variable,
                                         const PlanOptions& options) {
  const Object& object = candidate.object();
  const std::string headline = "cannot rewrite " + quote(object.name);
  if (!object.obstacles.empty()) return refusal(object, headline, object.obstacles);
  const bool may_be_in_one_pass = object.local || object.template_arguments;
  const bool moves_by_pass = llvm::any_of(
      candidate.on_devices, [&](const Object* view) { return view->memory != object.memory; });
  if (variable.is_spelled_by_pass || moves_by_pass ||
      (!candidate.is_in_every_pass && !may_be_in_one_pass)) {
    return refusal(object, headline + ": the host and device passes declare it differently",
                   {{{}, "declare it once, under __CUDACC__ rather than __CUDA_ARCH__"}});
  }
  if (!options.is_relocatable && !object.template_arguments && variable.declarations.size() > 1) {
    return refusal(
        object, "cannot declare " + quote(object.name) + " 'extern' without separate compilation",
        {{{},
          "nvcc would give each file that sees the declaration an unconstructed copy of its own"},
         {{}, "compile with -rdc=true, or define it 'static' in the header"}});
  }
  if (object.memory != variable.instances.front()->object().memory) {
    return refusal(object, headline + ": its template's specializations differ in memory space",
                   {{{}, "give them all the same memory space"}});
  }
  return std::nullopt;
}

std::optional<Diagnostic> check_contacts(const Object& object, llvm::ArrayRef<Contact> contacts) {
  for (const Contact& contact : contacts) {
    const Object& other = contact.other->object();
    const std::string headline = "cannot construct " + quote(object.name);
    if (contact.reads && !other.is_defined) {
      return refusal(object,
                     headline + " from " + quote(other.name) + ", which another file defines",
                     {{contact.place, "files are initialized in no particular order"},
                      {{}, "define both in one file, or compute the value in a host function"}});
    }
    if (object.memory == Memory::managed && other.memory != Memory::managed && !contact.reads &&
        !object.shape->fields.empty()) {
      return refusal(object, headline + " with the address of " + quote(other.name),
                     {{contact.place, "that address differs between the host and each context"},
                      {{}, "make both __managed__, or neither"}});
    }
  }
  return std::nullopt;
}

std::optional<Diagnostic> check_layout(const Candidate& candidate) {
  const Object& object = candidate.object();
  const std::string headline =
      "the host and the device lay " + quote(object.name) + " out differently";
  if (object.shape->long_double) {
    return refusal(object, headline,
                   {*object.shape->long_double, {{}, "use 'double', as device code does anyway"}});
  }
  for (const Object* view : candidate.on_devices) {
    if (view->shape->size == object.shape->size && view->shape->layout == object.shape->layout)
      continue;
    return refusal(object, headline,
                   {{{}, difference_between(*object.shape, *view->shape)},
                    {{}, "make its members independent of __CUDA_ARCH__"}});
  }
  return std::nullopt;
}

void check_uses(const Variable& variable, bool has_host_code,
                std::vector<Diagnostic>& diagnostics) {
  for (const Use* use : variable.uses) {
    if ((use->is_host_read_or_write() || use->may_follow) && has_host_code) {
      check_host_access(*use, variable, diagnostics);
    }
    if (use->kind != Use::Kind::unpreservable) continue;
    const Candidate& candidate = *variable.instances.front();
    diagnostics.push_back(
        {Diagnostic::Severity::error,
         use->place,
         "cannot keep this use of " + quote(candidate.object().name) + ": " + use->what,
         {{candidate.object().place, "it is rewritten, as " + candidate.decision.reason},
          {{}, use->way_out}}});
  }
}

uint64_t constant_bytes_of(llvm::ArrayRef<Decision> decisions) {
  uint64_t bytes = 0;
  for (const Decision& decision : llvm::make_filter_range(decisions, uses_constant_bank)) {
    bytes += decision.object->shape->size;
  }
  return bytes;
}

std::optional<Diagnostic> check_constant_bank(llvm::ArrayRef<Decision> decisions) {
  const uint64_t bytes = constant_bytes_of(decisions);
  if (bytes <= constant_bank_size) return std::nullopt;
  std::vector<const Object*> objects;
  for (const Decision& decision : llvm::make_filter_range(decisions, uses_constant_bank)) {
    objects.push_back(decision.object);
  }
  llvm::stable_sort(objects, [](auto* a, auto* b) { return a->shape->size > b->shape->size; });
  Objection notes;
  for (const Object* object : llvm::ArrayRef(objects).take_front(most_listed_objects)) {
    notes.push_back({object->place, llvm::formatv("{0} takes {1} bytes", quote(object->name),
                                                  object->shape->size)});
  }
  notes.push_back({{}, "make the largest objects __device__, which has no such limit"});
  return refusal(*objects.front(),
                 llvm::formatv("{0} and the other __constant__ objects take {1} bytes, but the "
                               "constant bank holds {2} (64 KiB)",
                               quote(objects.front()->name), bytes, constant_bank_size),
                 std::move(notes));
}

}  // namespace cuctor
