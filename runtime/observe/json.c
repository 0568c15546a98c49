#include "runtime/observe/json.h"

#include <stdbool.h>
#include <stdint.h>

/* The bytes in the UTF-8 character that starts here, or 0 if it is invalid. libc's decoders would follow the locale. */
static size_t character_length(const unsigned char *text) {
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  if (text[0] < 0x80) return 1;
  const size_t length = (size_t)__builtin_clz(~((uint32_t)text[0] << 24));
  if (length < 2 || length > 4) return 0;
  uint32_t code = text[0] & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0U) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3fU);
  }
  const bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least[length] && code <= 0x10ffff && !is_surrogate ? length : 0;
}

void filch_json_write_text(FILE *file, const char *text) {
  (void)fputc('"', file);
  for (const unsigned char *next = (const unsigned char *)(text != NULL ? text : "?"); *next != '\0';) {
    const size_t length = character_length(next);
    if (length == 0 || *next < ' ' || *next == '"' || *next == '\\') {
      (void)fprintf(file, "\\u%04x", length == 0 ? 0xfffdU : *next);
      next++;
    } else {
      (void)fwrite(next, 1, length, file);
      next += length;
    }
  }
  (void)fputc('"', file);
}
