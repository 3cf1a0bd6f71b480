#include <cstdio>

extern "C" int READ(int* out);

int main() { std::printf("%d\n", READ(nullptr)); }
