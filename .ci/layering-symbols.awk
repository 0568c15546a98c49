# The rules of .ci/layering for symbols. Each input line is a source file, a symbol, nm's class, and the ELF type.
BEGIN {
  # The thread-locals that really belong to a thread. State that belongs to the running code must travel with a fiber,
  # and so goes in runtime/scheduler/locals.h instead.
  split("filch_self filch_detail_cursor_v1 filch_host_of_thread is_thread_ending spare_histories own_thread_profile " \
    "function_of_last_task started_profile baseline thread_list own_wake_count trial_clock " \
    "filch_thread_memory is_memory_freed", names)
  for (i in names) is_per_thread[names[i]] = 1
}

$3 == "U" { users[$2] = users[$2] " " $1 }
$3 ~ /^[BDRTVW]$/ && (!($2 in home) || may_use(layer_of(home[$2]), layer_of($1))) { home[$2] = $1 }

$3 != "U" && $4 == "TLS" && !($2 in is_per_thread) {
  print $1 ": the thread-local " $2 " would not travel with a fiber; see runtime/scheduler/locals.h"
  failed = 1
}

END {
  for (symbol in home) {
    count = split(users[symbol], files)
    for (i = 1; i <= count; i++) {
      if (may_use(layer_of(files[i]), layer_of(home[symbol]))) continue
      print files[i] ": links to " symbol " in " home[symbol] ", which is not below it"
      failed = 1
    }
  }
}
