// Traces the scene: one sun, hard shadows, and mirror reflections.
#pragma once

#include "picture.h"
#include "scene.cuh"

struct Hit {
  const Sphere* sphere;
  float distance;
};

__device__ inline Hit first_hit(const Ray& ray) {
  Hit hit{nullptr, INFINITY};
  for (const Sphere& sphere : spheres) {
    const float distance = sphere.distance_along(ray);
    if (distance > 0 && distance < hit.distance) hit = {&sphere, distance};
  }
  return hit;
}

__device__ inline Color sky(const Normal& direction) {
  const float height = sqrtf(fmaxf(direction.y() + 0.15f, 0));
  return {0.85f - 0.65f * height, 0.9f - 0.5f * height, 1 - 0.15f * height};
}

__device__ inline Color trace(Ray ray) {
  constexpr int max_bounces = 6;
  constexpr float clearance = 1e-3f;  // Keeps a ray from hitting the surface that it leaves.
  Color seen = gray(0);
  Color share = gray(1);
  for (int bounce = 0; bounce < max_bounces; ++bounce) {
    const Hit hit = first_hit(ray);
    if (!hit.sphere) return seen + share * sky(ray.direction);

    const Normal normal = hit.sphere->normal_at(ray.at(hit.distance));
    const Point3D point = ray.at(hit.distance) + clearance * normal;
    const Finish finish = hit.sphere->material().finish_at(point);
    const float sunlight = first_hit({point, to_sun}).sphere ? 0 : fmaxf(dot(normal, to_sun), 0);

    seen = seen + share * finish.scattered * gray(0.2f + 0.9f * sunlight);
    share = share * finish.mirrored;
    ray = {point, Normal(ray.direction - 2 * dot(ray.direction, normal) * normal)};
  }
  return seen;
}

__device__ inline unsigned char to_byte(float light) {
  return static_cast<unsigned char>(lroundf(255 * sqrtf(fminf(light, 1))));
}

__device__ inline Pixel render_pixel(int column, int row) {
  constexpr int grid = 2;  // Samples along each side of a pixel.
  constexpr float step = 1.0f / (grid * picture_height);
  Color sum = gray(0);
  for (int y = row * grid; y < (row + 1) * grid; ++y) {
    for (int x = column * grid; x < (column + 1) * grid; ++x) {
      sum = sum + trace(camera.ray_through(step * (x + 0.5f - 0.5f * grid * picture_width),
                                           0.5f - step * (y + 0.5f)));
    }
  }
  const Color mean = sum * gray(1.0f / (grid * grid));
  return {to_byte(mean.red), to_byte(mean.green), to_byte(mean.blue)};
}
