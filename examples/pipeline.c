/* Items flow through a bounded channel to ten fibers, each of which asks a slow service over a socket. The channel
 * holds the producer back, so memory stays flat however many items there are. */
#include <errno.h>
#include <filch/fiber.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "examples/support/pools.h"

enum { CLIENTS = 10, CAPACITY = 64, SERVICE_NS = 100000, BAD_ITEM = 7, REFUSED = 0 };

static filch_channel *items;
static _Atomic uint64_t results, failures, in_flight, most_in_flight;

/* False once the other end has closed. */
static bool receive(int socket, uint64_t *message) {
  for (;;) {
    const ssize_t length = recv(socket, message, sizeof *message, MSG_DONTWAIT);
    if (length >= 0) return length > 0;
    if (errno != EAGAIN) fail_errno("recv");
    check(filch_fiber_wait_fd(socket, POLLIN, FILCH_NO_DEADLINE));
  }
}

/* With one message under way on a socket, this never blocks. */
static void transmit(int socket, uint64_t message) {
  if (send(socket, &message, sizeof message, 0) < 0) fail_errno("send");
}

static int serve(void *argument) {
  const int socket = *(const int *)argument;
  for (uint64_t item = 0; receive(socket, &item);) {
    const uint64_t now = ++in_flight;
    for (uint64_t most = most_in_flight; most < now && !atomic_compare_exchange_weak(&most_in_flight, &most, now);) {
    }
    check(filch_fiber_sleep(SERVICE_NS));
    in_flight--;
    transmit(socket, item == BAD_ITEM ? REFUSED : item * item);
  }
  return close(socket);
}

static int ask(void *argument) {
  const int socket = *(const int *)argument;
  for (uint64_t item = 0, answer = 0; filch_channel_get(items, &item, FILCH_NO_DEADLINE) == FILCH_OK;) {
    transmit(socket, item);
    if (!receive(socket, &answer)) fail("the service has gone");
    if (answer == item * item) {
      results++;
    } else {
      failures++;
      printf("item %" PRIu64 " failed\n", item);
    }
  }
  return close(socket);
}

static long peak_kib(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

int main(int argc, char **argv) {
  number_argument arguments[] = {{"ITEMS", 0, 1000000000, 50000}};
  parse_numbers(argc, argv, arguments, 1);
  const uint64_t count = arguments[0].value;
  filch_pool *pool = NULL;
  check(filch_pool_create(NULL, &pool));
  check(filch_channel_create(CAPACITY, sizeof count, &items));
  int sockets[CLIENTS][2];
  for (size_t i = 0; i < CLIENTS; i++) {
    if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, sockets[i]) != 0) fail_errno("socketpair");
    check(filch_fiber_start(pool, serve, &sockets[i][0], NULL));
    check(filch_fiber_start(pool, ask, &sockets[i][1], NULL));
  }

  const filch_deadline start = filch_deadline_after(0);
  long early_kib = peak_kib();
  for (uint64_t item = 1; item <= count; item++) {
    check(filch_channel_put(items, &item, FILCH_NO_DEADLINE));
    if (item == count / 10) early_kib = peak_kib();
  }
  check(filch_channel_close(items));
  (void)finish_pool(pool);
  check(filch_channel_destroy(items));

  if (results + failures != count) fail("some items were lost");
  printf("%" PRIu64 " results and %" PRIu64 " failed in %.2f s, with at most %" PRIu64 " in flight\n", results,
         failures, seconds_since(start), most_in_flight);
  printf("peak memory: %ld KiB after a tenth of the items, %ld KiB after all\n", early_kib, peak_kib());
  finish_output();
}
