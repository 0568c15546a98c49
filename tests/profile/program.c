/* An ordinary program. With an argument, it marks its second half as the region to record. */
#include <filch/filch.h>
#include <locale.h>
#include <unistd.h>

#include "tests/support/fib.h"

int main(int argc, char **argv) {
  (void)argv;
  (void)setlocale(LC_ALL, ""); /* NOLINT(concurrency-mt-unsafe) */
  bool works = fib((int32_t)filch_threshold("n", 10)) > 0 && chdir("/") == 0;
  if (argc > 1) works &= filch_profile_start(NULL) == FILCH_OK;
  works &= fib_works();
  if (argc > 1) works &= filch_profile_stop() == FILCH_OK;
  return !works;
}
