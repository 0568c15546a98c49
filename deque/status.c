#include <filch/status.h>

const char *filch_status_string(filch_status status) {
  switch (status) {
    case FILCH_OK:
      return "success";
    case FILCH_NO_MEMORY:
      return "out of memory";
    case FILCH_NO_THREAD:
      return "the system refused a new thread or its stack";
    case FILCH_NULL_ARGUMENT:
      return "a required pointer is null";
    case FILCH_BAD_WORKER_COUNT:
      return "the worker count is above the limit of 4096";
    case FILCH_BAD_CPU:
      return "the CPU list is empty, repeats a CPU, or names one outside the process's CPU mask";
    case FILCH_BAD_PINNING:
      return "the pinning is not auto, on or off";
    case FILCH_BAD_STACK_SIZE:
      return "the stack size is not between 64 KiB and 64 GiB";
    case FILCH_UNKNOWN_OPTION:
      return "the config sets an option that this version of the library lacks";
    case FILCH_TOO_MANY_CALLERS:
      return "the runtime already holds its limit of 1024 outside threads";
    case FILCH_IN_USE:
      return "the runtime or channel is still in use, or a recording or the pool's fibers have already begun";
    case FILCH_FORKED:
      return "the handle was inherited through fork, and its threads were not";
    case FILCH_FAILED:
      return "a callback returned an error";
    case FILCH_CANCELLED:
      return "the work was cancelled";
    case FILCH_REJECTED:
      return "the queue is full";
    case FILCH_DISCARDED:
      return "the job was dropped, because the pool's queue was full";
    case FILCH_TIMED_OUT:
      return "the deadline passed";
    case FILCH_PENDING:
      return "the job has not ended yet";
    case FILCH_TOO_LATE:
      return "the job has already started or ended";
    case FILCH_SHUT_DOWN:
      return "the pool has been shut down, and accepts no more jobs";
    case FILCH_WOULD_DEADLOCK:
      return "a job or callback would wait for its own end";
    case FILCH_BAD_POLICY:
      return "when_full is not one of the FILCH_FULL_ policies";
    case FILCH_BAD_PRIORITY:
      return "the priority is not low, normal or high";
    case FILCH_BAD_MAX_WORKERS:
      return "max_workers is below workers";
    case FILCH_BAD_IDLE_TIME:
      return "idle_ns is negative";
    case FILCH_BAD_ESTIMATE:
      return "sizing needs a utilisation in (0, 1], a finite wait >= 0 and a finite computing time > 0";
    case FILCH_CANNOT_WRITE:
      return "the file could not be written";
    case FILCH_INTERRUPTED:
      return "the fiber has been cancelled, or its pool has been stopped";
    case FILCH_CLOSED:
      return "the channel is closed";
    case FILCH_TOO_MANY_FIBERS:
      return "the pool already has its limit of live fibers (max_fibers)";
    case FILCH_NO_STACK:
      return "no room for a stack: the limit of mappings (vm.max_map_count) or of address space (ulimit -v) is reached";
    case FILCH_NO_DESCRIPTOR:
      return "the limit of file descriptors (ulimit -n) or of epoll watches (fs.epoll.max_user_watches) is reached";
    case FILCH_BAD_DESCRIPTOR:
      return "the file descriptor is not open, or cannot be waited for";
    case FILCH_BAD_CAPACITY:
      return "the capacity and item size of a channel or pipeline must be above zero";
    case FILCH_NO_STAGES:
      return "the pipeline has no stages";
    case FILCH_BAD_STAGE_KIND:
      return "a stage's kind is not serial or parallel";
    case FILCH_BAD_ACCESS:
      return "an access's mode is not FILCH_READS or FILCH_WRITES";
  }
  return "unknown status";
}
