# The layers. A file may use its own directory and those of a lower rank.
BEGIN {
  rank["runtime/fiber/"] = 8
  rank["runtime/pool/"] = rank["runtime/algorithms/"] = rank["runtime/groups/"] = 7
  rank["runtime/observe/"] = 6
  rank["runtime/lifecycle/"] = 5
  rank["runtime/scheduler/"] = 4
  rank["runtime/platform/"] = 3
  rank["deque/"] = 2
  rank["include/filch/"] = 1
}

function layer_of(path, layer) {
  for (layer in rank) if (index(path, layer) == 1) return layer
  return ""
}

function may_use(own, other) { return other == own || (other != "" && rank[other] < rank[own]) }

END { exit failed }
