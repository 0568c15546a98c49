/* Dependent tasks and the cancellation query, as a program written against release 0.2 uses them. */
#include <filch/filch.h>

static int value = 1;
static int cleanups;

static int append_digit(void *digit) {
  value = 10 * value + *(const int *)digit;
  return 0;
}

static void count_cleanup(void *unused) {
  (void)unused;
  cleanups += filch_cancellation_requested();
}

/* A job may outlive the group, so the group is not around it. */
static int ask(void *unused) { return unused != NULL || filch_cancellation_requested(); }

static int cancel_and_submit(void *args) {
  filch_group_cancel(*(filch_group **)args);
  filch_pool *pool = NULL;
  filch_future *future = NULL;
  if (filch_pool_create(&(filch_pool_config){.workers = 1}, &pool) != FILCH_OK) return 1;
  if (filch_pool_submit(pool, ask, NULL, &future) == FILCH_OK && filch_future_wait(future, NULL) == FILCH_OK) {
    value += filch_cancellation_requested();
  }
  filch_future_release(future);
  return filch_pool_destroy(pool) != FILCH_OK;
}

int main(void) {
  const filch_access uses[] = {{.address = &cleanups, .mode = FILCH_READS}, {&value, FILCH_WRITES}};
  filch_group group;
  filch_group *const handle = &group;
  filch_group_init(&group);
  for (int digit = 2; digit <= 5; digit++) filch_group_spawn_after(&group, append_digit, &digit, sizeof digit, uses, 2);
  filch_group_spawn_after(&group, cancel_and_submit, &handle, sizeof(filch_group *), uses, 2);
  if (filch_group_wait(&group, NULL) != FILCH_CANCELLED || value != 12346) return 1;

  const filch_access unknown = {&value, (filch_access_mode)0};
  filch_group_spawn_after_with_cleanup(&group, append_digit, count_cleanup, &value, sizeof value, &unknown, 1);
  return filch_group_wait(&group, NULL) != FILCH_BAD_ACCESS || FILCH_BAD_ACCESS != 34 || cleanups != 1;
}
