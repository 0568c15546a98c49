#include "perf/lab/plot.h"

#include <unistd.h>

enum { LONGEST_LABEL = 32 };

GString *plot_start(size_t height, const char *x_label, const char *y_label) {
  GString *const script = g_string_new(NULL);
  g_string_printf(script,
                  "set encoding utf8\n"
                  "set terminal svg size 720,%zu dynamic noenhanced font 'sans-serif,13' background '#ffffff'\n"
                  "set xlabel '%s'\nset ylabel '%s'\n",
                  height, x_label, y_label);
  /* Okabe and Ito's colours, which colour-blind readers can tell apart. */
  static const char *const colours[] = {"0072b2", "d55e00", "009e73", "cc79a7", "e69f00", "56b4e9"};
  for (size_t i = 0; i < G_N_ELEMENTS(colours); i++) {
    g_string_append_printf(script, "set linetype %zu linecolor '#%s' linewidth 2 pointtype 7 pointsize 0.6\n", i + 1,
                           colours[i]);
  }
  g_string_append(script,
                  "set linetype cycle 6\nset border 3 linecolor '#566070'\nset tics nomirror out scale 0.5,0\n"
                  "set grid ytics linetype 1 linewidth 1 linecolor '#e6e9ee'\n"
                  "set key above left Left reverse samplen 2\nset style fill solid noborder\nset rmargin 4\n");
  return script;
}

const char *plot_label(const char *name, const char *stand_in) {
  const size_t plain = strspn(name, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS " _.-");
  return plain > 0 && plain <= LONGEST_LABEL && name[plain] == '\0' ? name : stand_in;
}

static const char *run_gnuplot(char *script_path, char **svg) {
  char *words[] = {"gnuplot", "--default-settings", script_path, NULL};
  g_autofree char *messages = NULL;
  g_autoptr(GError) error = NULL;
  int status = 0;
  if (!g_spawn_sync(NULL, words, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, svg, &messages, &status, &error)) {
    return error->code == G_SPAWN_ERROR_NOENT ? "gnuplot is not installed (Debian's package is gnuplot-nox)"
                                              : "gnuplot cannot be started";
  }
  if (status == 0 && strstr(*svg, "</svg>") != NULL) return NULL;
  const char *const last_line = strrchr(g_strchomp(messages), '\n');
  return text("gnuplot failed: %s", last_line != NULL ? last_line + 1 : messages);
}

const char *plot_draw(const GString *script, char **svg) {
  g_autofree char *path = NULL;
  g_autoptr(GError) error = NULL;
  const int file = g_file_open_tmp("filch-lab-XXXXXX", &path, &error);
  if (file < 0) return text("gnuplot's script cannot be saved (%s)", error->message);
  const bool is_saved = write(file, script->str, script->len) == (ssize_t)script->len;
  close(file);
  const char *const problem = is_saved ? run_gnuplot(path, svg) : text("%s cannot be written", path);
  unlink(path);
  return problem;
}
