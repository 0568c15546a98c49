/* Quotas, read from a made-up file tree. */
#include "runtime/platform/cgroup.h"

#include <criterion/criterion.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define V2_MOUNT "30 20 0:26 / /cg rw,nosuid shared:4 master:1 - cgroup2 cgroup2 rw,nsdelegate\n"
#define V1_MOUNTS                                       \
  "31 20 0:27 / /cpuset rw - cgroup cgroup rw,cpuset\n" \
  "32 20 0:28 / /cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"

static char root[] = "/tmp/filch-cgroup-XXXXXX";

static void make_root(void) { cr_assert_not_null(mkdtemp(root)); }

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

static void remove_root(void) { nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS); }

static void put(const char *name, const char *text) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%s", root, name);
  for (char *slash = strchr(path + sizeof root, '/'); slash != NULL; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  FILE *file = fopen(path, "we");
  cr_assert_not_null(file, "%s", path);
  fputs(text, file);
  cr_assert_eq(fclose(file), 0);
}

static void put_process(const char *groups, const char *mounts) {
  put("proc/self/cgroup", groups);
  put("proc/self/mountinfo", mounts);
}

static uint32_t quota(void) {
  uint32_t cpus = 0;
  cr_assert(filch_cgroup_read_quota(root, &cpus));
  return cpus;
}

TestSuite(cgroup, .init = make_root, .fini = remove_root);

Test(cgroup, v2_rounds_up_and_ignores_junk) {
  static const struct {
    const char *text;
    uint32_t cpus;
  } limits[] = {
      {"150000 100000\n", 2},
      {"200000 100000\n", 2},
      {"200001 100000", 3},
      {"1000 1000000\n", 1},
      {"max 100000\n", FILCH_NO_QUOTA},
      {"", FILCH_NO_QUOTA},
      {"100000\n", FILCH_NO_QUOTA},
      {"100000 0\n", FILCH_NO_QUOTA},
      {"0 100000\n", FILCH_NO_QUOTA},
      {"-5 100000\n", FILCH_NO_QUOTA},
      {"12x 100000\n", FILCH_NO_QUOTA},
      {"4294967297 1\n", FILCH_NO_QUOTA},
      {"1 99999999999999999999999\n", FILCH_NO_QUOTA},
  };
  put_process("0::/job\n", V2_MOUNT);
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    put("cg/job/cpu.max", limits[i].text);
    cr_assert_eq(quota(), limits[i].cpus, "%s", limits[i].text);
  }
}

Test(cgroup, the_tightest_ancestor_counts_and_no_other_group) {
  put_process("0::/a/b/c/d\n", V2_MOUNT);
  put("cpu.max", "100000 100000\n");
  put("cg/a/sibling/cpu.max", "100000 100000\n");
  put("cg/a/b/c/d/child/cpu.max", "100000 100000\n");
  put("cg/a/cpu.max", "800000 100000\n");
  put("cg/a/b/cpu.max", "125000 50000\n");
  put("cg/a/b/c/d/cpu.max", "max 100000\n");
  cr_assert_eq(quota(), 3);
}

Test(cgroup, v1_follows_the_cpu_controller_alone) {
  put_process("4:cpu,cpuacct:/a/b\n3:cpuset:/other\n1:name=cpu:/other\n", V1_MOUNTS);
  put("cpuset/a/b/cpu.cfs_quota_us", "100000\n");
  put("cpuset/a/b/cpu.cfs_period_us", "100000\n");
  put("cpu,cpuacct/a/b/cpu.cfs_quota_us", "-1\n");
  put("cpu,cpuacct/a/b/cpu.cfs_period_us", "100000\n");
  cr_assert_eq(quota(), FILCH_NO_QUOTA);
  put("cpu,cpuacct/a/cpu.cfs_quota_us", "150000\n");
  cr_assert_eq(quota(), FILCH_NO_QUOTA, "there is no period yet");
  put("cpu,cpuacct/a/cpu.cfs_period_us", "100000\n");
  cr_assert_eq(quota(), 2);
}

Test(cgroup, a_hybrid_system_is_limited_by_either_version) {
  put_process("4:cpuacct,cpu:/old\n0::/new\n", V2_MOUNT V1_MOUNTS);
  put("cpu,cpuacct/old/cpu.cfs_quota_us", "400000\n");
  put("cpu,cpuacct/old/cpu.cfs_period_us", "100000\n");
  cr_assert_eq(quota(), 4);
  put("cg/new/cpu.max", "300000 100000\n");
  cr_assert_eq(quota(), 3);
}

Test(cgroup, a_namespace_has_its_quota_at_the_mount_point) {
  put_process("0::/\n", V2_MOUNT);
  put("cg/cpu.max", "250000 100000\n");
  cr_assert_eq(quota(), 3);
  put("proc/self/cgroup", "0::/../outside\n");
  cr_assert_eq(quota(), FILCH_NO_QUOTA, "a process outside the namespace is not under its quota");
}

Test(cgroup, a_mount_may_show_only_a_subtree) {
  put_process("0::/docker/abc/job\n", "30 20 0:26 /docker/abc /cg ro - cgroup2 none rw\n");
  put("cg/cpu.max", "500000 100000\n");
  put("cg/job/cpu.max", "400000 100000\n");
  cr_assert_eq(quota(), 4);
  put("proc/self/cgroup", "0::/docker/abc\n");
  cr_assert_eq(quota(), 5);
  put("proc/self/cgroup", "0::/docker/abcdef\n");
  cr_assert_eq(quota(), FILCH_NO_QUOTA);
}

Test(cgroup, a_later_mount_may_show_more_ancestors) {
  put_process("0::/a/b\n", "29 20 0:26 /a/b /own ro - cgroup2 none rw\n" V2_MOUNT);
  put("own/cpu.max", "500000 100000\n");
  put("cg/a/cpu.max", "200000 100000\n");
  cr_assert_eq(quota(), 2);
}

Test(cgroup, paths_may_hold_spaces_backslashes_and_colons) {
  put_process("0::/a\\x2db c/d:e\n", "30 20 0:26 /a\\134x2db\\040c /my\\040-\\040groups rw - cgroup2 none rw\n");
  put("my - groups/d:e/cpu.max", "200000 100000\n");
  cr_assert_eq(quota(), 2);
}

Test(cgroup, missing_files_set_no_limit) {
  cr_assert_eq(quota(), FILCH_NO_QUOTA);
  put("proc/self/mountinfo", V2_MOUNT);
  put("cg/cpu.max", "100000 100000\n");
  cr_assert_eq(quota(), FILCH_NO_QUOTA);
}

Test(cgroup, junk_and_overlong_lines_are_passed_over) {
  static char mounts[50000];
  const size_t padding = 40000;
  memset(mounts, 'x', padding);
  snprintf(mounts + padding, sizeof mounts - padding, "%s",
           "\n\n - \n - cgroup2\n1 2 - cgroup x\n1 2 3 \\ \\0 - cgroup2 x y\n" V2_MOUNT);
  put_process("\n:\n::\nnonsense\n0::/job\n0::relative\n", mounts);
  put("cg/job/cpu.max", "200000 100000\n");
  cr_assert_eq(quota(), 2);
}
