#pragma once

constexpr int offset = 1;
