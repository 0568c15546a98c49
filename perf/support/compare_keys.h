/* The sort's comparator. It is compiled apart from the kernel, so that no contender can inline it. */
#ifndef FILCH_PERF_SUPPORT_COMPARE_KEYS_H
#define FILCH_PERF_SUPPORT_COMPARE_KEYS_H

#ifdef __cplusplus
extern "C" {
#endif

/* Of two uint64_t. */
int compare_keys(const void *left, const void *right, void *context);

#ifdef __cplusplus
}
#endif

#endif
