#include "races/shadow.h"

static page *page_at(shadow *self, uintptr_t address) {
  page *const found = table_find(&self->pages, address >> PAGE_BITS);
  if (found != NULL) return found;
  page *const made = filch_race_table_add(&self->pages, address >> PAGE_BITS, sizeof *made);
  made->shift = WIDEST_CELL_SHIFT;
  made->used_begin = PAGE_BYTES;
  return made;
}

/* Makes sure that the page has cells, and that each of these offsets lies between two of them. */
static void fit_cells(page *self, size_t begin, size_t end) {
  const uint32_t shift = (uint32_t)__builtin_ctzll(begin | end | UINT64_C(1) << self->shift);
  if (self->cells != NULL && shift == self->shift) return;
  cell *const cells = allocate_zeroed(PAGE_BYTES >> shift, sizeof *cells);
  for (size_t offset = self->used_begin; self->cells != NULL && offset < self->used_end; offset += 1U << shift) {
    cells[offset >> shift] = self->cells[offset >> self->shift];
    if (offset % (1U << self->shift) != 0) (void)retain_readers(cells[offset >> shift].readers);
  }
  deallocate(self->cells);
  self->cells = cells;
  self->shift = shift;
}

page *filch_race_page_for(shadow *self, uintptr_t address, size_t size) {
  page *const found = page_at(self, address);
  const uint32_t begin = address % PAGE_BYTES;
  const uint32_t end = begin + (uint32_t)size;
  fit_cells(found, begin, end);
  if (begin < found->used_begin) found->used_begin = begin;
  if (end > found->used_end) found->used_end = end;
  return found;
}

release_point *filch_race_release_point_at(shadow *self, uintptr_t address) {
  release_point *const found = table_find(&self->release_points, address);
  if (found != NULL) return found;
  page *const home = page_at(self, address);
  home->releases[address % PAGE_BYTES / 64] |= UINT64_C(1) << address % 64;
  home->release_count++;
  return filch_race_table_add(&self->release_points, address, sizeof *found);
}

static void forget_releases(shadow *self, page *home, size_t begin, size_t end) {
  for (size_t offset = begin; offset < end; offset++) {
    uint64_t *const word = &home->releases[offset / 64];
    if (*word >> offset % 64 == 0) offset |= 63;
    if ((*word >> offset % 64 & 1) == 0) continue;
    release_point *const point = table_find(&self->release_points, (home->entry.key << PAGE_BITS) + offset);
    set_drop(&point->released);
    filch_race_table_remove(&self->release_points, &point->entry);
    *word &= ~(UINT64_C(1) << offset % 64);
    home->release_count--;
  }
}

static void forget_in_page(shadow *self, page *home, uintptr_t first, uintptr_t last) {
  const uintptr_t base = home->entry.key << PAGE_BITS;
  if (last < base || first >= base + PAGE_BYTES) return;
  size_t begin = first > base ? first - base : 0;
  size_t end = smaller(last - base, PAGE_BYTES - 1) + 1;
  if (home->release_count > 0) forget_releases(self, home, begin, end);
  if (begin < home->used_begin) begin = home->used_begin;
  end = smaller(end, home->used_end);
  if (begin >= end) return;
  fit_cells(home, begin, end);
  for (cell *each = &home->cells[begin >> home->shift]; each < &home->cells[end >> home->shift]; each++) {
    drop_readers(each->readers);
    *each = (cell){0};
  }
  if (begin == home->used_begin && end == home->used_end) {
    home->used_begin = PAGE_BYTES;
    home->used_end = 0;
  } else if (begin == home->used_begin) {
    home->used_begin = (uint32_t)end;
  }
}

void filch_race_forget(shadow *self, uintptr_t address, size_t size) {
  if (size == 0) return;
  const uintptr_t last = address + size - 1;
  if (size >> PAGE_BITS <= self->pages.mask) {
    for (uintptr_t number = address >> PAGE_BITS; number <= last >> PAGE_BITS; number++) {
      page *const home = table_find(&self->pages, number);
      if (home != NULL) forget_in_page(self, home, address, last);
    }
    return;
  }
  for (size_t i = 0; self->pages.buckets != NULL && i <= self->pages.mask; i++) {
    for (table_entry *each = self->pages.buckets[i]; each != NULL; each = each->next) {
      forget_in_page(self, (page *)each, address, last);
    }
  }
}
