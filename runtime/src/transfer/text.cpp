#include "transfer/text.h"

#include <link.h>

namespace cuctor::detail {
namespace {

using Loose = Image::Loose;

std::optional<Range> find_read_only_segment(Address address) {
  struct Search {
    Address address;
    std::optional<Range> segment;
  } search{address, std::nullopt};
  const auto visit = [](dl_phdr_info* binary, std::size_t, void* data) {
    Search& search = *static_cast<Search*>(data);
    for (int i = 0; i != binary->dlpi_phnum; ++i) {
      const ElfW(Phdr) & header = binary->dlpi_phdr[i];
      const Range segment{binary->dlpi_addr + header.p_vaddr, header.p_memsz};
      if (header.p_type == PT_LOAD && (header.p_flags & (PF_R | PF_W)) == PF_R &&
          segment.contains(search.address)) {
        search.segment = segment;
        return 1;
      }
    }
    return 0;
  };
  dl_iterate_phdr(visit, &search);
  return search.segment;
}

/// Reading past a literal, into the padding that AddressSanitizer puts around it, is deliberate.
/// The access is volatile so that loops over it do not become calls that the sanitizer checks.
__attribute__((no_sanitize("address"))) unsigned char peek(Address address) {
  return *static_cast<const volatile unsigned char*>(pointer_to(address));
}

bool is_null_character(Address address, std::size_t char_size) {
  for (std::size_t i = 0; i != char_size; ++i) {
    if (peek(address + i) != 0) return false;
  }
  return true;
}

/// The whole strings within `margin` bytes of `pointer`, and the one that it may be the end of.
Range strings_around(const Loose& pointer, std::size_t margin, Range segment) {
  const std::size_t step = pointer.char_size;
  const auto whole_characters = [&](std::size_t size) { return size - size % step; };
  const std::size_t before = pointer.target - segment.begin;
  const std::size_t after = segment.end() - pointer.target;
  Address begin = pointer.target - whole_characters(std::min(margin + step, before));
  while (begin - segment.begin >= step && !is_null_character(begin - step, step)) begin -= step;
  Address end = pointer.target + whole_characters(std::min(margin, after));
  while (segment.end() - end >= step) {
    end += step;
    if (is_null_character(end - step, step)) break;
  }
  return {begin, end - begin};
}

/// Text that is copied in one piece, and the pointers into it.
struct Run {
  Range text;
  std::vector<Loose> pointers;
};

/// Adds `text` to the last run, after merging all the runs that it touches.
void extend(std::vector<Run>& runs, Range text) {
  std::vector<Loose> pointers;
  for (; !runs.empty() && runs.back().text.end() >= text.begin; runs.pop_back()) {
    Run& last = runs.back();
    const Address begin = std::min(text.begin, last.text.begin);
    text = {begin, std::max(text.end(), last.text.end()) - begin};
    last.pointers.insert(last.pointers.end(), pointers.begin(), pointers.end());
    pointers = std::move(last.pointers);
  }
  runs.push_back({text, std::move(pointers)});
}

}  // namespace

void copy_text(Image& image, const Symbols& symbols) {
  std::size_t margin = 0;
  for (const Image::Root& root : image.roots) margin = std::max(margin, root.object->text_extent);

  std::vector<Run> runs;
  std::vector<Loose> rest;
  std::optional<Range> segment;
  const Loose* previous = nullptr;
  for (const Loose& pointer : image.loose) {
    const bool may_be_text = pointer.kind == Loose::Kind::text && !symbols.holding(pointer.target);
    if (may_be_text && !(segment && segment->reaches(pointer.target))) {
      segment = find_read_only_segment(pointer.target);
    }
    if (!may_be_text || !segment) {
      rest.push_back(pointer);
      continue;
    }
    // Many pointers into one long string must not each walk the whole of it.
    const bool is_covered = previous != nullptr && previous->char_size == pointer.char_size &&
                            runs.back().text.contains(pointer.target + margin);
    if (!is_covered) extend(runs, strings_around(pointer, margin, *segment));
    runs.back().pointers.push_back(pointer);
    previous = &pointer;
  }
  image.loose = std::move(rest);

  for (const auto& [text, pointers] : runs) {
    const std::size_t offset = align_like(image.heap_size(), text.begin, image.heap_alignment);
    image.extend_to(image.heap_start + offset + text.size);
    for (std::size_t i = 0; i != text.size; ++i) image.heap()[offset + i] = peek(text.begin + i);
    for (const Loose& pointer : pointers) {
      image.point_into_heap(pointer.slot, offset + (pointer.target - text.begin));
    }
  }
}

}  // namespace cuctor::detail
