#include "device/relocator.h"

#include "device/placement.h"
#include "platform/loader.h"

namespace cuctor::detail {
namespace {

using Kind = Field::Kind;

}  // namespace

Obstacle Relocator::to_device(const Field& field, Byte* bytes) {
  const Address target = load_word(bytes);
  if (target == 0) return Obstacle::none;
  Address device = target + recent_distance_;
  const bool is_code = field.kind == Kind::function || field.kind == Kind::vtable;
  const Obstacle obstacle =
      !is_code && recent_.contains(target) ? Obstacle::none : relocate(field, target, device);
  if (obstacle != Obstacle::none) return obstacle;
  for_each_address_in(field, [&](std::size_t word) {
    store_word(bytes + word, load_word(bytes + word) + (device - target));
  });
  return Obstacle::none;
}

Obstacle Relocator::relocate(const Field& field, Address target, Address& device) {
  if (field.kind == Kind::function || field.kind == Kind::vtable) {
    const bool is_function = field.kind == Kind::function;
    const std::optional<Address> found = is_function ? find_function(target) : find_vtable(target);
    device = found.value_or(target);
    // What no binary holds is the index of a virtual function, or came from the device.
    if (found || !find_segment(target)) return Obstacle::none;
    return is_function ? Obstacle::unlisted_function : Obstacle::unlisted_class;
  }
  device = target;
  Obstacle obstacle = Obstacle::host_memory;
  if (!is_container(field.kind) && field.kind != Kind::link) {
    obstacle = relocate_data(field, target, device);
  } else if (const Block* block = image_.find(target)) {
    device = replica_.address_of(*block) + (target - block->host.begin);
    return Obstacle::none;
  }
  if (field.kind == Kind::link) return Obstacle::none;
  if (obstacle != Obstacle::host_memory) return obstacle;
  // The driver does not know the device's heap, into which a kernel may have pointed it.
  if (!is_readable(target)) return replica_.record.value.has_fetched() ? Obstacle::none : obstacle;
  if (field.kind == Kind::unique_array) return Obstacle::unknown_length;
  if (field.element.first_row != dynamic) return obstacle;
  const Address vtable = peek_word(target & ~(word_size - 1));
  return DynamicType::of(vtable) && !find_vtable(vtable) ? Obstacle::unlisted_class : obstacle;
}

Obstacle Relocator::relocate_data(const Field& field, Address target, Address& device) {
  const Block* own = image_.find(target);
  const bool is_in_own_block = own != nullptr && own->holder != 0;
  Obstacle obstacle =
      is_in_own_block ? Obstacle::host_memory : relocate_into_variable(field, target, device);
  if (obstacle == Obstacle::host_memory) obstacle = relocate_into_block(field, target, device);
  if (obstacle == Obstacle::host_memory) obstacle = relocate_into_cuda_memory(target, device);
  for (const Member* member = ProcessState::get().first_member();
       member != nullptr && obstacle == Obstacle::host_memory; member = member->next) {
    Address address = 0;
    task_.check(member->translate(target, &address), "cudaGetSymbolAddress");
    if (address != 0) std::tie(device, obstacle) = std::pair(address, Obstacle::none);
  }
  return obstacle == Obstacle::host_memory ? relocate_into_read_only_data(field, target, device)
                                           : obstacle;
}

Obstacle Relocator::relocate_into_block(const Field& field, Address target, Address& device) {
  bool is_of_other_file = false;
  // The device address of `target`, by the block that reaches `inside` and is not an object itself.
  const auto by_block_at = [&](Address inside, bool must_contain) -> std::optional<Address> {
    const auto fits = [&](const Block* block) {
      return block != nullptr && block->holder != 0 &&
             (!must_contain || block->host.contains(inside));
    };
    const auto in = [&](Replica& replica, const Block& block) {
      const Address distance = replica.address_of(block) - block.host.begin;
      is_of_other_file |= replica.record.unit != replica_.record.unit;
      if (block.host.size != 0 && !is_of_other_file)
        std::tie(recent_, recent_distance_) =
            std::pair(Range{block.host.begin + 1, block.host.size - 1}, distance);
      return target + distance;
    };
    const auto in_other = [&](Record& record, const std::shared_ptr<const Image>& image,
                              const Block& block) -> std::optional<Address> {
      Replica* other = context_.replica_of(record);
      if (other == nullptr) return std::nullopt;
      if (other->placement_of(block) == nullptr) place(task_, *other, image);
      return in(*other, block);
    };
    if (const Block* block = image_.find(inside); fits(block)) return in(replica_, *block);
    // An inline object has a turn for each module, and only that of this one has its code
    // addresses.
    const Turn* turn = nullptr;
    for (std::size_t i = 0; turns_ != nullptr && i != turns_->size(); ++i) {
      const Turn& each = (*turns_)[i];
      if (fits(each.image->find(inside)) &&
          (turn == nullptr || each.record->module == replica_.record.module))
        turn = &each;
    }
    if (turn != nullptr) return in_other(*turn->record, turn->image, *turn->image->find(inside));
    const auto [record, block] = context_.registry.find_owner(inside, &replica_.record);
    return fits(block) ? in_other(*record, record->value.image(), *block) : std::nullopt;
  };
  // Allocators such as jemalloc leave no gap, so that one block's end may be the start of another.
  const std::optional<Address> as_end = by_block_at(target - 1, true);
  const std::optional<Address> as_start = by_block_at(target, as_end.has_value());
  if (!as_start && !as_end) return Obstacle::host_memory;
  device = as_start ? *as_start : *as_end;
  if (as_end.value_or(device) != device) return Obstacle::ambiguous_end;
  return is_of_other_file ? other_files_.check(field, target) : Obstacle::none;
}

Address Relocator::address_in(const Registry::Variable& variable, Address target) {
  const bool is_own = variable.host == replica_.record.host;
  const Address symbol = is_own ? replica_.symbol : context_.find_symbol(task_, variable.symbol);
  if (symbol == 0) task_.check(cudaErrorNoKernelImageForDevice, "cudaGetSymbolAddress");
  return symbol + (target - variable.host.begin);
}

/// Anything may follow a variable that has no guard byte, so its end needs a witness. Host code
/// gets an address only by naming its variable, though a file that was not rewritten does so
/// unseen.
bool Relocator::may_be_end(const Field& field, const Registry::Variable& ending,
                           const std::optional<Registry::Variable>& next) const {
  const bool is_witnessed = ending.host == replica_.record.host || also_points_into(ending.host);
  if (!next) return is_witnessed;
  if (field.element.first_row != plain && field.element.size == next->host.size) return false;
  const ProcessState& process = ProcessState::get();
  const bool is_next_witnessed = next->record != nullptr || process.is_named(next->host.begin) ||
                                 also_points_into({next->host.begin + 1, next->host.size});
  return is_witnessed || process.is_named(ending.host.begin) || !is_next_witnessed;
}

Obstacle Relocator::relocate_into_variable(const Field& field, Address target, Address& device) {
  const Record& record = replica_.record;
  const auto holding = context_.registry.variable_holding(target, record.module);
  auto ending = context_.registry.variable_holding(target - 1, record.module);
  if (ending && ending->host.end() != target) ending.reset();
  if (ending && !ending->has_guard() && !may_be_end(field, *ending, holding)) ending.reset();
  if (!holding && !ending) return Obstacle::host_memory;
  device = address_in(holding ? *holding : *ending, target);
  if (ending && address_in(*ending, target) != device) return Obstacle::ambiguous_end;
  return holding ? other_files_.check(field, target) : Obstacle::none;
}

bool Relocator::also_points_into(Range variable) const {
  return std::any_of(
      image_.outward.begin(), image_.outward.end(),
      [&](const Image::Outward& pointer) { return variable.contains(pointer.target); });
}

Obstacle Relocator::relocate_into_cuda_memory(Address target, Address& device) {
  if (context_.registry.symbols().is_managed(target)) return Obstacle::none;
  const Driver& driver = *Driver::get();
  std::optional<CudaAllocation> allocation;
  Address inside = target;
  task_.check(driver.find_allocation(inside, allocation), "cuPointerGetAttributes");
  if (!allocation)
    task_.check(driver.find_allocation(--inside, allocation), "cuPointerGetAttributes");

  // Once the host may have stored the pointer again, an equal address may be that of a new
  // allocation.
  const Record& record = replica_.record;
  const auto link = record.links.find(target);
  if (link != record.links.end() && link->second.allocation != 0 &&
      (!allocation || (allocation->id != link->second.allocation && !record.was_opened &&
                       !record.needs_comparing()))) {
    return Obstacle::freed_cuda_memory;
  }
  if (!allocation) return Obstacle::host_memory;
  CUdeviceptr address = 0;
  const CUresult result =
      driver.get_pointer_attribute(&address, CU_POINTER_ATTRIBUTE_DEVICE_POINTER, inside);
  if (result == CUDA_ERROR_INVALID_VALUE) return Obstacle::unreachable_cuda_memory;
  task_.check(result, "cuPointerGetAttribute");
  device = address + (target - inside);
  return Obstacle::none;
}

Obstacle Relocator::relocate_into_read_only_data(const Field& field, Address target,
                                                 Address& device) {
  // The copy is of bytes, so it serves only types that are known to hold no address.
  if (field.element.size == 0 || field.element.first_row != plain) return Obstacle::host_memory;
  auto copy = context_.read_only.lower_bound(target);
  if (copy == context_.read_only.end() || !copy->second.host.reaches(target)) {
    const std::optional<Range> data = context_.registry.symbols().find_read_only_data(target);
    if (!data) return Obstacle::host_memory;
    std::vector<Byte> bytes(data->size);
    peek_bytes(bytes.data(), *data);
    const std::size_t offset = data->begin % page_size;
    const DeviceMemory memory =
        context_.resources.allocate(task_, offset + data->size + 1, page_size);
    const Address address = address_of(memory.get()) + offset;
    context_.kept.push_back(memory);
    const CurrentContext current(context_.identity().handle);
    task_.check(current.error(), "cuCtxPushCurrent");
    task_.check(Driver::get()->copy_to_device(address, bytes.data(), bytes.size(),
                                              context_.resources.own_stream(task_)),
                "cuMemcpyHtoDAsync");
    context_.resources.wait(task_, "its upload");
    copy = context_.read_only.insert_or_assign(data->end(), Context::ReadOnlyCopy{*data, address})
               .first;
  }
  device = copy->second.address + (target - copy->second.host.begin);
  return Obstacle::none;
}

std::optional<Address> Relocator::find_function(Address function) {
  const Module module = replica_.record.module;
  if (const auto known = context_.code_addresses.find({module, function});
      known != context_.code_addresses.end())
    return known->second;
  for (const CodeList& list : context_.registry.code()) {
    for (const auto [on_host, on_device] : list.functions) {
      if (load_word(on_host) != function ||
          context_.registry.symbols().module_of(on_device) != module)
        continue;
      Address device = 0;
      context_.resources.read(task_, &device, {context_.find_symbol(task_, on_device), word_size});
      return context_.code_addresses[{module, function}] = device;
    }
  }
  return std::nullopt;
}

std::optional<Address> Relocator::find_vtable(Address vtable) {
  const Record& record = replica_.record;
  if (const auto known = context_.code_addresses.find({record.module, vtable});
      known != context_.code_addresses.end())
    return known->second;
  const std::optional<DynamicType> found = DynamicType::of(vtable);
  if (!found) return std::nullopt;
  for (const Class* entry : find_classes(context_.registry.code(), *found->type, record.unit)) {
    if (context_.registry.symbols().module_of(entry->table) != record.module) continue;
    for (const AddressPoint* point = entry->points; point != entry->points + entry->point_count;
         ++point) {
      if (point->offset != found->offset) continue;
      const Address table = context_.find_symbol(task_, entry->table);
      return context_.code_addresses[{record.module, vtable}] = table + point->index * word_size;
    }
  }
  return std::nullopt;
}

Failure Relocator::failure(Obstacle obstacle, const Field& field, Address slot,
                           Address target) const {
  const auto say = [&](const std::string& cause, const char* advice) {
    return task_.failure(
        cudaErrorInvalidDevicePointer,
        format("'%s' %s", image_.path_to(task_.place.name, slot).c_str(), cause.c_str()), advice);
  };
  switch (obstacle) {
    case Obstacle::freed_cuda_memory:
      return say("points to CUDA memory that has been freed, or was lost with its context",
                 "keep the data in a std::vector, which is copied to each context");
    case Obstacle::unreachable_cuda_memory:
      return say(
          "points to CUDA memory that this context cannot reach",
          "keep the data in a std::vector or in managed memory, or enable peer access first");
    case Obstacle::ambiguous_end:
      return say("is both the end of one array and the start of another",
                 "keep an index or a count in place of the pointer");
    case Obstacle::unlisted_function:
      return say(
          "points to a host function that this file's device code does not have",
          "make the function __host__ __device__ and take its address in this file, or mark the "
          "field CUCTOR_HOST_POINTER if the device never calls it");
    case Obstacle::unlisted_class: {
      const auto type = DynamicType::of(
          field.kind == Kind::vtable ? target : peek_word(target & ~(word_size - 1)));
      return say(
          format("%s class '%s', whose virtual functions this file's device code does not have",
                 field.kind == Kind::vtable ? "is of" : "points to an object of",
                 type ? type->name().c_str() : "?"),
          "include the class's definition in this file, and make those functions __host__ "
          "__device__");
    }
    case Obstacle::code_of_other_module:
      return say(
          "leads to a vtable or a function pointer that only another file's kernels can call",
          "compile both files with -rdc=true, or define both objects in one file");
    case Obstacle::member_left_to_host:
      return say(
          "leads to a pointer in another file's object, which that file's kernels never follow",
          "define both objects in one file, or give the other external linkage under -rdc=true");
    case Obstacle::unknown_length:
      return say("owns an array of unknown length",
                 "use a std::vector, or call new[] in this binary, once the object's construction "
                 "has begun");
    default:
      return say(
          "points to host memory that no device object owns",
          "keep the data in a std::vector, in memory from new, in a device object or in managed "
          "memory, or mark the field CUCTOR_HOST_POINTER if the device never follows it");
  }
}

}  // namespace cuctor::detail
