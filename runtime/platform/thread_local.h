#ifndef FILCH_PLATFORM_THREAD_LOCAL_H
#define FILCH_PLATFORM_THREAD_LOCAL_H

#include <filch/detail/compiler.h>

/* A thread-local that is reached without a call, where the system allows that in a plugin. */
#define FILCH_THREAD_LOCAL _Thread_local FILCH_DETAIL_STATIC_TLS

#endif
