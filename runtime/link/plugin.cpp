// A plug-in for GNU ld and gold. No CUDA compiler sees a plain C++ file, so only the linker can
// tell that one names a device variable. This adds an input that lists such variables, and one that
// says that the list is complete. It claims only inputs that need other names to chain wrappers.

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <deque>
#include <set>

#include "command_line.h"
#include "elf_input.h"
#include "linker_interface.h"
#include "lto_inputs.h"
#include "other_plugin.h"
#include "table_object.h"
#include "wrapper_chains.h"

namespace cuctor::link {
namespace {

/// An input that the link gets in place of one that is claimed.
struct Replacement {
  std::string bytes;
  std::vector<ClaimedSymbol> symbols;
};

struct Link {
  bool is_started = false;
  int output = executable;
  decltype(Offer::add_symbols) add_symbols = nullptr;
  decltype(Offer::add_input_file) add_input_file = nullptr;
  decltype(Offer::message) message = nullptr;
  OtherPlugin other;

  /// What files with device code define. The runtime knows which are device variables.
  std::set<std::string, std::less<>> variables;
  /// All that the other files name.
  PlainUses named;
  Elf64_Ehdr model{};

  WrapperChains chains;
  std::deque<Replacement> replacements;
};

Link& this_link() {
  static Link link;
  return link;
}

Status fail(const char* what, const char* file) {
  this_link().message(error_level, "cuctor: cannot %s %s: %s", what, file, std::strerror(errno));
  return failure;
}

/// Not a vtable, a guard, a static of a function, or the like.
bool may_be_device_variable(std::string_view name) {
  const std::string_view start = name.substr(0, 3);
  return start != "_ZT" && start != "_ZG" && start != "_ZZ" && start != "DW.";
}

/// A file that has such a call may want no more of a variable than its address.
bool takes_symbol(std::string_view function) {
  const auto has = [&](const char* part) { return function.find(part) != std::string_view::npos; };
  return (function.substr(0, 4) == "cuda" && has("Symbol")) || has("6cuctor");
}

void note(const ElfInput& input) {
  Link& link = this_link();
  if (input.header.e_type == ET_REL && !input.symbols.empty()) link.model = input.header;
  if (input.has_device_code) {
    for (const ElfInput::Symbol& symbol : input.symbols) {
      if (symbol.is_variable && may_be_device_variable(symbol.name))
        link.variables.emplace(symbol.name);
    }
    return;
  }
  if (input.header.e_type != ET_REL) return;
  bool has_symbol_call = false;
  for (const ElfInput::Symbol& symbol : input.symbols)
    has_symbol_call |= symbol.is_undefined && takes_symbol(symbol.name);
  // A file defines an inline variable that has a constructor, whether or not it uses it.
  for (const auto& [name, is_undefined, is_weak, is_variable, is_accessed] : input.symbols) {
    if (is_undefined || is_variable)
      link.named[std::string(name)] |= is_undefined && (is_accessed || !has_symbol_call);
  }
}

/// Returns whether the table can list all that they name.
bool note_lto_inputs() {
  Link& link = this_link();
  if (link.other.resolution_file.empty()) return link.other.path.empty();
  const auto inputs = read_lto_inputs(link.other.resolution_file);
  if (!inputs) return false;
  std::vector<std::string_view> vanishing;
  for (const auto& [has_device_code, symbols, functions] : *inputs) {
    const bool has_symbol_call =
        std::any_of(functions.begin(), functions.end(), takes_symbol) ||
        std::any_of(symbols.begin(), symbols.end(),
                    [](const LtoInput::Symbol& symbol) { return takes_symbol(symbol.name); });
    for (const auto& [name, is_undefined, may_vanish] : symbols) {
      if (may_vanish) vanishing.push_back(name);
      if (!has_device_code) {
        link.named[name] |= is_undefined && !has_symbol_call;
      } else if (!is_undefined && may_be_device_variable(name)) {
        link.variables.insert(name);
      }
    }
  }
  bool is_complete = true;
  for (const std::string_view name : vanishing) {
    const auto use = link.named.find(name);
    if (use == link.named.end() || link.variables.count(name) == 0) continue;
    link.named.erase(use);
    is_complete = false;
  }
  return is_complete;
}

std::string beside_plugin(const char* name) {
  Dl_info plugin{};
  dladdr(&this_link(), &plugin);
  const std::string path = plugin.dli_fname;
  return path.substr(0, path.rfind('/') + 1) + name;
}

/// The linker goes on as if it had read `bytes`, which it gets once it has read all other inputs.
Status replace(const InputFile& file, std::string bytes) {
  Link& link = this_link();
  Replacement& replacement = link.replacements.emplace_back();
  replacement.bytes = std::move(bytes);
  for (const ElfInput::Symbol& symbol : ElfInput(replacement.bytes).symbols) {
    // Such a definition would displace another file's, and then be discarded as its duplicate.
    if (symbol.is_weak && !symbol.is_undefined) continue;
    const ClaimedSymbol::Kind kind = symbol.is_weak        ? ClaimedSymbol::weakly_undefined
                                     : symbol.is_undefined ? ClaimedSymbol::undefined
                                                           : ClaimedSymbol::defined;
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): ELF ends it with a zero.
    replacement.symbols.push_back({symbol.name.data(), nullptr, kind});
  }
  return link.add_symbols(file.handle, static_cast<int>(replacement.symbols.size()),
                          replacement.symbols.data());
}

/// A file in memory leaves nothing behind, however the linker ends.
Status add_input(const std::string& bytes) {
  const int file = memfd_create("cuctor", MFD_CLOEXEC);
  if (file < 0 || write(file, bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size()))
    return fail("write", "an input");
  return this_link().add_input_file(("/proc/self/fd/" + std::to_string(file)).c_str());
}

Status claim_file(const InputFile* file, int* is_claimed) {
  *is_claimed = 0;
  if (file->size == 0) return success;
  const off_t lead = file->offset % sysconf(_SC_PAGESIZE);
  void* memory = mmap(nullptr, lead + file->size, PROT_READ, MAP_PRIVATE, file->descriptor,
                      file->offset - lead);
  if (memory == MAP_FAILED) return fail("read", file->name);
  const std::string_view bytes(static_cast<const char*>(memory) + lead, file->size);
  const ElfInput input(bytes);
  note(input);
  std::optional<std::string> renamed = this_link().chains.rename(input, bytes);
  munmap(memory, lead + file->size);
  *is_claimed = renamed ? 1 : 0;
  return renamed ? replace(*file, std::move(*renamed)) : success;
}

Status all_symbols_read() {
  const Link& link = this_link();
  for (const Replacement& replacement : link.replacements) {
    if (add_input(replacement.bytes) != success) return failure;
  }
  if (link.output == relocatable) return success;
  for (const std::string& function : link.chains.unchained()) {
    link.message(error_level,
                 "cuctor: this link wraps %s, as cuctor does, so its wrapper must be in an object "
                 "or an archive of this link, and be compiled without LTO",
                 function.c_str());
  }
  if (note_lto_inputs() && link.add_input_file(beside_plugin("all-seen.o").c_str()) != success)
    return failure;
  PlainUses uses;
  for (const std::string& name : link.variables) {
    if (const auto use = link.named.find(name); use != link.named.end()) uses.insert(*use);
  }
  if (uses.empty()) return success;
  return add_input(table_object(uses, link.model, link.output != shared_library));
}

}  // namespace

extern "C" __attribute__((visibility("default"))) Status onload(const Offer* offer) {
  Link& link = this_link();
  // A command may have the flag twice.
  if (link.is_started) return success;
  link.is_started = true;
  const std::vector<std::string> command_line = read_command_line();
  link.other = find_other_plugin(command_line);
  if (void* displaced = load_if_displaced(link.other))
    return reinterpret_cast<decltype(&onload)>(dlsym(displaced, "onload"))(offer);
  link.chains = WrapperChains(command_line, beside_plugin("link-flags"));
  for (; offer->tag != end_tag; ++offer) {
    if (offer->tag == output_tag) link.output = offer->value;
    if (offer->tag == claim_file_tag) offer->on_claim_file(claim_file);
    if (offer->tag == all_symbols_read_tag) offer->on_all_symbols_read(all_symbols_read);
    if (offer->tag == add_symbols_tag) link.add_symbols = offer->add_symbols;
    if (offer->tag == add_input_file_tag) link.add_input_file = offer->add_input_file;
    if (offer->tag == message_tag) link.message = offer->message;
  }
  return success;
}

}  // namespace cuctor::link
