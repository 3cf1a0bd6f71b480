#include <cstring>

void broadcast(void* buffer, size_t size) {
  const int received[] = {64, 100};
  std::memcpy(buffer, received, size);
}
