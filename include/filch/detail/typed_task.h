/* The expansion of FILCH_TASK. For a task named f, it defines:
 *
 *   struct filch_record_of_f  The head from record.h, the arguments, and the result.
 *   filch_spawn_of_f          Saves the arguments in a record, and pushes the record.
 *   filch_sync_of_f           Pops the record and calls f directly, or gives the stored result if f has already run.
 *   filch_run_of_f            Calls f and stores its result. Thieves and the slow paths call this through a pointer.
 */
#ifndef FILCH_DETAIL_TYPED_TASK_H
#define FILCH_DETAIL_TYPED_TASK_H

#include <filch/detail/check.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and declarators. */

#ifdef FILCH_SERIAL
#define FILCH_DETAIL_PARALLEL false
#else
#define FILCH_DETAIL_PARALLEL true
#endif

/* FILCH_DETAIL_VALUE(type) is the type as a parameter has it: unqualified, with arrays and functions as pointers. */
#ifdef __cplusplus
extern "C++" {
#include <type_traits>
template <typename Type>
struct filch_detail_value {
  using type = std::decay_t<Type>;
  static_assert(std::is_trivially_copyable_v<type>, "a task's arguments and result must be trivially copyable");
};
/* In C++, users hold a record as raw bytes, so that its arguments need no default constructors. The size and alignment
 * are template arguments because two files may each have a static task of the same name. Without them, the linker would
 * merge those files' instances of a template over the record, such as std::vector. */
template <typename Record, size_t size, size_t alignment>
struct filch_detail_storage {
  alignas(alignment) unsigned char filch_bytes[size];
};
template <typename Record>
using filch_detail_storage_for = filch_detail_storage<Record, sizeof(Record), alignof(Record)>;
}
#define FILCH_DETAIL_STORAGE(record_type) filch_detail_storage_for<record_type>
#define FILCH_DETAIL_UNWRAP(record_type, storage) static_cast<record_type *>(static_cast<void *>(storage))
#define FILCH_DETAIL_WRITABLE(pointer) const_cast<void *>(static_cast<const void *>(pointer))
#define FILCH_DETAIL_VALUE(value_type) filch_detail_value<value_type>::type
#define FILCH_DETAIL_ASSERT_TYPE(function, type, message) \
  static_assert(std::is_convertible_v<decltype(&function), std::add_pointer_t<type>>, message)
#else
#define FILCH_DETAIL_STORAGE(record_type) record_type
#define FILCH_DETAIL_UNWRAP(record_type, storage) (storage)
#define FILCH_DETAIL_WRITABLE(pointer) ((void *)(pointer))
#define FILCH_DETAIL_VALUE(type) __typeof__(((void)0, *(__typeof__(type) *)0))
/* Compares function types. Pointer types would differ under gcc for a function declared const or noreturn. */
#define FILCH_DETAIL_ASSERT_TYPE(function, type, message) \
  _Static_assert(__extension__ __builtin_types_compatible_p(__typeof__(function), type), message)
#endif

#define FILCH_DETAIL_PASTE_NOW(left, right) left##right
#define FILCH_DETAIL_PASTE(left, right) FILCH_DETAIL_PASTE_NOW(left, right)
#define FILCH_DETAIL_FIRST(first, ...) first
#define FILCH_DETAIL_TENTH(a, b, c, d, e, f, g, h, i, tenth, ...) tenth

/* Given (name, types...), applies the macro `first` to the first type and `rest` to each other type, along with an
 * argument's name from filch_1 to filch_8. With no types it gives `none`. The task's name is in the list only because
 * strict C11 does not allow the list to be empty. */
#define FILCH_DETAIL_EACH(none, first, rest, ...)                                                       \
  FILCH_DETAIL_PASTE(FILCH_DETAIL_EACH_, FILCH_DETAIL_TENTH(__VA_ARGS__, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)) \
  (none, first, rest, __VA_ARGS__)
#define FILCH_DETAIL_EACH_0(Z, F, R, n) Z
#define FILCH_DETAIL_EACH_1(Z, F, R, n, a) F(a, filch_1)
#define FILCH_DETAIL_EACH_2(Z, F, R, n, a, b) F(a, filch_1) R(b, filch_2)
#define FILCH_DETAIL_EACH_3(Z, F, R, n, a, b, c) FILCH_DETAIL_EACH_2(Z, F, R, n, a, b) R(c, filch_3)
#define FILCH_DETAIL_EACH_4(Z, F, R, n, a, b, c, d) FILCH_DETAIL_EACH_3(Z, F, R, n, a, b, c) R(d, filch_4)
#define FILCH_DETAIL_EACH_5(Z, F, R, n, a, b, c, d, e) FILCH_DETAIL_EACH_4(Z, F, R, n, a, b, c, d) R(e, filch_5)
#define FILCH_DETAIL_EACH_6(Z, F, R, n, a, b, c, d, e, f) FILCH_DETAIL_EACH_5(Z, F, R, n, a, b, c, d, e) R(f, filch_6)
#define FILCH_DETAIL_EACH_7(Z, F, R, n, a, b, c, d, e, f, g) \
  FILCH_DETAIL_EACH_6(Z, F, R, n, a, b, c, d, e, f) R(g, filch_7)
#define FILCH_DETAIL_EACH_8(Z, F, R, n, a, b, c, d, e, f, g, h) \
  FILCH_DETAIL_EACH_7(Z, F, R, n, a, b, c, d, e, f, g) R(h, filch_8)

/* A copy, not an assignment, so that structs with const members work. */
#define FILCH_DETAIL_SAVE(type, name) \
  __builtin_memcpy(FILCH_DETAIL_WRITABLE(&filch_record->name), &name, sizeof(__typeof__(name)));
