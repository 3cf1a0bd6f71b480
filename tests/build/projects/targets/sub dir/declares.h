#pragma once

int read_separable();
