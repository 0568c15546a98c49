/* Runs the program in $COMPRESSOR on copies of the file in $SAMPLE, and has gzip restore the result. The size is the
 * input's, in MB. A copy is far larger than deflate's window, so the repetition does not help. */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "adapter.h"
#include "perf/host/check.h"
#include "perf/host/kernel.h"
#include "perf/host/timing.h"

enum { TEXT_SIZE = 64 };

static uint32_t worker_count;
static int input, output;

void adapter_start(uint32_t workers) {
  char text[TEXT_SIZE];
  worker_count = workers;
  (void)snprintf(text, sizeof text, "-p %" PRIu32, workers);
  /* NOLINTNEXTLINE(concurrency-mt-unsafe): this process has one thread. */
  if (setenv("PIGZ", text, 1) != 0 || setenv("FILCH_WORKERS", text + 3, 1) != 0) err(EXIT_FAILURE, "setenv");
}

uint32_t adapter_worker_count(void) { return worker_count; }

static char *setting(const char *name) {
  char *const value = getenv(name);
  if (value == NULL) errx(EXIT_FAILURE, "%s is not set", name);
  return value;
}

static void prepare(const kernel_job *job) {
  const int sample = open(setting("SAMPLE"), O_RDONLY | O_CLOEXEC);
  input = memfd_create("input", 0);
  output = memfd_create("output", 0);
  if (sample < 0 || input < 0 || output < 0) err(EXIT_FAILURE, "cannot open the files");
  for (size_t left = (size_t)job->size * 1000000; left > 0;) {
    const ssize_t count = sendfile(input, sample, &(off_t){0}, left);
    if (count <= 0) err(EXIT_FAILURE, "cannot copy the sample");
    left -= (size_t)count;
  }
  (void)close(sample);
}

static struct rusage run(char *const *command, int from, int to) {
  posix_spawn_file_actions_t actions;
  pid_t child = 0;
  int status = 0;
  struct rusage usage;
  if (lseek(from, 0, SEEK_SET) != 0 || posix_spawn_file_actions_init(&actions) != 0 ||
      posix_spawn_file_actions_adddup2(&actions, from, STDIN_FILENO) != 0 ||
      posix_spawn_file_actions_adddup2(&actions, to, STDOUT_FILENO) != 0 ||
      posix_spawnp(&child, command[0], &actions, NULL, command, environ) != 0 || wait4(child, &status, 0, &usage) < 0 ||
      status != 0)
    errx(EXIT_FAILURE, "%s failed", command[0]);
  (void)posix_spawn_file_actions_destroy(&actions);
  return usage;
}

typedef struct cost {
  double ms, megabytes;
} cost;

static cost compress_and_check(void) {
  if (ftruncate(output, 0) != 0 || lseek(output, 0, SEEK_SET) != 0) err(EXIT_FAILURE, "cannot empty the output");
  const uint64_t start = wall_ns();
  const struct rusage usage = run((char *[]){setting("COMPRESSOR"), NULL}, input, output);
  const uint64_t elapsed = wall_ns() - start;
  char check[TEXT_SIZE];
  (void)snprintf(check, sizeof check, "gzip -d | cmp - /dev/fd/%d", input);
  (void)run((char *[]){"sh", "-c", check, NULL}, output, STDERR_FILENO);
  return (cost){to_ms((double)elapsed), (double)usage.ru_maxrss * 1024 / 1e6};
}

static double milliseconds(const kernel_job *job) {
  (void)job;
  return compress_and_check().ms;
}

static double peak_megabytes(const kernel_job *job) {
  (void)job;
  return compress_and_check().megabytes;
}

REGISTER_KERNELS {
  register_kernel("compress", prepare, milliseconds, NULL);
  register_kernel("compress-memory", prepare, peak_megabytes, NULL);
}
