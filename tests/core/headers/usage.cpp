// The same program, with the inline path compiled as C++.
#include "tests/core/headers/usage.c"  // NOLINT(bugprone-suspicious-include)
