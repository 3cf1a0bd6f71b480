#include "analysis/analyze.h"

#include <llvm/ADT/STLExtras.h>

#include <deque>

#include "analysis/pass.h"

namespace cuctor {
namespace {

/// Whether the object can be uploaded with no question about what the device could run. The
/// toolkit's headers answer that question only in a device pass.
bool is_plain_upload(const Object& object) {
  const auto stays_on_host = [](const Effects& effects) {
    return !effects.device_only && !effects.prefers_device && !effects.address_as_number;
  };
  const Shape& shape = *object.shape;
  return !object.local && !object.parallel && !shape.vtable && !shape.function_pointer &&
         !shape.hidden_pointer && stays_on_host(object.construction) &&
         (!object.destruction || stays_on_host(*object.destruction));
}

bool needs_device_view(const Object& object) {
  return object.rejection && object.memory != Memory::shared && !is_plain_upload(object);
}

}  // namespace

llvm::Expected<Findings> analyze(const std::string& path, const AnalysisSetup& setup) {
  auto cache = Cache::from_environment();
  if (!cache) return cache.takeError();
  size_t at_once = 0;
  if (auto error = Pass::most_at_once().moveInto(at_once)) return error;
  Findings findings;
  std::deque<Pass> running;
  llvm::ArrayRef<Arguments> waiting;
  const auto finish_next = [&] {
    for (; running.size() < at_once && !waiting.empty(); waiting.consume_front()) {
      running.emplace_back(path, waiting.front(), setup, *cache);
    }
    llvm::Expected<View> view = running.front().finish(findings.sources);
    running.pop_front();
    return view;
  };

  const llvm::ArrayRef<Arguments> devices = setup.passes.devices;
  const Pass& host = running.emplace_back(path, setup.passes.host, setup, *cache);
  const bool can_differ = host.meets_architecture();
  if (can_differ) waiting = devices;
  if (auto error = finish_next().moveInto(findings.host)) return error;
  if (!can_differ) {
    if (llvm::none_of(findings.host.objects, needs_device_view)) return findings;
    waiting = devices.take_front();
  }
  while (!running.empty() || !waiting.empty()) {
    if (auto error = finish_next().moveInto(findings.devices.emplace_back())) return error;
  }
  return findings;
}

}  // namespace cuctor
