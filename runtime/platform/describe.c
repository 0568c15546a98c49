/* A placement in words. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "runtime/platform/cgroup.h"
#include "runtime/platform/errno_guard.h"
#include "runtime/platform/machine.h"

typedef struct writer {
  char *text;
  size_t size;
  size_t length; /* Counts what did not fit, too. */
} writer;

static size_t room(const writer *out) { return out->length < out->size ? out->size - out->length : 0; }

static char *cursor(const writer *out) { return room(out) > 0 ? out->text + out->length : NULL; }

static void advance(writer *out, int length) { out->length += length > 0 ? (size_t)length : 0; }

__attribute__((format(printf, 2, 3))) static void write_text(writer *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it misses va_start when given several files. */
  advance(out, vsnprintf(cursor(out), room(out), format, arguments));
  va_end(arguments);
}

static void write_count(writer *out, uint32_t count, const char *noun, const char *after) {
  write_text(out, "%" PRIu32 " %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

static void write_cpus(writer *out, hwloc_const_bitmap_t cpus) {
  write_text(out, "%s", hwloc_bitmap_weight(cpus) == 1 ? "CPU " : "CPUs ");
  advance(out, hwloc_bitmap_list_snprintf(cursor(out), room(out), cpus));
}

static void write_level(writer *out, hwloc_topology_t topology, hwloc_obj_type_t type, const char *noun,
                        const char *after) {
  const int count = hwloc_get_nbobjs_by_type(topology, type);
  if (count > 0) write_count(out, (uint32_t)count, noun, after);
}

static void write_topology(writer *out, hwloc_topology_t topology) {
  write_text(out, "%s", hwloc_topology_is_thissystem(topology) ? "machine: " : "simulated machine: ");
  write_level(out, topology, HWLOC_OBJ_PACKAGE, "package", ", ");
  write_level(out, topology, HWLOC_OBJ_NUMANODE, "NUMA node", ", ");
  write_level(out, topology, HWLOC_OBJ_L3CACHE, "L3 cache", ", ");
  write_level(out, topology, HWLOC_OBJ_CORE, "core", ", ");
  write_level(out, topology, HWLOC_OBJ_PU, "CPU", "\n");
}

static void write_placement(writer *out, const filch_placement *placement) {
  const filch_machine *machine = placement->machine;
  if (machine->topology != NULL) write_topology(out, machine->topology);
  write_text(out, "usable: ");
  write_cpus(out, machine->usable);
  if (machine->quota == FILCH_NO_QUOTA) {
    write_text(out, ", no quota\n");
  } else {
    write_text(out, ", quota of ");
    write_count(out, machine->quota, "CPU", "\n");
  }
  write_count(out, placement->workers, "worker", placement->is_pinned ? ", pinned\n" : ", not pinned\n");
  for (uint32_t seat = 0; placement->is_pinned && seat < placement->workers; seat++) {
    write_text(out, "  seat %" PRIu32 ": ", seat);
    write_cpus(out, machine->seat_cpus[seat]);
    write_text(out, "\n");
  }
}

size_t filch_placement_describe(const filch_placement *placement, char *text, size_t size) {
  const filch_errno_guard guard = filch_errno_guard_begin();
  if (size > 0) text[0] = '\0';
  writer out = {.text = text, .size = size};
  write_placement(&out, placement);
  filch_errno_guard_end(guard);
  return out.length;
}
