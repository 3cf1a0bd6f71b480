#include "links.h"

#include "cuda_calls.h"
#include "failure.h"
#include "hub.h"

namespace cuctor::detail {
namespace {

constexpr const char* for_host_memory =
    "keep the data in a std::vector, in a device object or in managed memory, or mark the field "
    "CUCTOR_HOST_POINTER if the device never follows it";

class Resolver {
 public:
  Resolver(const Snapshot& snapshot, const std::vector<Address>& heaps, const Symbols& symbols)
      : snapshot_(snapshot), heaps_(heaps), symbols_(symbols) {}

  Address resolve(const Link& link) const {
    switch (link.kind) {
      case Link::Kind::unowned:
        return resolve_unowned(link);
      case Link::Kind::cuda_memory:
        return resolve_cuda_memory(link);
      case Link::Kind::other_heap:
        return heaps_[link.snapshot] + link.detail;
      case Link::Kind::function:
        refuse(link, "points to a host function",
               "make the constructor __device__, so that it takes a device function's address, or "
               "mark the field CUCTOR_HOST_POINTER if the device never calls it");
      case Link::Kind::array_of_unknown_extent:
        refuse(link, "owns an array of unknown length",
               "use a std::vector, or call new[] in the object's constructor, in this binary");
      case Link::Kind::ambiguous:
        break;
    }
    refuse_as_ambiguous(link);
  }

 private:
  Address resolve_unowned(const Link& link) const {
    const std::optional<Range> holding = symbols_.holding(link.target);
    std::optional<Range> ending = symbols_.ending_at(link.target);
    // Any variable may follow a twin that has no guard byte, so its end needs a witness.
    if (ending && !symbols_.has_guard(ending->begin) && !also_points_into(link, *ending)) {
      ending.reset();
    }
    if (holding) {
      const Address address = resolve_in(link, *holding);
      if (ending && resolve_in(link, *ending) != address) refuse_as_ambiguous(link);
      return address;
    }
    if (ending) return resolve_in(link, *ending);
    if (symbols_.is_managed(link.target)) return link.target;

    for (const Member* member = Hub::get().first_member(); member != nullptr;
         member = member->next) {
      Address address = 0;
      require(member->translate(link.target, &address), link, "cudaGetSymbolAddress");
      if (address != 0) return address;
    }
    // The program may have called cudaHostRegister since the object was constructed.
    for (const bool is_end : {false, true}) {
      const std::optional<Allocation> allocation = find_allocation(link, is_end);
      if (allocation && allocation->is_host_memory) return resolve_mapped(link, is_end);
    }
    refuse(link, "points to host memory that no device object owns", for_host_memory);
  }

  Address resolve_cuda_memory(const Link& link) const {
    if (symbols_.is_managed(link.target)) return link.target;
    const std::optional<Allocation> allocation = find_allocation(link, link.is_end);
    if (!allocation || allocation->id != link.detail) {
      refuse(link, "points to CUDA memory that has been freed, or was lost with its context",
             "keep the data in a std::vector, which is copied to each context");
    }
    return resolve_mapped(link, link.is_end);
  }

  Address resolve_mapped(const Link& link, bool is_end) const {
    const Address step = is_end ? 1 : 0;
    CUdeviceptr address = 0;
    const CUresult result = Driver::get()->get_pointer_attribute(
        &address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, link.target - step);
    if (result == CUDA_ERROR_INVALID_VALUE) {
      refuse(link, "points to CUDA memory that this context cannot reach",
             "keep the data in a std::vector or in managed memory, or enable peer access first");
    }
    require(to_error(result), link, "cuPointerGetAttribute");
    return address + step;
  }

  Address resolve_in(const Link& link, Range twin) const {
    Address address = 0;
    require(translate(twin, link.target, address), link, "cudaGetSymbolAddress");
    return address;
  }

  std::optional<Allocation> find_allocation(const Link& link, bool is_end) const {
    std::optional<Allocation> allocation;
    require(Driver::get()->find_allocation(link.target - (is_end ? 1 : 0), allocation), link,
            "cuPointerGetAttributes");
    return allocation;
  }

  /// Whether the object that holds `link`, or the heap if that does, has a pointer inside `twin`.
  bool also_points_into(const Link& link, Range twin) const {
    const auto& [image, links] = snapshot_;
    const std::size_t root = image.root_at(link.slot);
    const Range slots = root == image.roots.size() ? Range{image.heap_start, image.heap_size()}
                                                   : Range{image.roots[root].start.value_or(0),
                                                           image.roots[root].object->size};
    auto other = std::partition_point(links.begin(), links.end(),
                                      [&](const Link& each) { return each.target < twin.begin; });
    for (; other != links.end() && twin.contains(other->target); ++other) {
      if (slots.contains(other->slot)) return true;
    }
    return false;
  }

  void require(cudaError_t error, const Link& link, const char* call) const {
    if (error == cudaSuccess) return;
    check(error, snapshot_.image.path_to(link.slot).object->place, "upload", call);
  }

  [[noreturn]] void refuse_as_ambiguous(const Link& link) const {
    refuse(link, "is both the end of one array and the start of another",
           "keep an index or a count in place of one of the pointers");
  }

  [[noreturn]] void refuse(const Link& link, const char* cause, const char* advice) const {
    const Image::Path path = snapshot_.image.path_to(link.slot);
    throw make_failure(path.object->place, cudaErrorInvalidDevicePointer, "upload",
                       format("'%s' %s", path.text.c_str(), cause), advice);
  }

  const Snapshot& snapshot_;
  const std::vector<Address>& heaps_;
  const Symbols& symbols_;
};

}  // namespace

void link_snapshot(Snapshots& snapshots, std::size_t index, const std::vector<Address>& heaps,
                   const Symbols& symbols) {
  Snapshot& snapshot = snapshots[index];
  const Resolver resolver(snapshot, heaps, symbols);
  snapshot.image.move_heap(heaps[index]);
  for (const Link& link : snapshot.links) {
    store_word(&snapshot.image.bytes[link.slot], resolver.resolve(link));
  }
}

cudaError_t translate(Range twin, Address host, Address& device) {
  void* start = nullptr;
  const cudaError_t error = real::get_symbol_address(&start, pointer_to(twin.begin));
  device = address_of(start) + (host - twin.begin);
  return error;
}

}  // namespace cuctor::detail
