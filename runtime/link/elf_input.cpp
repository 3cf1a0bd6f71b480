#include "elf_input.h"

#include <algorithm>
#include <cstring>

namespace cuctor::link {
namespace {

std::string_view slice(std::string_view bytes, std::size_t offset, std::size_t size) {
  return bytes.substr(std::min(offset, bytes.size()), size);
}

/// Zero where `bytes` end too soon. The members of an archive are not aligned.
template <class T>
T item_at(std::string_view bytes, std::size_t index) {
  T item{};
  const std::string_view part = slice(bytes, index * sizeof item, sizeof item);
  if (part.size() == sizeof item) part.copy(reinterpret_cast<char*>(&item), sizeof item);
  return item;
}

std::string_view string_at(std::string_view strings, std::size_t offset) {
  const std::string_view rest = slice(strings, offset, std::string_view::npos);
  return rest.substr(0, rest.find('\0'));
}

/// For x86-64, where an operand's displacement follows the opcode and the ModRM byte.
bool is_load_or_store(const Elf64_Rela& relocation, std::string_view code) {
  constexpr unsigned char lea = 0x8d;
  const auto opcode = item_at<unsigned char>(code, relocation.r_offset - 2);
  const auto mode = item_at<unsigned char>(code, relocation.r_offset - 1);
  const bool is_relative_to_rip = (mode & 0xc7) == 0x05;
  return ELF64_R_TYPE(relocation.r_info) == R_X86_64_PC32 && is_relative_to_rip && opcode != lea;
}

}  // namespace

ElfInput::ElfInput(std::string_view bytes) : header(item_at<Elf64_Ehdr>(bytes, 0)) {
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_shoff == 0)
    return;
  const std::string_view sections = slice(bytes, header.e_shoff, std::string_view::npos);
  const auto section = [&](std::size_t index) { return item_at<Elf64_Shdr>(sections, index); };
  const auto contents = [&](std::size_t index) {
    return slice(bytes, section(index).sh_offset, section(index).sh_size);
  };
  // The first section has the numbers that are too large for the header.
  const std::size_t count = std::min<std::size_t>(
      header.e_shnum != 0 ? header.e_shnum : section(0).sh_size, sections.size());
  const std::string_view section_names =
      contents(header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : section(0).sh_link);

  std::size_t first_symbol = 0;
  for (std::size_t i = 0; i != count; ++i) {
    const Elf64_Shdr table = section(i);
    has_device_code |= string_at(section_names, table.sh_name) == ".nvFatBinSegment";
    if (table.sh_type != (header.e_type == ET_DYN ? SHT_DYNSYM : SHT_SYMTAB)) continue;
    const std::string_view entries = contents(i);
    const std::string_view names = contents(table.sh_link);
    first_symbol = table.sh_info;
    for (std::size_t j = first_symbol; j < entries.size() / sizeof(Elf64_Sym); ++j) {
      const auto symbol = item_at<Elf64_Sym>(entries, j);
      const bool is_writable =
          symbol.st_shndx >= SHN_LORESERVE || (section(symbol.st_shndx).sh_flags & SHF_WRITE) != 0;
      symbols.push_back(
          {string_at(names, symbol.st_name), symbol.st_shndx == SHN_UNDEF,
           ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL || symbol.st_shndx == SHN_COMMON,
           ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && is_writable});
    }
  }

  if (has_device_code || header.e_type != ET_REL || header.e_machine != EM_X86_64) return;
  for (std::size_t i = 0; i != count; ++i) {
    const Elf64_Shdr table = section(i);
    if (table.sh_type != SHT_RELA || (section(table.sh_info).sh_flags & SHF_EXECINSTR) == 0)
      continue;
    const std::string_view entries = contents(i);
    const std::string_view code = contents(table.sh_info);
    for (std::size_t j = 0; j != entries.size() / sizeof(Elf64_Rela); ++j) {
      const auto relocation = item_at<Elf64_Rela>(entries, j);
      const std::size_t index = ELF64_R_SYM(relocation.r_info) - first_symbol;
      if (index < symbols.size()) symbols[index].is_accessed |= is_load_or_store(relocation, code);
    }
  }
}

}  // namespace cuctor::link
