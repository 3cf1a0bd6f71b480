// Renders the scene as plain C++: ray_tracer_cpu [PICTURE.ppm]
#include <vector>

#include "render.cuh"

int main(int argc, char** argv) {
  std::vector<Pixel> pixels(pixel_count);
  for (int index = 0; index < pixel_count; ++index) {
    pixels[index] = render_pixel(index % picture_width, index / picture_width);
  }
  return save_picture(pixels, argc > 1 ? argv[1] : "picture_cpu.ppm") ? 0 : 1;
}
