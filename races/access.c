#include "races/access.h"

#include <link.h>

#include "races/process.h"
#include "races/readers.h"
#include "races/report.h"
#include "races/workers.h"

/* ---- Thread-local variables ---- */

/* Static thread-local storage, relative to one of its variables. */
static intptr_t locals_begin, locals_end;

static int add_thread_locals(struct dl_phdr_info *module, size_t size, void *unused) {
  (void)size;
  (void)unused;
  const intptr_t begin = (intptr_t)module->dlpi_tls_data - (intptr_t)&filch_race_timeline;
  for (size_t i = 0; module->dlpi_tls_data != NULL && i < module->dlpi_phnum; i++) {
    if (module->dlpi_phdr[i].p_type != PT_TLS) continue;
    const intptr_t limit = begin + (intptr_t)module->dlpi_phdr[i].p_memsz;
    if (begin < locals_begin) locals_begin = begin;
    if (limit > locals_end) locals_end = limit;
  }
  return 0;
}

void filch_race_find_thread_locals(void) { (void)dl_iterate_phdr(add_thread_locals, NULL); }

static bool is_thread_local(uintptr_t address) {
  const intptr_t offset = (intptr_t)(address - (uintptr_t)&filch_race_timeline);
  return offset >= locals_begin && offset < locals_end;
}

static bool is_near_thread_locals(uintptr_t address) {
  const intptr_t offset = (intptr_t)(address - (uintptr_t)&filch_race_timeline);
  return offset >= locals_begin - PAGE_BYTES && offset < locals_end + PAGE_BYTES;
}

/* Whether the access reads, at that address, what looks like a pointer to memory above `lowest`. Counters lie below the
 * program's memory, and floating-point numbers and the states of random generators lie above it. */
static bool loads_pointer(const memory_access *access, uintptr_t address, const void *lowest) {
  if (access->is_write || address % sizeof(void *) != 0) return false;
  if (address + sizeof(void *) > access->address + access->size) return false;
  const uintptr_t value = *(const uintptr_t *)address;
  return value >= (uintptr_t)lowest && value >> 48 == 0;
}

static int has_thread_local(struct dl_phdr_info *module, size_t size, void *address) {
  (void)size;
  for (size_t i = 0; module->dlpi_tls_data != NULL && i < module->dlpi_phnum; i++) {
    if (module->dlpi_phdr[i].p_type != PT_TLS) continue;
    return (uintptr_t)address - (uintptr_t)module->dlpi_tls_data < module->dlpi_phdr[i].p_memsz;
  }
  return 0;
}

bool filch_race_notice_late_thread_local(checker *self, const memory_access *access) {
  if (dl_iterate_phdr(has_thread_local, (void *)access->address) == 0) return false;
  self->branch->uses_thread_memory |= loads_pointer(access, access->address, _end);
  return true;
}

/* ---- The general case ---- */

static inline site *find_site(checker *self, uintptr_t caller) {
  site **const recent = &self->recent_sites[caller % RECENT_COUNT];
  if (*recent == NULL || (*recent)->entry.key != caller) *recent = table_find(&self->sites, caller);
  return *recent;
}

static site *site_of(checker *self, const memory_access *access) {
  site *found = find_site(self, access->caller);
  if (found != NULL) return found;
  const size_t number = self->sites.count;
  if (number == MOST_SITES) filch_race_stop("parallel code has accessed memory from more than 524,288 instructions");
  found = filch_race_table_add(&self->sites, access->caller, sizeof *found);
  found->number_bits = 2 * number;
  found->kind = access->kind;
  self->numbered_sites = with_room(self->numbered_sites, number, &self->site_capacity, sizeof(site *));
  return self->numbered_sites[number] = found;
}

static inline stamp stamp_of(const checker *self, const site *where) {
  return self->time << TIME_SHIFT | where->number_bits;
}

