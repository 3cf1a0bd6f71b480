#include <cstdlib>

#include "settings.h"

std::map<std::string, int> options{{"ab", 1}};
const int scale = std::atoi("10");
int result;

int main() {
  run();
  if (result != 20) return 1;
  options["a name too long to lie in place"] = 2;
  run();
  return result == 640 ? 0 : 2;
}
