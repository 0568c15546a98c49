/* The switches and mutants of pool.pml, which are off unless defined. */
#ifndef FIBERS
#define FIBERS 0
#endif
#ifndef HOSTED
#define HOSTED 0
#endif
#ifndef HOST_RESTS
#define HOST_RESTS 0
#endif
#ifndef SPAWNS
#define SPAWNS 0
#endif
#ifndef RETIRES
#define RETIRES 0
#endif
#ifndef NO_CONFIRMATION
#define NO_CONFIRMATION 0
#endif
#ifndef NO_LOOK_AFTER_GIVING_BACK
#define NO_LOOK_AFTER_GIVING_BACK 0
#endif
#ifndef NO_LOOK_AFTER_RETIRING
#define NO_LOOK_AFTER_RETIRING 0
#endif
#ifndef NO_NOTIFY_OF_BORROWER
#define NO_NOTIFY_OF_BORROWER 0
#endif
#ifndef NO_PASSING_ON_OF_BORROWER
#define NO_PASSING_ON_OF_BORROWER 0
#endif
#ifndef NO_RECHECK_OF_INBOX
#define NO_RECHECK_OF_INBOX 0
#endif
#ifndef NO_RECORD_OF_WANT
#define NO_RECORD_OF_WANT 0
#endif
#ifndef NO_SECOND_LOOK
#define NO_SECOND_LOOK 0
#endif
#ifndef NO_SUCCESSOR
#define NO_SUCCESSOR 0
#endif
#ifndef RETIRES_COUNTED
#define RETIRES_COUNTED 0
#endif
