/* The linker sends every call of NAME to SIMULATED(NAME), if that is defined. REAL(NAME) is then the original. */
#ifndef FILCH_SIMULATOR_WRAP_H
#define FILCH_SIMULATOR_WRAP_H

#define SIMULATED(name) __wrap_##name
#define REAL(name) __real_##name
#define DECLARE_REAL(name) extern __typeof__(name) __real_##name

/* A place in the simulated program, for reports: the return address of its call into the simulator. */
typedef const void *sim_site;
#define SIM_CALLER __builtin_return_address(0)

#endif
