#pragma once

struct Material {
  float density;
  int tag;
};
inline constexpr Material materials[3] = {{1, 7}, {2, 8}, {3, 9}};
__device__ const Material* by_tag(int tag);

// Each file follows only one of the pointers.
struct Mesh {
  float* points;
  int* cells;
};
inline Mesh mesh;

struct Grid {
  float* widths;
  int* counts;
};
inline Grid grid;
__device__ inline const Grid& the_grid() { return grid; }

struct Pool {
  int next;
  __device__ Pool() : next(10) {}
  __device__ ~Pool() { next = -1; }
};
__device__ inline int take() {
  static Pool pool;
  return pool.next++;
}

extern int calls;
template <int Dimensions>
__device__ float spacing();

void check_other();
