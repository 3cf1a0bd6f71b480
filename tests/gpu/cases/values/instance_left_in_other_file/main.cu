// Without -rdc, the other file has a symbol of its own, of which the runtime knows only the name.
// aborts: 'total<float>'
#include "total.h"

int main() {
  add();
  return total<float> == 2 ? 0 : 3;
}
