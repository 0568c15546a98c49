/* The C program's checks, and what only C++ has. */
#define main check_as_in_c
#include "tests/typed/properties.c" /* NOLINT(bugprone-suspicious-include) */
#undef main

#include <complex>

namespace shapes {

/* It has no default constructor. */
struct area {
  explicit area(long given) : value(given) {}
  area operator+(area other) const { return area(value + other.value); }
  long value;
};

static area square(long side) noexcept { return area(side * side); }
FILCH_REDUCTION(area, square, FILCH_SUM, long);

}  // namespace shapes

static std::complex<double> rotate(int i, std::complex<double> turn) { return turn * static_cast<double>(i); }
FILCH_REDUCTION(std::complex<double>, rotate, FILCH_SUM, int, std::complex<double>);

int main() {
  using namespace shapes;
  CHECK(filch_reduce(square, -1000, 1001, area(5)).value == 667667005);
  CHECK(filch_reduce(rotate, 0, 1001, {1, 0}, {0, 2}) == std::complex<double>(1, 1001000));
  return check_as_in_c();
}
