#include "runtime/platform/cgroup.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum cgroup_version { CGROUP_V1, CGROUP_V2, CGROUP_VERSIONS } cgroup_version;

/* Allocated on the heap, since the thread that starts a runtime may have a small stack. */
typedef struct quota_search {
  const char *root;
  char groups[CGROUP_VERSIONS][PATH_MAX]; /* The process's place in each hierarchy, or "". */
  char line[3 * PATH_MAX];
  char directory[PATH_MAX];
  char path[PATH_MAX];
} quota_search;

typedef struct cgroup_mount {
  cgroup_version version;
  char *group; /* The group that appears at the mount point. */
  char *point;
} cgroup_mount;

static bool fits_path(int length) { return length >= 0 && length < PATH_MAX; }

static uint32_t tighter(uint32_t a, uint32_t b) { return a < b ? a : b; }

static FILE *open_in(quota_search *search, const char *directory, const char *name) {
  if (!fits_path(snprintf(search->path, PATH_MAX, "%s/%s", directory, name))) return NULL;
  return fopen(search->path, "re");
}

/* Reads a line without its newline. A line that is too long, as an overlay mount's can be, reads as empty. */
static bool read_line(FILE *file, char *line, size_t size) {
  size_t length = 0;
  int character = getc_unlocked(file);
  if (character == EOF) return false;
  for (; character != EOF && character != '\n'; character = getc_unlocked(file)) {
    if (length < size) line[length++] = (char)character;
  }
  line[length < size ? length : 0] = '\0';
  return true;
}

static bool lists_cpu_controller(char *list) {
  while (list != NULL) {
    if (strcmp(strsep(&list, ","), "cpu") == 0) return true;
  }
  return false;
}

/* Lines are "ID:CONTROLLERS:PATH", and the path may hold more colons. */
static void find_groups(quota_search *search) {
  FILE *file = open_in(search, search->root, "proc/self/cgroup");
  if (file == NULL) return;
  while (read_line(file, search->line, sizeof search->line)) {
    char *path = search->line;
    const char *id = strsep(&path, ":");
    char *controllers = strsep(&path, ":");
    if (path == NULL || path[0] != '/' || strlen(path) >= PATH_MAX) continue;
    const bool is_v2 = strcmp(id, "0") == 0 && controllers[0] == '\0';
    if (is_v2 || lists_cpu_controller(controllers)) {
      memcpy(search->groups[is_v2 ? CGROUP_V2 : CGROUP_V1], path, strlen(path) + 1);
    }
  }
  (void)fclose(file);
}

/* mountinfo writes a space, tab, newline or backslash as a backslash and three octal digits. */
static void unescape(char *text) {
  const char *from = text;
  while (*from != '\0') {
    if (from[0] == '\\' && strspn(from + 1, "01234567") >= 3) {
      *text++ = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
      from += 4;
    } else {
      *text++ = *from++;
    }
  }
  *text = '\0';
}

/* Lines are "ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS". False for other file systems. */
static bool parse_mount(char *line, cgroup_mount *mount) {
  char *tail = strstr(line, " - ");
  if (tail == NULL) return false;
  *tail = '\0';
  tail += strlen(" - ");
  const char *type = strsep(&tail, " ");
  strsep(&tail, " ");
  const bool is_v2 = strcmp(type, "cgroup2") == 0;
  if (!is_v2 && !(strcmp(type, "cgroup") == 0 && lists_cpu_controller(tail))) return false;

  for (uint32_t field = 0; field < 3; field++) strsep(&line, " ");
  mount->version = is_v2 ? CGROUP_V2 : CGROUP_V1;
  mount->group = strsep(&line, " ");
  mount->point = strsep(&line, " ");
  if (mount->point == NULL) return false;
  unescape(mount->group);
  unescape(mount->point);
  return true;
}

