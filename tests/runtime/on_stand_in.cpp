#include <stand_in.h>

#include <algorithm>
#include <cstring>

#include "device_code.h"

bool fixture::set_up_cuda() {
  using stand_in::emulate;
  const auto copy_first_int = [](void* to) {
    std::memcpy(to, stand_in::symbol(constant_symbol(0).twin), sizeof(int));
  };
  stand_in::set_device_count(8);
  emulate(read_first, copy_first_int);
  emulate(construct_from_first, copy_first_int);
  emulate(copy_bytes, std::memcpy);
  emulate(copy_bytes_late, std::memcpy);
  emulate(construct_from_managed,
          [](void* at) { std::memcpy(at, managed_symbol().twin, sizeof(int)); });
  emulate(construct_counted, [](void* at) {
    *static_cast<int*>(at) = ++*static_cast<int*>(stand_in::symbol(device_symbol(0).twin));
  });
  emulate(construct_a, construct_tracer_at<'a'>);
  emulate(construct_b, construct_tracer_at<'b'>);
  emulate(destroy_tracer, [](void* at) { static_cast<Tracer*>(at)->~Tracer(); });
  emulate(construct_with_address, [](void* at) { static_cast<void**>(at)[1] = at; });
  emulate(construct_counting, [](void* at) {
    const int threads = static_cast<int>(std::min(stand_in::thread_count(), counted_elements));
    for (int i = 0; i != threads; ++i) static_cast<int*>(at)[i] += i + 1;
  });
  emulate(crash, [](void*) { stand_in::fault(); });
  return true;
}
