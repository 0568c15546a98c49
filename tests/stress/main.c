/* Runs rounds in a child process. The parent is its watchdog, and names the seed however the child comes to grief. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/stress/node.h"
#include "tests/stress/round.h"
#include "tests/support/threads.h"

typedef struct options {
  uint64_t seconds, seed, most_workers, patience;
  bool repeats;
} options;

/* Shared with the child. */
typedef struct progress {
  _Atomic uint64_t seed, rounds, nodes, steals;
} progress;

static const char usage[] =
    "usage: stress [--seconds N] [--seed N] [--repeat] [--most-workers N] [--patience N]\n"
    "  --seconds       start rounds for this long (default 10)\n"
    "  --seed          the first round's seed; each later one has the next (default 1)\n"
    "  --repeat        give every round the same seed\n"
    "  --most-workers  the largest runtime or pool, from 1 to 256 (default 256)\n"
    "  --patience      seconds without progress that count as a hang (default 60)\n";

static bool parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number) {
  char *end = NULL;
  errno = 0;
  *number = strtoull(text, &end, 10);
  if (isdigit((unsigned char)*text) && *end == '\0' && errno == 0 && *number >= least && *number <= most) return true;
  fprintf(stderr, "stress: '%s' is not a whole number from %" PRIu64 " to %" PRIu64 "\n", text, least, most);
  return false;
}

static bool parse_option(int letter, options *chosen) {
  const uint64_t most_seconds = 100000000;
  if (letter == 't') return parse_number(optarg, 0, most_seconds, &chosen->seconds);
  if (letter == 's') return parse_number(optarg, 0, UINT64_MAX, &chosen->seed);
  if (letter == 'w') return parse_number(optarg, 1, MOST_WORKERS, &chosen->most_workers);
  if (letter == 'p') return parse_number(optarg, 1, most_seconds, &chosen->patience);
  chosen->repeats = true;
  return letter == 'r';
}

static bool parse_options(int count, char **arguments, options *chosen) {
  static const struct option known[] = {{"seconds", required_argument, NULL, 't'},
                                        {"seed", required_argument, NULL, 's'},
                                        {"most-workers", required_argument, NULL, 'w'},
                                        {"patience", required_argument, NULL, 'p'},
                                        {"repeat", no_argument, NULL, 'r'},
                                        {NULL, 0, NULL, 0}};
  for (;;) {
    const int letter = getopt_long(count, arguments, "", known, NULL); /* NOLINT(concurrency-mt-unsafe): one thread. */
    if (letter == -1) return optind == count;
    if (!parse_option(letter, chosen)) return false;
  }
}

static filch_deadline seconds_from_now(uint64_t seconds) { return filch_deadline_after((int64_t)seconds * 1000000000); }

static bool has_passed(filch_deadline deadline) { return filch_deadline_after(0) >= deadline; }

static uint64_t peek(const _Atomic uint64_t *count) { return atomic_load_explicit(count, memory_order_relaxed); }

static void run_rounds(const options *chosen, progress *shared) {
  CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
  prepare_default_runtime();
  node_counter = &shared->nodes;
  const filch_deadline end = seconds_from_now(chosen->seconds);
  do {
    const uint64_t seed = chosen->seed + (chosen->repeats ? 0 : peek(&shared->rounds));
    atomic_store_explicit(&shared->seed, seed, memory_order_relaxed);
    atomic_fetch_add_explicit(&shared->steals, run_round(seed, (uint32_t)chosen->most_workers), memory_order_relaxed);
    atomic_fetch_add_explicit(&shared->rounds, 1, memory_order_relaxed);
  } while (!has_passed(end));
}

/* Returns what went wrong, or null. */
static const char *watch(pid_t child, const options *chosen, const progress *shared) {
  uint64_t seen = 0;
  int status = 0;
  for (filch_deadline limit = seconds_from_now(chosen->patience); waitpid(child, &status, WNOHANG) == 0;) {
    nap_us(50000);
    const uint64_t steps = peek(&shared->nodes) + peek(&shared->rounds);
    if (steps != seen) limit = seconds_from_now(chosen->patience);
    seen = steps;
    if (has_passed(limit)) {
      kill(child, SIGABRT); /* For a core dump. */
      waitpid(child, &status, 0);
      return "Hung";
    }
  }
  if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status)); /* NOLINT(concurrency-mt-unsafe): one thread. */
  return WEXITSTATUS(status) != 0 ? "Failed" : NULL;
}

int main(int count, char **arguments) {
  options chosen = {.seconds = 10, .seed = 1, .most_workers = MOST_WORKERS, .patience = 60};
  if (!parse_options(count, arguments, &chosen)) {
    fputs(usage, stderr);
    return 2;
  }
  progress *const shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  CHECK(shared != MAP_FAILED);
  const pid_t child = fork();
  CHECK(child >= 0);
  if (child == 0) {
    run_rounds(&chosen, shared);
    return 0;
  }
  const char *const trouble = watch(child, &chosen, shared);
  printf("stress: %" PRIu64 " rounds from seed %" PRIu64 ", %" PRIu64 " nodes, %" PRIu64 " steals\n",
         peek(&shared->rounds), chosen.seed, peek(&shared->nodes), peek(&shared->steals));
  if (trouble == NULL) return 0;
  printf("stress: %s at seed %" PRIu64 ". To repeat that round until it fails:\n", trouble, peek(&shared->seed));
  printf("  %s --seed %" PRIu64 " --repeat --most-workers %" PRIu64 " --seconds 600\n", arguments[0],
         peek(&shared->seed), chosen.most_workers);
  return 1;
}
