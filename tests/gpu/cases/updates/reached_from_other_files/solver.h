#pragma once
#include <map>
#include <string>

struct Solver {
  virtual float& step_size() = 0;
};
Solver* make_solver();

template <class Impl>
struct Model : Solver {
  float& step_size() override { return Impl::get(); }
};
Solver* make_model();

template <class T>
T& tolerance();

inline std::map<std::string, float*>& knobs() {
  static std::map<std::string, float*> all;
  return all;
}

struct Tunable {
  static inline Tunable* first;
  Tunable* next;
  float value;
  explicit Tunable(float value) : next(first), value(value) { first = this; }
};

inline int gains_made = 0;
template <class T>
struct Gain {
  T value;
  Gain() : value(++gains_made) {}
};
template <class T>
__constant__ Gain<T> gain;

extern int level;
extern const int tuning[2];

extern std::map<std::string, float*>* options;
long handle();
void tune(float& value);
void set_up();

void expect_all(float value);
void bind(float* cells);
void advance();
