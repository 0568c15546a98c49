/* Spawn and sync are inline, so a C++ program shares these structs with the library. It is compiled in both languages.
 */
#include <filch/detail/record.h>

#ifndef __cplusplus
#define static_assert _Static_assert
#define alignof _Alignof
#endif

static_assert(alignof(filch_detail_cursor) == 8 && sizeof(filch_detail_cursor) == 40, "the cursor");
static_assert(offsetof(filch_detail_cursor, origin) == 8 && offsetof(filch_detail_cursor, push_limit) == 16 &&
                  offsetof(filch_detail_cursor, pop_limit) == 24 && offsetof(filch_detail_cursor, demand_limit) == 32,
              "the cursor's fields");
static_assert(offsetof(filch_detail_record, run) == 8 && alignof(filch_detail_record) == alignof(int64_t), "a record");

/* An atomic access that the compiler takes for misaligned would need libatomic. */
bool spawn_and_sync(filch_detail_record *record);
bool spawn_and_sync(filch_detail_record *record) {
  filch_detail_spawn(record, NULL);
  return filch_detail_has_demand() && filch_detail_sync(record);
}
