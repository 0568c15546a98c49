#ifndef FILCH_OBSERVE_JSON_H
#define FILCH_OBSERVE_JSON_H

#include <stdio.h>

/* Writes the text as a JSON string. A byte that is not UTF-8 becomes U+FFFD, and null becomes "?". */
void filch_json_write_text(FILE *file, const char *text);

#endif
