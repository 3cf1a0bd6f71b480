// The picture, and how it is saved.
#pragma once

#include <cstdio>
#include <fstream>
#include <vector>

constexpr int picture_width = 640;
constexpr int picture_height = 368;
constexpr int pixel_count = picture_width * picture_height;

struct Pixel {
  unsigned char red, green, blue;
};

// Writes a PPM file, and says whether that worked.
inline bool save_picture(const std::vector<Pixel>& pixels, const char* path) {
  std::ofstream file(path, std::ios::binary);
  file << "P6\n" << picture_width << ' ' << picture_height << "\n255\n";
  for (const Pixel& pixel : pixels) file << pixel.red << pixel.green << pixel.blue;
  file.close();
  if (file) {
    std::printf("wrote %s\n", path);
  } else {
    std::perror(path);
  }
  return file.good();
}
