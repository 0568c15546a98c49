#include <criterion/criterion.h>
#include <criterion/redirect.h>

#include "tests/profile/fixture.h"
#include "tests/support/environment.h"

TestSuite(threshold, .timeout = 60);

Test(threshold, keeps_its_default_unless_overridden) {
  set_variable("FILCH_THRESHOLDS", " Merge Cutoff = 0 ,, a=b=7,grain=1,grain=2\r\n");
  cr_assert_eq(filch_threshold("merge cutoff", 5), 0);
  cr_assert_eq(filch_threshold("a=b", 5), 7);
  cr_assert_eq(filch_threshold("grain", 5), 2);
  cr_assert_eq(filch_threshold("grai", 5), 5);
  cr_assert_eq(filch_threshold(NULL, 6), 6);
}

Test(threshold, a_bad_item_costs_only_itself, .init = cr_redirect_stderr) {
  set_variable("FILCH_THRESHOLDS", "a=-1,b=3");
  cr_assert_eq(filch_threshold("a", 5), 5);
  cr_assert_eq(filch_threshold("b", 5), 3);
  cr_assert_stderr_eq_str(
      "filch: ignoring FILCH_THRESHOLDS=a=-1: expected a name, an equals sign and a whole number\n");
}

Test(threshold, a_comma_in_a_name_is_named_as_the_cause, .init = cr_redirect_stderr) {
  set_variable("FILCH_THRESHOLDS", "grain(x,y)=3");
  cr_assert_eq(filch_threshold("not,overridden", 5), 5);
  for (int i = 0; i < 2; i++) cr_assert_eq(filch_threshold("grain(x,y)", 5), 5);
  (void)filch_threshold("y)", 5); /* Or the exit would warn of it, once stderr has closed. */
  cr_assert_stderr_eq_str(
      "filch: ignoring FILCH_THRESHOLDS=grain(x: expected a name, an equals sign and a whole number\n"
      "filch: ignoring FILCH_THRESHOLDS=grain(x,y): a threshold whose name has a comma cannot be overridden\n");
}

Test(threshold, any_name_stays_text_in_a_profile) {
  static const char name[] = "=<\"x\">\\\n\xc3\xa9";
  (void)filch_threshold(name, 9);
  cr_assert_eq(filch_profile_start(scratch_path()), FILCH_OK);
  cr_assert_eq(filch_profile_stop(), FILCH_OK);
  json_object *const profile = read_scratch();
  cr_assert_eq(number_at(find_named(profile, "thresholds", name), "default"), 9);
  json_object_put(profile);
}
