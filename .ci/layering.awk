# The rules of .ci/layering for includes.
BEGIN {
  # The system's headers that any layer may include. The rest are Linux's or glibc's, or are wrapped by the platform layer.
  portable = "^((assert|ctype|errno|fcntl|float|inttypes|limits|math|poll|std(align|arg|atomic|bool|def|int|io|lib|noreturn)" \
    "|strings?|sys/(stat|types)|unistd)\\.h|type_traits)$"
  # What the compiler would let through: a system's macros, its files, and glibc's own names.
  unportable = "__linux|__gnu_linux|__GLIBC|_(GNU|DEFAULT|BSD|XOPEN)_SOURCE|tls_model|\"/(proc|sys)[/\"]|_np[ \t]*\\(|__libc_"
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
  } else if (header !~ portable && own != "runtime/platform/") {
    reject(header " belongs in runtime/platform/")
  }
}

# The inline code chooses its thread-local model in the headers, where the portable one is the default.
own != "runtime/platform/" && FILENAME !~ /^include\/filch\/detail\/(compiler|record)\.h$/ && match($0, unportable) {
  reject(substr($0, RSTART, RLENGTH) " belongs in runtime/platform/")
}
