// Points, vectors and normals as distinct types, so that adding two points does not compile and a
// normal always has length one.
#pragma once

#include <cmath>

#ifndef __CUDACC__
#define __constant__
#define __device__
#define __host__
#endif

class Vector3D {
 public:
  __host__ __device__ Vector3D(float x, float y, float z) : x_(x), y_(y), z_(z) {}

  __host__ __device__ float x() const { return x_; }
  __host__ __device__ float y() const { return y_; }
  __host__ __device__ float z() const { return z_; }

 private:
  float x_, y_, z_;
};

__host__ __device__ inline Vector3D operator+(const Vector3D& a, const Vector3D& b) {
  return {a.x() + b.x(), a.y() + b.y(), a.z() + b.z()};
}
__host__ __device__ inline Vector3D operator-(const Vector3D& a, const Vector3D& b) {
  return {a.x() - b.x(), a.y() - b.y(), a.z() - b.z()};
}
__host__ __device__ inline Vector3D operator*(float scale, const Vector3D& v) {
  return {scale * v.x(), scale * v.y(), scale * v.z()};
}
__host__ __device__ inline float dot(const Vector3D& a, const Vector3D& b) {
  return a.x() * b.x() + a.y() * b.y() + a.z() * b.z();
}
__host__ __device__ inline Vector3D cross(const Vector3D& a, const Vector3D& b) {
  return {a.y() * b.z() - a.z() * b.y(), a.z() * b.x() - a.x() * b.z(),
          a.x() * b.y() - a.y() * b.x()};
}

class Normal : public Vector3D {
 public:
  __host__ __device__ explicit Normal(const Vector3D& v) : Vector3D(1 / sqrtf(dot(v, v)) * v) {}
};

class Point3D {
 public:
  __host__ __device__ Point3D(float x, float y, float z) : from_origin_(x, y, z) {}

  __host__ __device__ const Vector3D& from_origin() const { return from_origin_; }
  __host__ __device__ Vector3D operator-(const Point3D& other) const {
    return from_origin_ - other.from_origin_;
  }
  __host__ __device__ Point3D operator+(const Vector3D& step) const {
    const Vector3D sum = from_origin_ + step;
    return {sum.x(), sum.y(), sum.z()};
  }

 private:
  Vector3D from_origin_;
};

struct Ray {
  Point3D origin;
  Normal direction;

  __device__ Point3D at(float distance) const { return origin + distance * direction; }
};
