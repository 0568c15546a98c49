/* What the system tells of the running program, where POSIX has no one way to ask. */
#ifndef FILCH_PLATFORM_PROGRAM_H
#define FILCH_PLATFORM_PROGRAM_H

/* The name that it was started by, without the directory. */
const char *filch_program_name(void);

/* getenv, but null in a setuid program, whose environment comes from a less trusted user. */
const char *filch_program_variable(const char *name);

/* Joins a relative path to the working directory. The caller frees it. Null, with the cause in errno, on failure. */
char *filch_absolute_path(const char *path);

typedef struct filch_error_text {
  char text[80];
} filch_error_text;

/* strerror, safe on any thread. */
filch_error_text filch_describe_errno(int error);

#endif
