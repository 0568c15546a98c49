#include "perf/lab/text.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { STORE_BLOCK_BYTES = 65536 };

const char text_no_memory[] = "there is not enough memory";

/* g_intern_string() never frees its old tables, so its memory grows with the square of the number of strings. */
const char *text_kept(const char *raw) {
  static GStringChunk *store;
  if (store == NULL) store = g_string_chunk_new(STORE_BLOCK_BYTES);
  return g_string_chunk_insert_const(store, raw);
}

static const char *keep(char *allocated) {
  const char *const kept = text_kept(allocated);
  g_free(allocated);
  return kept;
}

const char *text(const char *format, ...) {
  va_list values;
  va_start(values, format);
  const char *const result = keep(g_strdup_vprintf(format, values));
  va_end(values);
  return result;
}

static bool steers(gunichar character) {
  const bool reorders = (character >= 0x2028 && character <= 0x202e) || (character >= 0x2066 && character <= 0x2069);
  return reorders || g_unichar_iscntrl(character);
}

const char *text_printable(const char *raw) {
  GString *const shown = g_string_new(NULL);
  for (const char *at = keep(g_utf8_make_valid(raw, -1)); *at != '\0'; at = g_utf8_find_next_char(at, NULL)) {
    const gunichar character = g_utf8_get_char(at);
    if (steers(character)) {
      g_string_append_printf(shown, character < 0x100 ? "\\x%02x" : "\\u%04x", character);
    } else {
      g_string_append_unichar(shown, character);
    }
  }
  return keep(g_string_free(shown, FALSE));
}

const char *text_trimmed(const char *raw) { return keep(g_strstrip(g_strdup(raw))); }

const char *text_folded(const char *raw) { return keep(g_strstrip(g_ascii_strdown(raw, -1))); }

const char *text_shell_word(const char *raw) {
  const size_t plain = strspn(raw, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_");
  return plain > 0 && raw[plain] == '\0' ? text_kept(raw) : keep(g_shell_quote(raw));
}

const char *text_count(uint64_t count, const char *noun) {
  return text("%" PRIu64 " %s%s", count, noun, count == 1 ? "" : "s");
}

const char *text_duration(double nanoseconds) {
  static const char *const units[] = {"ns", "µs", "ms", "s"};
  size_t unit = 0;
  double amount = nanoseconds;
  for (; amount >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++) amount /= 1000;
  const int decimals = unit == 0 ? 0 : (amount < 99.95) + (amount < 9.995);
  return text("%.*f %s", decimals, amount, units[unit]);
}

const char *text_ratio(double ratio) { return text("%.*f", ratio < 99.95, ratio); }

const char *text_percent(double part, double whole) {
  return whole > 0 ? text("%.0f%%", floor(100 * part / whole)) : "-";
}

bool parse_whole(const char *digits, uint64_t *number) {
  guint64 parsed = 0;
  const bool is_whole = g_ascii_string_to_unsigned(digits, 10, 0, UINT64_MAX, &parsed, NULL);
  *number = parsed;
  return is_whole;
}

static void complain_with(const char *format, va_list values) {
  warnx("%s", text_printable(keep(g_strdup_vprintf(format, values))));
}

void complain(const char *format, ...) {
  va_list values;
  va_start(values, format);
  complain_with(format, values);
  va_end(values);
}

void quit(int status, const char *format, ...) {
  va_list values;
  va_start(values, format);
  complain_with(format, values);
  va_end(values);
  exit(status); /* NOLINT(concurrency-mt-unsafe): the lab has one thread. */
}
