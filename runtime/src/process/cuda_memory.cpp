#include "process/cuda_memory.h"

#include <algorithm>
#include <string_view>

#include "platform/failure.h"

namespace cuctor::detail {
namespace {

Task building(const Record& record) { return {record.object.place, "initialize"}; }

std::size_t digest_of(Range memory, const Task& task, cudaStream_t stream) {
  constexpr std::size_t largest_piece = std::size_t{16} << 20;
  std::vector<char> piece(std::min(memory.size, largest_piece));
  const RelaxedCapture relaxed;
  std::size_t digest = 0;
  for (Address at = memory.begin; at < memory.end(); at += largest_piece) {
    const std::size_t size = std::min(memory.end() - at, largest_piece);
    task.check(cudaMemcpyAsync(piece.data(), pointer_to(at), size, cudaMemcpyDefault, stream),
               "cudaMemcpyAsync");
    task.check(cudaStreamSynchronize(stream), "cudaMemcpyAsync");
    digest = 31 * digest + std::hash<std::string_view>()({piece.data(), size});
  }
  return digest;
}

Failure failure_of_turn(const Record& record, const char* cause) {
  return building(record).failure(
      cudaErrorIllegalState, format("its constructor may use memory from CUDA, %s", cause),
      "keep that data in a std::vector or a device object, or construct the object on the host");
}

/// One that has been freed is refused with the name of the pointer, if anything may follow that.
bool can_compare(const CudaMemoryTurn& turn) {
  const std::optional<CudaAllocation> now = find_cuda_allocation(turn.memory.begin);
  return turn.digest && now && now->range == turn.memory;
}

}  // namespace

void add_cuda_memory_turns(Record& record, const Record& read) {
  std::vector<CudaMemoryTurn>& turns = record.cuda_memory_turns;
  for (const auto& [target, link] : read.links) {
    if (link.allocation == 0) continue;
    std::optional<CudaAllocation> allocation = find_cuda_allocation(target);
    if (!allocation) allocation = find_cuda_allocation(target - 1);
    const auto is_same = [&](const CudaMemoryTurn& turn) {
      return turn.memory == allocation->range;
    };
    if (allocation && std::none_of(turns.begin(), turns.end(), is_same))
      turns.push_back({allocation->range, std::nullopt});
  }
}

void take_cuda_memory_turns(Record& record) {
  for (auto& [memory, digest] : record.cuda_memory_turns)
    digest = digest_of(memory, building(record), cudaStreamLegacy);
}

void check_cuda_memory_turns(const Record& record, cudaStream_t stream) {
  for (const CudaMemoryTurn& turn : record.cuda_memory_turns) {
    if (can_compare(turn) && turn.digest != digest_of(turn.memory, building(record), stream))
      throw failure_of_turn(record, "which has changed since the object's declaration");
  }
}

void pass_on_cuda_memory_turns(Record& record, std::deque<Record>& all, cudaStream_t stream) {
  for (const CudaMemoryTurn& turn : std::vector(record.cuda_memory_turns)) {
    if (!can_compare(turn)) continue;
    const std::size_t now = digest_of(turn.memory, building(record), stream);
    if (now == turn.digest) continue;
    if (record.was_built) throw failure_of_turn(record, "and has changed it for a second time");
    for (Record& other : all) {
      for (CudaMemoryTurn& theirs : other.cuda_memory_turns) {
        if (theirs.memory == turn.memory && theirs.digest == turn.digest) theirs.digest = now;
      }
    }
  }
  record.was_built = true;
}

}  // namespace cuctor::detail
