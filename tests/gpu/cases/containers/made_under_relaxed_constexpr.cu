// The flag covers only those instances of a `constexpr` template that nvcc finds to be `constexpr`.
// flags: -std=c++20 --expt-relaxed-constexpr
#include "made_from_values.cu"
