#include "process/relocations.h"

#include "platform/cuda_calls.h"
#include "platform/failure.h"
#include "process/process_state.h"

namespace cuctor::detail {
namespace {

constexpr const char* for_host_memory =
    "keep the data in a std::vector, in a device object or in managed memory, or mark the field "
    "CUCTOR_HOST_POINTER if the device never follows it";

class Resolver {
 public:
  Resolver(const Snapshot& snapshot, const std::vector<Address>& heaps, const Symbols& symbols)
      : snapshot_(snapshot), heaps_(heaps), symbols_(symbols) {}

  Address resolve(const Relocation& relocation) const {
    switch (relocation.kind) {
      case Relocation::Kind::unowned:
        return resolve_unowned(relocation);
      case Relocation::Kind::cuda_memory:
        return resolve_cuda_memory(relocation);
      case Relocation::Kind::other_heap:
        return heaps_[relocation.snapshot] + relocation.detail;
      case Relocation::Kind::function:
        refuse(relocation, "points to a host function",
               "make the constructor __device__, so that it takes a device function's address, or "
               "mark the field CUCTOR_HOST_POINTER if the device never calls it");
      case Relocation::Kind::array_of_unknown_extent:
        refuse(relocation, "owns an array of unknown length",
               "use a std::vector, or call new[] in the object's constructor, in this binary");
      case Relocation::Kind::ambiguous:
        break;
    }
    refuse_as_ambiguous(relocation);
  }

 private:
  Address resolve_unowned(const Relocation& relocation) const {
    const std::optional<Range> holding = symbols_.holding(relocation.target);
    std::optional<Range> ending = symbols_.ending_at(relocation.target);
    // Any variable may follow a twin that has no guard byte, so its end needs a witness.
    if (ending && !symbols_.has_guard(ending->begin) && !also_points_into(relocation, *ending)) {
      ending.reset();
    }
    if (holding) {
      const Address address = resolve_in(relocation, *holding);
      if (ending && resolve_in(relocation, *ending) != address) refuse_as_ambiguous(relocation);
      return address;
    }
    if (ending) return resolve_in(relocation, *ending);
    if (symbols_.is_managed(relocation.target)) return relocation.target;

    for (const Member* member = ProcessState::get().first_member(); member != nullptr;
         member = member->next) {
      Address address = 0;
      require(member->translate(relocation.target, &address), relocation, "cudaGetSymbolAddress");
      if (address != 0) return address;
    }
    // The program may have called cudaHostRegister since the object was constructed.
    for (const bool is_end : {false, true}) {
      const std::optional<Allocation> allocation = find_allocation(relocation, is_end);
      if (allocation && allocation->is_host_memory) return resolve_mapped(relocation, is_end);
    }
    refuse(relocation, "points to host memory that no device object owns", for_host_memory);
  }

  Address resolve_cuda_memory(const Relocation& relocation) const {
    if (symbols_.is_managed(relocation.target)) return relocation.target;
    const std::optional<Allocation> allocation = find_allocation(relocation, relocation.is_end);
    if (!allocation || allocation->id != relocation.detail) {
      refuse(relocation, "points to CUDA memory that has been freed, or was lost with its context",
             "keep the data in a std::vector, which is copied to each context");
    }
    return resolve_mapped(relocation, relocation.is_end);
  }

  Address resolve_mapped(const Relocation& relocation, bool is_end) const {
    const Address step = is_end ? 1 : 0;
    CUdeviceptr address = 0;
    const CUresult result = Driver::get()->get_pointer_attribute(
        &address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, relocation.target - step);
    if (result == CUDA_ERROR_INVALID_VALUE) {
      refuse(relocation, "points to CUDA memory that this context cannot reach",
             "keep the data in a std::vector or in managed memory, or enable peer access first");
    }
    require(to_error(result), relocation, "cuPointerGetAttribute");
    return address + step;
  }

  Address resolve_in(const Relocation& relocation, Range twin) const {
    Address address = 0;
    require(translate(twin, relocation.target, address), relocation, "cudaGetSymbolAddress");
    return address;
  }

  std::optional<Allocation> find_allocation(const Relocation& relocation, bool is_end) const {
    std::optional<Allocation> allocation;
    require(Driver::get()->find_allocation(relocation.target - (is_end ? 1 : 0), allocation),
            relocation, "cuPointerGetAttributes");
    return allocation;
  }

  /// Whether the object that holds `relocation`, or the heap if that does, has a pointer inside
  /// `twin`.
  bool also_points_into(const Relocation& relocation, Range twin) const {
    const auto& [image, relocations] = snapshot_;
    const std::size_t root = image.root_at(relocation.slot);
    const Range slots = root == image.roots.size() ? Range{image.heap_start, image.heap_size()}
                                                   : Range{image.roots[root].start.value_or(0),
                                                           image.roots[root].object->size};
    auto other =
        std::partition_point(relocations.begin(), relocations.end(),
                             [&](const Relocation& each) { return each.target < twin.begin; });
    for (; other != relocations.end() && twin.contains(other->target); ++other) {
      if (slots.contains(other->slot)) return true;
    }
    return false;
  }

  void require(cudaError_t error, const Relocation& relocation, const char* call) const {
    if (error == cudaSuccess) return;
    check(error, snapshot_.image.path_to(relocation.slot).object->place, "upload", call);
  }

  [[noreturn]] void refuse_as_ambiguous(const Relocation& relocation) const {
    refuse(relocation, "is both the end of one array and the start of another",
           "keep an index or a count in place of one of the pointers");
  }

  [[noreturn]] void refuse(const Relocation& relocation, const char* cause,
                           const char* advice) const {
    const Image::Path path = snapshot_.image.path_to(relocation.slot);
    throw make_failure(path.object->place, cudaErrorInvalidDevicePointer, "upload",
                       format("'%s' %s", path.text.c_str(), cause), advice);
  }

  const Snapshot& snapshot_;
  const std::vector<Address>& heaps_;
  const Symbols& symbols_;
};

}  // namespace

void relocate_snapshot(Snapshots& snapshots, std::size_t index, const std::vector<Address>& heaps,
                       const Symbols& symbols) {
  Snapshot& snapshot = snapshots[index];
  const Resolver resolver(snapshot, heaps, symbols);
  snapshot.image.move_heap(heaps[index]);
  for (const Relocation& relocation : snapshot.relocations) {
    store_word(&snapshot.image.bytes[relocation.slot], resolver.resolve(relocation));
  }
}

cudaError_t translate(Range twin, Address host, Address& device) {
  void* start = nullptr;
  const cudaError_t error = real::get_symbol_address(&start, pointer_to(twin.begin));
  device = address_of(start) + (host - twin.begin);
  return error;
}

}  // namespace cuctor::detail
