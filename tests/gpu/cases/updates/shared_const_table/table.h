#pragma once
#include "expect.cuh"

extern __constant__ const float weights[3];
