#include "table_object.h"

#include <array>
#include <cstdint>
#include <string_view>

namespace cuctor::link {
namespace {

enum Section : std::uint16_t { none, table, relocations, symbols, names, stack, section_count };

template <class T>
void append(std::string& bytes, const T& item) {
  bytes.append(reinterpret_cast<const char*>(&item), sizeof item);
}

}  // namespace

std::string table_object(const PlainUses& uses, const Elf64_Ehdr& model, bool is_program) {
  std::array<std::string, section_count> contents;
  const auto add_name = [&](std::string_view name) {
    const auto offset = static_cast<Elf64_Word>(contents[names].size());
    contents[names].append(name).push_back('\0');
    return offset;
  };
  const auto add_symbol = [&](std::string_view name, Section where, unsigned char visibility) {
    // A weak reference cannot make a link fail.
    const unsigned char info =
        where == none ? ELF64_ST_INFO(STB_WEAK, STT_NOTYPE) : ELF64_ST_INFO(STB_GLOBAL, STT_OBJECT);
    append(contents[symbols],
           Elf64_Sym{add_name(name), info, visibility, where, 0, contents[where].size()});
  };
  append(contents[symbols], Elf64_Sym{add_name("")});

  const Elf64_Word address = model.e_machine == EM_AARCH64 ? R_AARCH64_ABS64
                             : model.e_machine == EM_PPC64 ? R_PPC64_ADDR64
                                                           : R_X86_64_64;
  using Row = std::array<std::uint64_t, 2>;
  for (const auto& [name, is_certain] : uses) {
    const std::size_t index = contents[symbols].size() / sizeof(Elf64_Sym);
    append(contents[relocations], Elf64_Rela{contents[table].size(), ELF64_R_INFO(index, address)});
    append(contents[table], Row{0, is_certain ? 2U : 1U});
    add_symbol(name, none, STV_DEFAULT);
  }
  append(contents[table], Row{});
  add_symbol("cuctor_plain_uses", table, STV_HIDDEN);
  if (is_program) add_symbol("cuctor_plain_uses_of_program", table, STV_DEFAULT);

  std::array<Elf64_Shdr, section_count> sections{};
  sections[table] = {add_name(".data"), SHT_PROGBITS, SHF_ALLOC | SHF_WRITE};
  sections[relocations] = {add_name(".rela.data"), SHT_RELA, 0, 0, 0, 0, symbols, table, 0,
                           sizeof(Elf64_Rela)};
  sections[symbols] = {add_name(".symtab"), SHT_SYMTAB, 0, 0, 0, 0, names, 1, 0, sizeof(Elf64_Sym)};
  sections[names] = {add_name(".strtab"), SHT_STRTAB};
  // Without it the linker would make the stack executable.
  sections[stack] = {add_name(".note.GNU-stack"), SHT_PROGBITS};

  Elf64_Ehdr header = model;
  header.e_shoff = sizeof header;
  header.e_shnum = section_count;
  header.e_shstrndx = names;
  std::string body;
  for (std::size_t i = table; i != section_count; ++i) {
    sections[i].sh_offset = sizeof header + sizeof sections + body.size();
    sections[i].sh_size = contents[i].size();
    sections[i].sh_addralign = i < names ? sizeof(std::uint64_t) : 1;
    body += contents[i];
  }
  std::string file;
  append(file, header);
  append(file, sections);
  return file + body;
}

}  // namespace cuctor::link
