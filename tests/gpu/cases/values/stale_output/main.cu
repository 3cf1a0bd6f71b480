// build: cp main.cu old_cursor.h cursor.h ../../expect.cuh "$OUT"
// build: cd "$OUT"
// build: generate() { "$CUCTOR" main.cu -o generated.cu -- -arch="$CUDAARCH"; }
// build: compile() { "$CUDACXX" -arch="$CUDAARCH" generated.cu $("$CUCTOR" --cflags --libs) -o program; }
// build: mv cursor.h new_cursor.h
// build: mv old_cursor.h cursor.h
// build: generate
// build: mv new_cursor.h cursor.h
// build: compile || { generate; compile; }
// An output that was generated before a header's members were reordered, at the same size, does
// not compile, or gives the right values. It never moves the wrong word as a pointer.
#include "cursor.h"
#include "expect.cuh"

__constant__ Cursor cursor;

__global__ void check() { assert(cursor.steps == 0 && cursor.at - cursor.cells == 1); }

int main() { RUN(check); }
