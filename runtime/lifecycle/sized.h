/* Structs cross the library's boundary with their size, so that they can grow. */
#ifndef FILCH_LIFECYCLE_SIZED_H
#define FILCH_LIFECYCLE_SIZED_H

#include <filch/status.h>
#include <string.h>

/* Fields that the source lacks become zero. A null source lacks all. */
static inline void filch_copy_sized(void *target, size_t target_size, const void *source, size_t source_size) {
  memset(target, 0, target_size);
  if (source != NULL) memcpy(target, source, source_size < target_size ? source_size : target_size);
}

/* The same for a user's config, in which the fields that the library lacks must be zero. */
static inline filch_status filch_read_config(void *own, size_t own_size, const void *given, size_t given_size) {
  filch_copy_sized(own, own_size, given, given_size);
  for (size_t i = own_size; given != NULL && i < given_size; i++) {
    if (((const unsigned char *)given)[i] != 0) return FILCH_UNKNOWN_OPTION;
  }
  return FILCH_OK;
}

#endif
