#include "table.h"

extern __constant__ const float weights[3] = {1, 2, 3};