/* The group's path below the ancestor, as "" or "/a/b"; or null if the group is not at or below the ancestor. */
static const char *path_below(const char *ancestor, const char *group) {
  const size_t length = strcmp(ancestor, "/") == 0 ? 0 : strlen(ancestor);
  if (group[0] == '\0' || strncmp(ancestor, group, length) != 0) return NULL;
  const char *rest = group + length;
  if (rest[0] != '\0' && rest[0] != '/') return NULL;
  /* A group outside the cgroup namespace is shown as "/../a". */
  if (strcmp(rest, "/..") == 0 || strncmp(rest, "/../", strlen("/../")) == 0) return NULL;
  return strcmp(rest, "/") == 0 ? "" : rest;
}

/* Anything but a positive number, such as "max" or "-1", gives 0. */
static uint64_t parse_positive(const char *text) {
  if (text == NULL || text[strspn(text, "0123456789")] != '\0') return 0;
  errno = 0;
  const uint64_t number = strtoull(text, NULL, 10);
  return errno == 0 ? number : 0;
}

/* The given space-separated field of a file in the current directory, or 0. */
static uint64_t read_number(quota_search *search, const char *name, uint32_t field) {
  FILE *file = open_in(search, search->directory, name);
  if (file == NULL) return 0;
  char line[64];
  char *rest = read_line(file, line, sizeof line) ? line : NULL;
  (void)fclose(file);
  for (; field > 0; field--) strsep(&rest, " ");
  return parse_positive(strsep(&rest, " "));
}

static uint32_t quota_of_directory(quota_search *search, cgroup_version version) {
  const bool is_v2 = version == CGROUP_V2;
  const uint64_t budget = read_number(search, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
  if (budget == 0) return FILCH_NO_QUOTA;
  const uint64_t period = is_v2 ? read_number(search, "cpu.max", 1) : read_number(search, "cpu.cfs_period_us", 0);
  if (period == 0) return FILCH_NO_QUOTA;
  const uint64_t cpus = (budget - 1) / period + 1;
  return cpus < FILCH_NO_QUOTA ? (uint32_t)cpus : FILCH_NO_QUOTA;
}

/* Climbs from the process's group to the mount point. */
static uint32_t quota_of_mount(quota_search *search, const cgroup_mount *mount) {
  const char *below = path_below(mount->group, search->groups[mount->version]);
  if (below == NULL) return FILCH_NO_QUOTA;
  if (!fits_path(snprintf(search->directory, PATH_MAX, "%s%s%s", search->root, mount->point, below))) {
    return FILCH_NO_QUOTA;
  }
  char *climbable = search->directory + strlen(search->root) + strlen(mount->point);
  uint32_t quota = quota_of_directory(search, mount->version);
  for (char *slash = strrchr(climbable, '/'); slash != NULL; slash = strrchr(climbable, '/')) {
    *slash = '\0';
    quota = tighter(quota, quota_of_directory(search, mount->version));
  }
  return quota;
}

/* Reads every cgroup mount, since one may show ancestor groups that another hides. */
static uint32_t quota_of_all_mounts(quota_search *search) {
  FILE *file = open_in(search, search->root, "proc/self/mountinfo");
  if (file == NULL) return FILCH_NO_QUOTA;
  uint32_t quota = FILCH_NO_QUOTA;
  while (read_line(file, search->line, sizeof search->line)) {
    cgroup_mount mount;
    if (parse_mount(search->line, &mount)) quota = tighter(quota, quota_of_mount(search, &mount));
  }
  (void)fclose(file);
  return quota;
}

bool filch_cgroup_read_quota(const char *root, uint32_t *quota) {
  quota_search *search = malloc(sizeof *search); /* Zeroing it would fault in seven pages. */
  if (search == NULL) return false;
  search->root = root;
  search->groups[CGROUP_V1][0] = search->groups[CGROUP_V2][0] = '\0';
  find_groups(search);
  *quota = quota_of_all_mounts(search);
  free(search);
  return true;
}
