/* malloc and mmap, in the simulated address space.
 *
 * As in glibc, each thread has an arena, blocks have a header of 16 bytes, and a freed block returns to its arena. So
 * objects share cache lines much as they really would. Allocating takes no time. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "perf/simulator/machine/address_space.h"
#include "perf/simulator/machine/thread.h"
#include "perf/simulator/machine/wrap.h"

DECLARE_REAL(free);
DECLARE_REAL(realloc);
DECLARE_REAL(mmap);
DECLARE_REAL(munmap);

/* Block sizes rise in steps of a header up to SMALL, and then double up to LARGE. Larger blocks are mapped. */
enum { SMALL = 1024, LARGE = 128 << 10, SIZE_CLASSES = 72, REGION_SIZE = 1 << 20 };

typedef struct header {
  size_t block_size;
  uint32_t offset; /* From the start of the block to the header, which alignment may have moved. */
  uint32_t arena;
} header;

typedef struct free_block {
  struct free_block *next;
} free_block;

static struct arena {
  free_block *free_blocks[SIZE_CLASSES];
  char *unused;
  size_t unused_size;
} arenas[SIM_MAX_THREADS];

static size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

static size_t block_size_for(size_t size) {
  if (size <= SMALL || size > LARGE) return round_up(size, sizeof(header));
  return (size_t)1 << (64 - __builtin_clzl(size - 1));
}

static free_block **free_list(struct arena *arena, size_t block_size) {
  const size_t doublings = block_size > SMALL ? (size_t)__builtin_ctzl(block_size / SMALL) : 0;
  return &arena->free_blocks[(block_size >> doublings) / sizeof(header) + doublings];
}

static char *take_block(struct arena *arena, size_t size) {
  if (size > LARGE) return sim_space_map(size, PROT_READ | PROT_WRITE);
  free_block **const list = free_list(arena, size);
  free_block *const reused = *list;
  if (reused != NULL) {
    *list = reused->next;
    return (char *)reused;
  }
  if (arena->unused_size < size) {
    char *const region = sim_space_map(REGION_SIZE, PROT_READ | PROT_WRITE);
    if (region == NULL) return NULL;
    arena->unused = region;
    arena->unused_size = REGION_SIZE;
  }
  arena->unused += size;
  arena->unused_size -= size;
  return arena->unused - size;
}

void *SIMULATED(aligned_alloc)(size_t alignment, size_t size) {
  if (alignment < sizeof(header)) alignment = sizeof(header);
  const size_t block_size = block_size_for(alignment + size);
  const bool is_possible = size < SIM_SPACE_END && alignment <= UINT32_MAX;
  char *const block = is_possible ? take_block(&arenas[sim_self->id], block_size) : NULL;
  if (block == NULL) {
    errno = ENOMEM;
    return NULL;
  }
  header *const head = (header *)round_up((uintptr_t)block + sizeof(header), alignment) - 1;
  *head = (header){block_size, (uint32_t)((char *)head - block), sim_self->id};
  return head + 1;
}

/* Memory from functions such as strdup is the C library's own. */
void SIMULATED(free)(void *memory) {
  if (!sim_space_holds((uintptr_t)memory)) {
    REAL(free)(memory);
    return;
  }
  const header head = ((header *)memory)[-1];
  free_block *const block = (free_block *)((char *)memory - sizeof head - head.offset);
  if (head.block_size > LARGE) {
    sim_space_unmap(block, head.block_size);
    return;
  }
  /* So that a use after free goes wrong, the same way in every run. */
  memset(block, 0xdd, head.block_size);
  free_block **const list = free_list(&arenas[head.arena], head.block_size);
  block->next = *list;
  *list = block;
}

void *SIMULATED(malloc)(size_t size) { return SIMULATED(aligned_alloc)(1, size); }

void *SIMULATED(calloc)(size_t count, size_t size) {
  size_t total = 0;
  if (__builtin_mul_overflow(count, size, &total)) total = SIZE_MAX;
  void *const memory = SIMULATED(malloc)(total);
  return memory != NULL && total <= LARGE ? memset(memory, 0, total) : memory;
}

int SIMULATED(posix_memalign)(void **memory, size_t alignment, size_t size) {
  *memory = SIMULATED(aligned_alloc)(alignment, size);
  return *memory != NULL ? 0 : ENOMEM;
}

void *SIMULATED(realloc)(void *old, size_t size) {
  if (old == NULL) return SIMULATED(malloc)(size);
  if (!sim_space_holds((uintptr_t)old)) return REAL(realloc)(old, size);
  const header *const head = (header *)old - 1;
  const size_t room = head->block_size - head->offset - sizeof *head;
  if (size <= room) return old;
  void *const memory = SIMULATED(malloc)(size);
  if (memory == NULL) return NULL;
  memcpy(memory, old, room);
  SIMULATED(free)(old);
  return memory;
}

void *SIMULATED(mmap)(void *wanted, size_t size, int protection, int flags, int descriptor, off_t offset) {
  if ((flags & (MAP_ANONYMOUS | MAP_SHARED | MAP_FIXED)) != MAP_ANONYMOUS) {
    return REAL(mmap)(wanted, size, protection, flags, descriptor, offset);
  }
  void *const start = sim_space_map(size, protection);
  if (start == NULL) errno = ENOMEM;
  return start != NULL ? start : MAP_FAILED;
}

int SIMULATED(munmap)(void *start, size_t size) {
  if (!sim_space_holds((uintptr_t)start)) return REAL(munmap)(start, size);
  sim_space_unmap(start, size);
  return 0;
}
