/* Prints a checksum of the names, kinds and contents of everything under a directory. It shows a group whose tasks add
 * more, a first error that cancels the rest, and a clean-up for the tasks that are skipped.
 *
 * The checksum is a sum of 64-bit hashes, so the order of the visits does not matter. It notices accidents, and is no
 * defence against forgery. Symbolic links below the directory are hashed, not followed. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <filch/filch.h>
#include <inttypes.h>
#include <limits.h>
#include <nettle/sha2.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "examples/support/command.h"

typedef struct walk {
  filch_group group;
  size_t root_length;
  _Atomic uint64_t checksum, entries, bytes;
  _Atomic(char *) failed_path;
} walk;

typedef struct entry {
  walk *walk;
  char *path; /* The task owns it. */
} entry;

static int visit(void *args);

static void forget(void *args) { free(((entry *)args)->path); }

static int spawn_visit(walk *tree, const char *directory, const char *name) {
  entry child = {.walk = tree};
  if (asprintf(&child.path, "%s/%s", directory, name) < 0) return ENOMEM;
  filch_group_spawn_with_cleanup(&tree->group, visit, forget, &child, sizeof child);
  return 0;
}

static int is_child(const struct dirent *found) {
  return strcmp(found->d_name, ".") != 0 && strcmp(found->d_name, "..") != 0;
}

/* A spawn may run its task on the spot, so the directory is closed first: nested visits then hold no descriptors. */
static int spawn_children(walk *tree, const char *path) {
  struct dirent **children = NULL;
  const int count = scandir(path, &children, is_child, NULL);
  if (count < 0) return errno;
  int error = 0;
  for (int i = 0; i < count; i++) {
    if (error == 0) error = spawn_visit(tree, path, children[i]->d_name);
    free(children[i]);
  }
  free(children);
  return error;
}

static int hash_file(walk *tree, const char *path, struct sha256_ctx *hash) {
  const int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (file < 0) return errno;
  uint8_t block[32768];
  ssize_t length = 0;
  /* A file may be huge, and another task's error should not have to wait for it. */
  while (!filch_group_is_cancelled(&tree->group) && (length = read(file, block, sizeof block)) > 0) {
    sha256_update(hash, (size_t)length, block);
    atomic_fetch_add_explicit(&tree->bytes, (uint64_t)length, memory_order_relaxed);
  }
  const int error = length < 0 ? errno : 0;
  close(file);
  return error;
}

static int hash_link(const char *path, struct sha256_ctx *hash) {
  char target[PATH_MAX];
  const ssize_t length = readlink(path, target, sizeof target);
  if (length < 0) return errno;
  sha256_update(hash, (size_t)length, (const uint8_t *)target);
  return 0;
}

/* The hash covers the path below the root, a NUL, a byte for the kind, and any contents. */
static int add_entry(walk *tree, const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0) return errno;
  const char *name = path + tree->root_length + 1;
  struct sha256_ctx hash;
  sha256_init(&hash);
  sha256_update(&hash, strlen(name) + 1, (const uint8_t *)name);
  sha256_update(&hash, 1, &(uint8_t){(uint8_t)IFTODT(status.st_mode)});

  int error = 0;
  if (S_ISDIR(status.st_mode)) error = spawn_children(tree, path);
  if (S_ISREG(status.st_mode)) error = hash_file(tree, path, &hash);
  if (S_ISLNK(status.st_mode)) error = hash_link(path, &hash);

  uint8_t digest[sizeof(uint64_t)];
  sha256_digest(&hash, sizeof digest, digest);
  uint64_t value = 0;
  for (size_t i = 0; i < sizeof digest; i++) value = value << 8 | digest[i];
  atomic_fetch_add_explicit(&tree->checksum, value, memory_order_relaxed);
  atomic_fetch_add_explicit(&tree->entries, 1, memory_order_relaxed);
  return error;
}

/* Only the task that records its path returns its error, so that the two belong together. */
static int visit(void *args) {
  const entry *self = args;
  const int error = add_entry(self->walk, self->path);
  char *none = NULL;
  if (error != 0 && atomic_compare_exchange_strong_explicit(&self->walk->failed_path, &none, self->path,
                                                            memory_order_relaxed, memory_order_relaxed)) {
    return error;
  }
  free(self->path);
  return 0;
}

int main(int argc, char **argv) {
  if (argc != 2) fail_usage("DIRECTORY");
  static walk tree;
  tree.root_length = strlen(argv[1]);

  filch_group_init(&tree.group);
  const int root_error = spawn_children(&tree, argv[1]);
  if (root_error != 0) filch_group_cancel(&tree.group);
  int error = 0;
  const filch_status status = filch_group_wait(&tree.group, &error);

  if (status != FILCH_OK) {
    errno = status == FILCH_FAILED ? error : root_error;
    fail_errno(status == FILCH_FAILED ? tree.failed_path : argv[1]);
  }
  printf("%016" PRIx64 "  %" PRIu64 " entries, %" PRIu64 " bytes\n", (uint64_t)tree.checksum, (uint64_t)tree.entries,
         (uint64_t)tree.bytes);
  finish_output();
}
