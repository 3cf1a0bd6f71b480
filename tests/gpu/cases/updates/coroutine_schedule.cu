// flags: -std=c++20
// A coroutine keeps a reference, and writes it each time that it is resumed.
#include <coroutine>

#include "expect.cuh"

struct Steps {
  struct promise_type {
    Steps get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};

__constant__ float temperature;

Steps anneal(float& value) {
  for (value = 8;; value /= 2) co_await std::suspend_always{};
}

__global__ void expect(float wanted) { SAME(temperature, wanted); }

int main() {
  Steps steps = anneal(temperature);
  for (int wanted = 8; wanted != 0; wanted /= 2) {
    steps.handle.resume();
    RUN(expect, wanted);
  }
  steps.handle.destroy();
}
