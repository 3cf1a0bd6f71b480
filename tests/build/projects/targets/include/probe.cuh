#pragma once

struct Probe {
  int value;
  explicit Probe(int value) : value(value) {}
};

// What the host constructed. It takes no GPU to read that.
inline int read_probe(const Probe& probe) { return probe.value; }
