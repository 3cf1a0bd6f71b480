// nvcc compiles this file as it is.
#include "plain.h"

int plain() { return plain_value; }
