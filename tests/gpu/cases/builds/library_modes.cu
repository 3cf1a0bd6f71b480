// flags: -D_GLIBCXX_USE_CXX11_ABI=0 -D_GLIBCXX_DEBUG
// libstdc++'s old strings and its debug containers have layouts of their own.
#include <string>
#include <vector>

#include "expect.cuh"

struct Label {
  std::string owner = "a label of more than sixteen letters";
  std::vector<int> widths = {3, 5, 8};
  const char* text = owner.c_str();
  const int* first_width = widths.data();
};

__constant__ Label label;

__global__ void check() {
  SAME(label.text[35], 's');
  SAME(label.first_width[2], 8);
}

int main() { RUN(check); }
