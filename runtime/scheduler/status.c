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
      return "a thread is still inside the runtime";
    case FILCH_FORKED:
      return "the handle was inherited through fork, and its threads were not";
    case FILCH_FAILED:
      return "a callback returned an error";
    case FILCH_CANCELLED:
      return "the work was cancelled";
  }
  return "unknown status";
}
