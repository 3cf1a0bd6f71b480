#pragma once

constexpr int plain_value = 7;
