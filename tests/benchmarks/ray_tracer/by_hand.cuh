// The ray tracer's objects as one declares them without cuctor: PODs, and code that fills them.
#pragma once

#include <new>

template <class T>
struct Bytes {
  alignas(T) char bytes[sizeof(T)];
};

// A class with virtual functions is no POD, and only a kernel can give it the device's vtable.
struct Materials {
  Bytes<Checkered> tiles;
  Bytes<Plastic> red, teal;
  Bytes<Metal> silver, gold;
};

__constant__ Camera camera;
__constant__ Normal to_sun;
__constant__ Materials materials;
__constant__ Sphere spheres[5];

__global__ void build_materials(Materials* built) {
  new (&built->tiles) Checkered({0.75f, 0.75f, 0.7f}, {0.12f, 0.15f, 0.2f}, 1);
  new (&built->red) Plastic({0.8f, 0.08f, 0.06f});
  new (&built->teal) Plastic({0.03f, 0.45f, 0.5f});
  new (&built->silver) Metal({0.85f, 0.85f, 0.88f});
  new (&built->gold) Metal({0.9f, 0.62f, 0.2f});
}

// An error shows in the caller's next cudaGetLastError.
inline void upload_scene() {
  Materials* built = nullptr;
  cudaMalloc(&built, sizeof *built);
  build_materials<<<1, 1>>>(built);
  cudaMemcpyToSymbol(materials, built, sizeof *built, 0, cudaMemcpyDeviceToDevice);
  cudaFree(built);

  Materials* placed = nullptr;
  cudaGetSymbolAddress(reinterpret_cast<void**>(&placed), materials);
  const auto of = [](auto& bytes) -> auto& { return reinterpret_cast<const Material&>(bytes); };
  const Camera view(Point3D(0.5f, 2.2f, 7.5f), Point3D(0, 0.8f, 0), 32);
  const Normal sun(Vector3D(-0.7f, 1, 0.6f));
  const Sphere balls[] = {{Point3D(0, -200, 0), 200, of(placed->tiles)},
                          {Point3D(0, 1.1f, -0.5f), 1.1f, of(placed->silver)},
                          {Point3D(-2.1f, 0.79f, 0.4f), 0.8f, of(placed->red)},
                          {Point3D(2.1f, 0.69f, 0.3f), 0.7f, of(placed->gold)},
                          {Point3D(0.9f, 0.39f, 1.9f), 0.4f, of(placed->teal)}};
  cudaMemcpyToSymbol(camera, &view, sizeof view);
  cudaMemcpyToSymbol(to_sun, &sun, sizeof sun);
  cudaMemcpyToSymbol(spheres, balls, sizeof balls);
}
