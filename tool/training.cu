// What the build rewrites to take a profile for BOLT: large libraries to precompile and load again,
// and constructors that lead through many templates.
#include <thrust/complex.h>
#include <thrust/host_vector.h>
#include <thrust/random.h>

#include <cooperative_groups.h>
#include <algorithm>
#include <complex>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <valarray>
#include <vector>

struct Spectrum {
  explicit Spectrum(const std::string& description) {
    std::map<std::string, std::valarray<float>> bands;
    std::mt19937 random;
    std::istringstream words(description);
    for (std::string name; words >> name;) {
      const std::valarray<float> noise(std::normal_distribution<float>()(random), 8);
      bands[name] = std::sqrt(noise * noise + 1.0f);
    }
    for (const auto& band : bands) peaks.push_back(band.second.max());
    std::stable_sort(peaks.begin(), peaks.end());
  }

  std::vector<float> peaks;
};

__constant__ Spectrum spectrum("low middle high");
__constant__ thrust::complex<float> twiddle = thrust::exp(thrust::complex<float>(0, 0.5f));

__global__ void rotate(thrust::complex<float>* samples) {
  samples[cooperative_groups::this_thread_block().thread_rank()] *= twiddle;
}