static void add_reader(const checker *self, site *where, cell *target) {
  if (where->read_time != self->time || where->before != target->readers) {
    where->read_time = self->time;
    replace_readers(&where->before, target->readers);
    drop_readers(where->after);
    where->after = filch_race_add_reader(self, target->readers, stamp_of(self, where));
  }
  replace_readers(&target->readers, where->after);
}

static void check_against(checker *self, const memory_access *access, uintptr_t address, stamp earlier,
                          bool was_write) {
  if (happens_before_now(self, earlier)) return;
  const int32_t worker = filch_race_common_worker(self, earlier);
  if (worker == NO_WORKER) {
    filch_race_conflict(self, access, earlier, was_write);
  } else if (loads_pointer(access, address, __executable_start)) {
    filch_race_acquire_worker(self, worker); /* Scratch hands memory on, as a worker's free list does. */
  }
}

static void check_cell(checker *self, const memory_access *access, site *where, uintptr_t address, cell *target) {
  check_against(self, access, address, target->writer, true);
  if (!access->is_write) {
    if (time_of(first_of(target->readers)) != self->time) add_reader(self, where, target);
    return;
  }
  const reader_list readers = target->readers;
  *target = (cell){.writer = stamp_of(self, where)};
  for (reader_list each = readers; each != 0; each = rest_of(each)) {
    check_against(self, access, address, first_of(each), false);
  }
  drop_readers(readers);
}

static inline void note_stack_use(checker *self, uintptr_t address) {
  if (address >= (uintptr_t)__builtin_dwarf_cfa() && address < self->lowest_stack_use) self->lowest_stack_use = address;
}

void filch_race_check(checker *self, const memory_access *access) {
  if (is_thread_local(access->address)) {
    self->branch->uses_thread_memory |= loads_pointer(access, access->address, _end);
    return;
  }
  note_stack_use(self, access->address);
  site *const where = site_of(self, access);
  const uintptr_t limit = access->address + access->size;
  for (uintptr_t address = access->address; address < limit;) {
    const size_t size = smaller(limit - address, PAGE_BYTES - address % PAGE_BYTES);
    page *const home = filch_race_page_for(&self->shadow, address, size);
    if (!is_near_thread_locals(address)) self->recent_pages[(address >> PAGE_BITS) % RECENT_COUNT] = home;
    for (const uintptr_t last = address + size; address < last; address += (size_t)1 << home->shift) {
      check_cell(self, access, where, address, &home->cells[address % PAGE_BYTES >> home->shift]);
    }
  }
}

/* ---- The compiler's hooks ---- */

__attribute__((noinline)) static void check_slowly(checker *self, uintptr_t address, size_t size, uintptr_t caller,
                                                   bool is_write) {
  filch_race_check(self, &(memory_access){address, size, caller, is_write, ACCESS_PLAIN});
}

/* Handles an access to one cell that has no race, and needs no new list of readers. False in any other case. */
__attribute__((always_inline)) static inline bool check_quickly(checker *self, cell *target, uintptr_t caller,
                                                                bool is_write) {
  const reader_list readers = target->readers;
  const stamp reader = first_of(readers);
  if (time_of(target->writer) == self->time && (readers == 0 || !is_write)) return true;
  if (!is_write && time_of(reader) == self->time) return true;
  if (!(is_write && had_common_worker(self, target->writer)) && !happens_before_now(self, target->writer)) return false;
  const bool is_ordered = (is_write && had_common_worker(self, reader)) || happens_before_now(self, reader);
  if (!is_ordered && !is_write && stands_for_now(self, reader)) return true;
  site *const where = find_site(self, caller);
  if (where == NULL) return false;
  if (!is_ordered || readers != reader) {
    if (!is_write) add_reader(self, where, target);
    return !is_write;
  }
  *target = is_write ? (cell){stamp_of(self, where), 0} : (cell){target->writer, stamp_of(self, where)};
  return true;
}

