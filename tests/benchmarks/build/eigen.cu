// Objects of Eigen's classes. BY_HAND selects what one writes without cuctor.
#include <Eigen/Dense>
#include <cstdio>

Eigen::Matrix3f make_rotation() {
  return Eigen::AngleAxisf(0.5f, Eigen::Vector3f::UnitZ()).toRotationMatrix();
}

#ifdef BY_HAND
__constant__ float rotation_data[9];
__constant__ float offset_data[3] = {1, 2, 3};
#else
__constant__ Eigen::Matrix3f rotation = make_rotation();
__constant__ Eigen::Vector3f offset(1, 2, 3);
#endif

__global__ void move(Eigen::Vector3f* points) {
#ifdef BY_HAND
  const Eigen::Map<const Eigen::Matrix3f> rotation(rotation_data);
  const Eigen::Map<const Eigen::Vector3f> offset(offset_data);
#endif
  points[threadIdx.x] = (rotation * points[threadIdx.x] + offset).normalized();
}

void run(Eigen::Vector3f* points, const Eigen::Matrix3f& spread) {
#ifdef BY_HAND
  cudaMemcpyToSymbol(rotation_data, make_rotation().data(), sizeof rotation_data);
#endif
  move<<<1, 64>>>(points);
  std::printf("%f\n", spread.inverse().trace());
}
