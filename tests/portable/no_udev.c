/* Debian's libhwloc.a calls libudev, of which Debian has no archive. hwloc needs it only for I/O devices, which filch
 * does not ask for, and does without it once udev_new has failed. */
#include <stddef.h>

void *udev_new(void) { return NULL; }
void *udev_unref(void) { return NULL; }
void *udev_device_new_from_subsystem_sysname(void) { return NULL; }
void *udev_device_get_property_value(void) { return NULL; }
void *udev_device_unref(void) { return NULL; }
