# The rules of .ci/layering for includes.
BEGIN {
  platform_only = "^(hwloc.*|(pthread|threads|sched|semaphore|time|ucontext|syscall|sys/(mman|time|syscall)|linux/(futex|membarrier))\\.h)$"
  project_path = "^(include|deque|runtime|examples|tests|perf)/"
}

function reject(reason) {
  print FILENAME ":" FNR ": " reason
  failed = 1
}

FNR == 1 {
  own = layer_of(FILENAME)
  if (own == "") reject("the file is in no layer")
}

own != "" && /^[ \t]*#[ \t]*include[ \t]*["<]/ {
  match($0, /["<][^">]*/)
  quoted = substr($0, RSTART, 1) == "\""
  header = substr($0, RSTART + 1, RLENGTH - 1)
  if (header ~ /^filch\//) header = "include/" header
  other = layer_of(header)

  if (header ~ /\.\.\// || (quoted && header !~ project_path)) {
    reject(header " is not written from the root of the checkout")
  } else if (header ~ project_path) {
    if (!may_use(own, other)) reject(header " is not below " own)
  } else if (header ~ platform_only && own != "runtime/platform/") {
    reject(header " belongs in runtime/platform/")
  }
}
