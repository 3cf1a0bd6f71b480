#pragma once

#ifndef EXTRA
#define EXTRA 0
#endif

struct Gain {
  int value;
  explicit Gain(int half) : value(2 * half + EXTRA) {}
};

__constant__ Gain gain(21);
