#include <cstdio>

extern int stride;
extern int total;

void launch();

int main() {
  stride = 3;
  launch();
  stride = 4;
  launch();
  std::printf("%d\n", total);
}
