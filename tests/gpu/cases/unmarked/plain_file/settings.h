#pragma once
#include <map>
#include <string>

extern std::map<std::string, int> options;
extern const int scale;
extern int result;

void run();
