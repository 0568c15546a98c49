/* A signal's handler is no part of the task that it interrupts, and may interrupt the finder itself. So it runs on a
 * timeline of its own. */
#include <setjmp.h>
#include <signal.h>

#include "races/checker.h"

typedef void (*handler_with_info)(int number, siginfo_t *info, void *context);

static _Atomic(sighandler_t) handlers[NSIG];

/* Not null while a handler runs. */
static _Thread_local timeline *interrupted;

static void leave_handler(void) {
  if (interrupted != NULL) filch_race_timeline = interrupted;
  interrupted = NULL;
}

/* Like the kernel, it passes three arguments to either kind of handler. */
static void relay(int number, siginfo_t *info, void *context) {
  static _Thread_local timeline of_handlers;
  const bool is_outermost = interrupted == NULL;
  if (is_outermost) {
    interrupted = own_timeline();
    of_handlers.id = interrupted->id;
    filch_race_timeline = &of_handlers;
  }
  ((handler_with_info)(void (*)(void))atomic_load(&handlers[number]))(number, info, context);
  if (is_outermost) leave_handler();
}

#define RELAY ((sighandler_t)(void (*)(void))relay)

static bool is_signal(int number) { return number > 0 && number < NSIG; }

static sighandler_t handler_of(int number) { return is_signal(number) ? atomic_load(&handlers[number]) : SIG_DFL; }

/* What to give the system in place of the program's handler. */
static sighandler_t relayed(int number, sighandler_t handler) {
  if (!is_signal(number) || handler == SIG_DFL || handler == SIG_IGN || handler == SIG_ERR || handler == RELAY) {
    return handler;
  }
  atomic_store(&handlers[number], handler);
  return RELAY;
}

WRAP(int, sigaction, int number, const struct sigaction *action, struct sigaction *old) {
  const sighandler_t previous = handler_of(number);
  struct sigaction changed;
  if (action != NULL) {
    changed = *action;
    changed.sa_handler = relayed(number, action->sa_handler);
  }
  const int result = REAL(sigaction)(number, action != NULL ? &changed : NULL, old);
  if (result == 0 && old != NULL && old->sa_handler == RELAY) old->sa_handler = previous;
  return result;
}

static sighandler_t install(sighandler_t (*set)(int, sighandler_t), int number, sighandler_t handler) {
  const sighandler_t previous = handler_of(number);
  const sighandler_t old = set(number, relayed(number, handler));
  return old == RELAY ? previous : old;
}

WRAP(sighandler_t, signal, int number, sighandler_t handler) { return install(REAL(signal), number, handler); }

/* It is what signal() means in strict ISO C. NOLINTNEXTLINE(bugprone-reserved-identifier) */
WRAP(sighandler_t, __sysv_signal, int number, sighandler_t handler) {
  return install(REAL(__sysv_signal), number, handler);
}

WRAP(void, longjmp, jmp_buf place, int value) {
  leave_handler();
  REAL(longjmp)(place, value);
}

WRAP(void, siglongjmp, sigjmp_buf place, int value) {
  leave_handler();
  REAL(siglongjmp)(place, value);
}