#define FILCH_DETAIL_FIELD(type, name) FILCH_DETAIL_VALUE(type) name;
#define FILCH_DETAIL_TYPE(type, name) FILCH_DETAIL_VALUE(type)
#define FILCH_DETAIL_NEXT_TYPE(type, name) , FILCH_DETAIL_VALUE(type)
#define FILCH_DETAIL_NEXT_PARAMETER(type, name) , FILCH_DETAIL_VALUE(type) name
#define FILCH_DETAIL_NAME(type, name) name
#define FILCH_DETAIL_NEXT_NAME(type, name) , name
#define FILCH_DETAIL_SAVED(type, name) filch_record->name
#define FILCH_DETAIL_NEXT_SAVED(type, name) , filch_record->name

/* What differs between a task with a result (VALUED) and a task without (VOID): the result's field, storing a call's
 * result, returning a call's result, and returning the stored result. */
#define FILCH_DETAIL_VALUED_FIELD(type) type filch_result;
#define FILCH_DETAIL_VALUED_KEEP(type, call) \
  type filch_result = call;                  \
  FILCH_DETAIL_SAVE(type, filch_result)
#define FILCH_DETAIL_VALUED_RETURN(call) return call;
#define FILCH_DETAIL_VALUED_KEPT return filch_record->filch_result;
#define FILCH_DETAIL_VOID_FIELD(type)
#define FILCH_DETAIL_VOID_KEEP(type, call) call;
#define FILCH_DETAIL_VOID_RETURN(call) call;
#define FILCH_DETAIL_VOID_KEPT

#define FILCH_DETAIL_TASK(kind, type, name, ...)                                                                       \
  FILCH_DETAIL_DEFINE_TASK(kind, type, name, FILCH_DETAIL_EACH(, FILCH_DETAIL_FIELD, FILCH_DETAIL_FIELD, __VA_ARGS__), \
                           FILCH_DETAIL_EACH(, FILCH_DETAIL_SAVE, FILCH_DETAIL_SAVE, __VA_ARGS__),                     \
                           (FILCH_DETAIL_EACH(, FILCH_DETAIL_NAME, FILCH_DETAIL_NEXT_NAME, __VA_ARGS__)),              \
                           (FILCH_DETAIL_EACH(, FILCH_DETAIL_SAVED, FILCH_DETAIL_NEXT_SAVED, __VA_ARGS__)),            \
                           (FILCH_DETAIL_EACH(void, FILCH_DETAIL_TYPE, FILCH_DETAIL_NEXT_TYPE, __VA_ARGS__)),          \
                           FILCH_DETAIL_EACH(, FILCH_DETAIL_NEXT_PARAMETER, FILCH_DETAIL_NEXT_PARAMETER, __VA_ARGS__))

/* `kind` is FILCH_DETAIL_VALUED or FILCH_DETAIL_VOID. The variable arguments are the task's parameters, each with a
 * leading comma. */
#define FILCH_DETAIL_DEFINE_TASK(kind, type, name, fields, save, arguments, saved, types, ...)                       \
  struct filch_record_of_##name {                                                                                    \
    filch_detail_record filch_head;                                                                                  \
    fields kind##_FIELD(type)                                                                                        \
  };                                                                                                                 \
  static inline __attribute__((unused)) const char *filch_run_of_##name(filch_detail_record *filch_head)             \
      FILCH_DETAIL_NOEXCEPT {                                                                                        \
    struct filch_record_of_##name *const filch_record =                                                              \
        FILCH_DETAIL_CAST(struct filch_record_of_##name *, FILCH_DETAIL_CAST(uintptr_t, filch_head));                \
    (void)filch_record;                                                                                              \
    kind##_KEEP(type, name saved) return #name;                                                                      \
  }                                                                                                                  \
  FILCH_DETAIL_INLINE void filch_spawn_of_##name(                                                                    \
      FILCH_DETAIL_SITE_PARAMETER bool filch_condition,                                                              \
      FILCH_DETAIL_STORAGE(struct filch_record_of_##name) * filch_storage __VA_ARGS__) FILCH_DETAIL_NOEXCEPT {       \
    struct filch_record_of_##name *filch_record = FILCH_DETAIL_UNWRAP(struct filch_record_of_##name, filch_storage); \
    FILCH_DETAIL_CHECK_SPAWN                                                                                         \
    if (FILCH_DETAIL_PARALLEL && filch_condition) {                                                                  \
      save filch_detail_spawn(&filch_record->filch_head, filch_run_of_##name);                                       \
    } else {                                                                                                         \
      kind##_KEEP(type, name arguments) filch_record->filch_head.end = FILCH_DETAIL_RAN_EARLY;                       \
    }                                                                                                                \
  }                                                                                                                  \
  FILCH_DETAIL_INLINE type filch_sync_of_##name(                                                                     \
      FILCH_DETAIL_SITE_PARAMETER FILCH_DETAIL_STORAGE(struct filch_record_of_##name) * filch_storage)               \
      FILCH_DETAIL_NOEXCEPT {                                                                                        \
    struct filch_record_of_##name *filch_record = FILCH_DETAIL_UNWRAP(struct filch_record_of_##name, filch_storage); \
    FILCH_DETAIL_CHECK_SYNC                                                                                          \
    if (FILCH_DETAIL_PARALLEL && filch_detail_sync(&filch_record->filch_head)) {                                     \
      kind##_RETURN(name saved)                                                                                      \
    }                                                                                                                \
    kind##_KEPT                                                                                                      \
  }                                                                                                                  \
  FILCH_DETAIL_ASSERT_TYPE(name, type types, "the types listed for the task " #name " are not those of its function")

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
