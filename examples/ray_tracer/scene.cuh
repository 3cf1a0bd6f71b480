// The scene: ordinary objects with ordinary constructors, all in constant memory.
#pragma once

#include <cmath>

#include "geometry.cuh"
#include "materials.cuh"

class Camera {
 public:
  Camera(const Point3D& eye, const Point3D& target, float degrees_high)
      : eye_(eye),
        forward_(target - eye),
        right_(cross(forward_, Vector3D(0, 1, 0))),
        up_(cross(right_, forward_)),
        height_(2 * std::tan(degrees_high * static_cast<float>(M_PI) / 360)) {}

  // x and y are measured from the picture's middle, in picture heights.
  __device__ Ray ray_through(float x, float y) const {
    return {eye_, Normal(forward_ + height_ * (x * right_ + y * up_))};
  }

 private:
  Point3D eye_;
  Normal forward_, right_, up_;
  float height_;
};

class Sphere {
 public:
  Sphere(const Point3D& center, float radius, const Material& material)
      : center_(center), squared_radius_(radius * radius), material_(&material) {}

  // Negative if the ray misses.
  __device__ float distance_along(const Ray& ray) const {
    const Vector3D to_center = center_ - ray.origin;
    const float closest = dot(to_center, ray.direction);
    const Vector3D offset = to_center - closest * ray.direction;
    const float squared_depth = squared_radius_ - dot(offset, offset);
    return squared_depth < 0 ? -1 : closest - sqrtf(squared_depth);
  }
  __device__ Normal normal_at(const Point3D& point) const { return Normal(point - center_); }
  __device__ const Material& material() const { return *material_; }

 private:
  Point3D center_;
  float squared_radius_;
  const Material* material_;
};

__constant__ Camera camera(Point3D(0.5f, 2.2f, 7.5f), Point3D(0, 0.8f, 0), 32);
__constant__ Normal to_sun(Vector3D(-0.7f, 1, 0.6f));

__constant__ Checkered tiles({0.75f, 0.75f, 0.7f}, {0.12f, 0.15f, 0.2f}, 1);
__constant__ Plastic red({0.8f, 0.08f, 0.06f});
__constant__ Plastic teal({0.03f, 0.45f, 0.5f});
__constant__ Metal silver({0.85f, 0.85f, 0.88f});
__constant__ Metal gold({0.9f, 0.62f, 0.2f});

__constant__ Sphere spheres[] = {{Point3D(0, -200, 0), 200, tiles},
                                 {Point3D(0, 1.1f, -0.5f), 1.1f, silver},
                                 {Point3D(-2.1f, 0.79f, 0.4f), 0.8f, red},
                                 {Point3D(2.1f, 0.69f, 0.3f), 0.7f, gold},
                                 {Point3D(0.9f, 0.39f, 1.9f), 0.4f, teal}};
