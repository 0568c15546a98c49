/* Reductions, scans and sorts. */
#include "tests/races/clean/parts.h"

typedef struct node {
  struct node *next;
} node;

typedef struct list {
  node *first, *last;
} list;

static void append_list(void *left, void *right, void *context) {
  (void)context;
  list *const whole = left;
  *(whole->first != NULL ? &whole->last->next : &whole->first) = ((list *)right)->first;
  whole->last = ((list *)right)->last;
}

static void append_nodes(size_t begin, size_t end, void *whole, void *nodes) {
  for (node *each = (node *)nodes + begin; each < (node *)nodes + end; each++) {
    each->next = NULL;
    append_list(whole, &(list){each, each}, NULL);
  }
}

static void add_indices(size_t begin, size_t end, void *sum, void *prefixes) {
  (void)prefixes;
  for (size_t i = begin; i < end; i++) *(size_t *)sum += i;
}

static void write_prefixes(size_t begin, size_t end, void *sum, void *prefixes) {
  for (size_t i = begin; i < end; i++) ((size_t *)prefixes)[i] = *(size_t *)sum += i;
}

static void add_sums(void *left, void *right, void *context) {
  (void)context;
  *(size_t *)left += *(size_t *)right;
}

static int descend(const void *left, const void *right, void *context) {
  (void)context;
  return (*(const size_t *)left < *(const size_t *)right) - (*(const size_t *)left > *(const size_t *)right);
}

static long identity(int index) { return index; }
FILCH_REDUCTION(long, identity, FILCH_SUM, int);

void use_algorithms(size_t index) {
  node nodes[COUNT];
  list whole = {0};
  CHECK(filch_parallel_reduce(0, COUNT, index * 7, &whole, sizeof whole, append_nodes, append_list, nodes) == FILCH_OK);
  for (size_t i = 0; i + 1 < COUNT; i++) CHECK(nodes[i].next == &nodes[i + 1]);
  size_t large[4096] = {0};
  const size_t total = COUNT * (COUNT - 1) / 2;
  CHECK(filch_parallel_accumulate(0, COUNT, 0, large, sizeof large, add_indices, add_sums, NULL) == FILCH_OK);
  CHECK(large[0] == total);
  size_t sum = 0;
  CHECK(filch_parallel_scan(0, COUNT, index * 7, &sum, sizeof sum, add_indices, add_sums, write_prefixes, large) == 0);
  CHECK(filch_parallel_sort(large, COUNT, sizeof *large, descend, NULL) == FILCH_OK);
  CHECK(sum == total && large[0] == total && large[COUNT - 4] == 6);
  CHECK(filch_reduce(identity, -COUNT, COUNT + 1, 5) == 5);
}
