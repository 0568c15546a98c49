# Builds programs for the simulator. common.sh runs it from the root of a tree.
# All paths are relative, so that a program is the same wherever the tree lies.
#
# VARIANT is `plain`; `checked`, with the library's assertions; or `real`, for the workloads on the real cores.
VARIANT ?= plain
here := perf/simulator
out := build/simulator/$(VARIANT)

compiler := $(CMAKE_C_COMPILER_LAUNCHER) gcc
flags := -O2 -g -fdebug-prefix-map="$(CURDIR)"=. -D_GNU_SOURCE= -DFILCH_DETAIL_STATIC -I. -Iinclude -I$(here) \
  -fno-pie -fno-stack-protector -fcf-protection=none -U_FORTIFY_SOURCE $(shell pkg-config --cflags hwloc nettle)
libraries := $(shell pkg-config --libs hwloc nettle) -lm -pthread -ldl
objects = $(patsubst %,$(out)/%.o,$(sort $(1)))

library := $(filter-out deque/standalone.c runtime/observe/check_%,$(wildcard deque/*.c runtime/*/*.c runtime/*/*.S))
workloads := $(wildcard $(here)/workloads/*.c) examples/uts_tree.c
graphs := $(filter-out %/main.c %/jitter.c,$(wildcard tests/stress/*.c)) $(here)/explore/graphs.c

ifeq ($(VARIANT),real)
  machine := $(here)/real/sim.c
else
  # A file in platform/ replaces the shipped one of the same name.
  machine := $(wildcard $(here)/machine/*.c $(here)/platform/*.c $(here)/libc/*.c)
  library := $(filter-out $(patsubst $(here)/%,runtime/%,$(machine)),$(library))
  # A tail call into the simulator would be reported on the wrong line.
  instrument := -fsanitize=thread --param tsan-instrument-func-entry-exit=0 -Wno-tsan -fno-optimize-sibling-calls \
    -include $(here)/instrument.h
endif
ifeq ($(VARIANT),checked)
  flags += -DFILCH_ASSERTIONS
endif

runtime := $(call objects,$(machine)) $(call objects,$(library))
link = gcc -no-pie $(filter %.o,$^) @$(out)/link-options $(libraries) -o $@.new && mv $@.new $@

$(call objects,$(library)): flags += -DFILCH_DETAIL_LIBRARY
# stack.c walks the host's shared libraries, whose number must not affect a run. Nor must the host's priority. And
# initial_cpus.c runs before the simulator.
uninstrumented := $(machine) $(addprefix runtime/platform/,stack.c scheduling.c initial_cpus.c) \
  examples/uts_tree.c $(here)/workloads/locality.c
$(call objects,$(uninstrumented)): instrument :=

$(out)/%.o: % $(here)/Makefile
	@mkdir -p $(@D)
	$(compiler) $(flags) $(instrument) -MMD -MP -c $< -o $@

# Rewritten only when a source comes or goes.
$(out)/sources: FORCE
	@mkdir -p $(@D)
	@echo $(runtime) $(workloads) $(graphs) | cmp -s - $@ || echo $(runtime) $(workloads) $(graphs) >$@

$(out)/link-options: $(call objects,$(machine)) $(out)/sources
	nm --defined-only $(filter %.o,$^) | sed -n 's/.* T __wrap_/-Wl,--wrap=/p' >$@

$(out)/workloads: $(runtime) $(call objects,$(workloads)) $(out)/link-options
	$(link)

$(out)/graphs: $(runtime) $(call objects,$(graphs)) $(out)/link-options
	$(link)

# The user's SOURCE and PROGRAM come in the environment, since make cannot handle every character in a name.
program: $(runtime) $(out)/link-options
	gcc $(flags) $(instrument) -fmacro-prefix-map="$(CURDIR)/"= -Werror=implicit-function-declaration \
	  -x c -c "$$SOURCE" -o "$$PROGRAM.o"
	gcc -no-pie $(runtime) "$$PROGRAM.o" @$(out)/link-options $(libraries) -o "$$PROGRAM"

runtime: $(runtime) $(out)/link-options

.PHONY: FORCE program runtime
.DELETE_ON_ERROR:
-include $(patsubst %.o,%.d,$(runtime) $(call objects,$(workloads) $(graphs)))