static inline void note_page_use(page *home, uintptr_t address, size_t size) {
  const uint32_t offset = address % PAGE_BYTES;
  if (offset < home->used_begin) home->used_begin = offset;
  if (offset + size > home->used_end) home->used_end = offset + (uint32_t)size;
}

/* For an access that covers whole cells of a page that exists. */
__attribute__((noinline)) static void check_cells(checker *self, uintptr_t address, size_t size, uintptr_t caller,
                                                  bool is_write, page *home) {
  note_stack_use(self, address);
  note_page_use(home, address, size);
  cell *target = &home->cells[address % PAGE_BYTES >> home->shift];
  for (const cell *const limit = target + (size >> home->shift); target < limit; target++) {
    if (check_quickly(self, target, caller, is_write)) continue;
    check_slowly(self, address, size, caller, is_write);
    return;
  }
}

/* Whether the access is the running strand's, or is older than all the open work. */
static inline bool is_plainly_ordered(const checker *self, stamp access) {
  return time_of(access) - self->origin >= self->time - self->origin;
}

/* Whether the read is the running strand's, or that of an earlier index, which stands for one now. */
static inline bool is_plainly_covered(const checker *self, stamp read) {
  const strand past = time_of(read) - self->origin;
  const branch *const running = self->branch;
  return time_of(read) == self->time || (past < running->start && past >= running->peers_start && !self->has_released);
}

/* The commonest cases, on one cell of a recent page. */
__attribute__((always_inline)) static inline void check(uintptr_t address, size_t size, uintptr_t caller,
                                                        bool is_write) {
  checker *const self = watching_checker();
  if (self == NULL || address - self->loop_frame.address < self->loop_frame.size) return;
  page *const home = self->recent_pages[(address >> PAGE_BITS) % RECENT_COUNT];
  if (home == NULL || home->entry.key != address >> PAGE_BITS || size >> home->shift == 0 || address % size != 0) {
    check_slowly(self, address, size, caller, is_write);
    return;
  }
  cell *const target = &home->cells[address % PAGE_BYTES >> home->shift];
  if (size >> home->shift == 1 && target->readers % 2 == 0 && is_plainly_ordered(self, target->writer)) {
    if (!is_write && is_plainly_covered(self, target->readers)) return;
    const site *const where = self->recent_sites[caller % RECENT_COUNT];
    if (is_plainly_ordered(self, target->readers) && where != NULL && where->entry.key == caller) {
      note_stack_use(self, address);
      if ((target->writer | target->readers) == 0) note_page_use(home, address, size);
      if (is_write) target->writer = stamp_of(self, where);
      target->readers = is_write ? 0 : stamp_of(self, where);
      return;
    }
  }
  check_cells(self, address, size, caller, is_write, home);
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer's names. */

#define DEFINE_HOOKS(size)                                                                     \
  void __tsan_read##size(void *address) { check((uintptr_t)address, size, CALLER, false); }    \
  void __tsan_write##size(void *address) { check((uintptr_t)address, size, CALLER, true); }    \
  void __tsan_unaligned_read##size(void *address) __attribute__((alias("__tsan_read" #size))); \
  void __tsan_unaligned_write##size(void *address) __attribute__((alias("__tsan_write" #size)));

DEFINE_HOOKS(1)
DEFINE_HOOKS(2)
DEFINE_HOOKS(4)
DEFINE_HOOKS(8)
DEFINE_HOOKS(16)

void __tsan_read_range(void *address, size_t size) { CHECK_READ(address, size); }
void __tsan_write_range(void *address, size_t size) { CHECK_WRITE(address, size); }

void __tsan_vptr_read(void **address) { CHECK_READ(address, sizeof *address); }

void __tsan_vptr_update(void **address, void *value) {
  if (*address != value) CHECK_WRITE(address, sizeof *address);
}

void __tsan_func_entry(void *caller) { (void)caller; }
void __tsan_func_exit(void) {}

/* NOLINTEND(bugprone-reserved-identifier) */
