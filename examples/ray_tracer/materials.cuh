// Materials with virtual functions. cuctor constructs these in a kernel, so that their vtables are
// the device's.
#pragma once

#include "geometry.cuh"

struct Color {
  float red, green, blue;
};

__device__ inline Color operator+(const Color& a, const Color& b) {
  return {a.red + b.red, a.green + b.green, a.blue + b.blue};
}
__device__ inline Color operator*(const Color& a, const Color& b) {
  return {a.red * b.red, a.green * b.green, a.blue * b.blue};
}
__device__ inline Color gray(float level) { return {level, level, level}; }

// The share of light that a surface scatters, and the share that it mirrors.
struct Finish {
  Color scattered;
  Color mirrored;
};

class Material {
 public:
  __device__ virtual Finish finish_at(const Point3D& point) const = 0;
};

class Plastic : public Material {
 public:
  __host__ __device__ explicit Plastic(Color color) : color_(color) {}
  __device__ Finish finish_at(const Point3D&) const override { return {color_, gray(0.04f)}; }

 private:
  Color color_;
};

class Metal : public Material {
 public:
  __host__ __device__ explicit Metal(Color tint) : tint_(tint) {}
  __device__ Finish finish_at(const Point3D&) const override { return {gray(0.03f), tint_}; }

 private:
  Color tint_;
};

class Checkered : public Material {
 public:
  __host__ __device__ Checkered(Color even, Color odd, float side)
      : even_(even), odd_(odd), squares_per_unit_(1 / side) {}

  __device__ Finish finish_at(const Point3D& point) const override {
    const Vector3D square = squares_per_unit_ * point.from_origin();
    const int sum = static_cast<int>(floorf(square.x()) + floorf(square.z()));
    return {sum % 2 == 0 ? even_ : odd_, gray(0.08f)};
  }

 private:
  Color even_, odd_;
  float squares_per_unit_;
};
