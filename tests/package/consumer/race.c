/* The race finder must report the sum. */
#include <filch/filch.h>

static volatile int total;

static void add(int index) { total += index; }
FILCH_LOOP(add, int);

int main(void) { filch_for(add, 0, 2); }
