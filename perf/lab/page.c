#include "perf/lab/page.h"

#include <errno.h>
#include <stdio.h>

#include "perf/lab/files.h"
#include "perf/lab/plot.h"

/* One long name must not push every row off the screen. */
enum { WIDEST_PADDING = 48 };

static const char html_head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n<style>\n"
    "body { font: 16px/1.5 system-ui, sans-serif; color: #1c2430; background: #fff; max-width: 720px;"
    " margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.5rem; line-height: 1.25 }\n"
    "h1 small { display: block; font-size: 1rem; font-weight: normal; color: #566070 }\n"
    "h2 { font-size: 1.2rem; margin-top: 2.2rem; border-bottom: 1px solid #d5dae1 }\n"
    ".advice { background: #eef5fb; border-left: 4px solid #0072b2; padding: .5rem .8rem; margin: .5rem 0 }\n"
    ".note, figcaption, dt { font-size: .9rem; color: #566070 }\n"
    "dl { display: flex; flex-wrap: wrap; gap: .6rem }\n"
    "dl div { flex: 1; background: #f4f6f8; padding: .5rem .8rem; white-space: nowrap }\n"
    "dd { margin: 0; font-size: 1.4rem }\n"
    ".table { overflow-x: auto; margin: 1rem 0 }\n"
    "table { min-width: 100%; border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: .2rem .6rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #e6e9ee }\n"
    "th { border-color: #8b94a1 }\n.marked { background: #e2f3ea; font-weight: bold }\n"
    ".text { text-align: left; white-space: normal; max-width: 16rem }\n"
    "figure { margin: 1.5rem 0 }\nimg { width: 100% }\n"
    "</style>\n";

static const char *escaped(const char *raw) {
  g_autofree char *markup = g_markup_escape_text(text_printable(raw), -1);
  return text_kept(markup);
}

page page_start(const char *html_path) {
  return (page){g_string_new(NULL), g_string_new(html_head), html_path, .can_plot = html_path != NULL};
}

void page_title(page *out, const char *kind, const char *subject) {
  g_string_append_printf(out->plain, "%s %s\n", kind, text_printable(subject));
  g_string_append_printf(out->html, "<title>%s %s</title>\n</head>\n<body>\n<h1><small>%s</small> %s</h1>\n", kind,
                         escaped(subject), kind, escaped(subject));
}

void page_heading(page *out, const char *heading) {
  g_string_append_printf(out->plain, "\n%s\n", text_printable(heading));
  g_string_append_printf(out->html, "<h2>%s</h2>\n", escaped(heading));
}

void page_figures(page *out, const figure *figures, size_t count) {
  g_string_append(out->html, "<dl>\n");
  for (size_t i = 0; i < count; i++) {
    g_string_append_printf(out->plain, "  %-12s %s\n", figures[i].name, figures[i].value);
    g_string_append_printf(out->html, "<div><dt>%s</dt><dd>%s</dd></div>\n", escaped(figures[i].name),
                           escaped(figures[i].value));
  }
  g_string_append(out->html, "</dl>\n");
}

void page_note(page *out, const char *note) {
  g_string_append_printf(out->plain, "  %s\n", text_printable(note));
  g_string_append_printf(out->html, "<p class=\"note\">%s</p>\n", escaped(note));
}

void page_paragraph(page *out, const char *paragraph) {
  g_string_append_printf(out->plain, "  %s\n", text_printable(paragraph));
  g_string_append_printf(out->html, "<p>%s</p>\n", escaped(paragraph));
}

void page_advice(page *out, const char *advice) {
  g_string_append_printf(out->plain, "  * %s\n", text_printable(advice));
  g_string_append_printf(out->html, "<p class=\"advice\">%s</p>\n", escaped(advice));
}

table table_start(size_t columns, size_t text_columns) {
  return (table){.cells = g_ptr_array_new(), .columns = columns, .text_columns = text_columns};
}

void table_add(table *rows, ...) {
  va_list cells;
  va_start(cells, rows);
  for (const char *cell; (cell = va_arg(cells, const char *)) != NULL;) g_ptr_array_add(rows->cells, (gpointer)cell);
  va_end(cells);
}

static int width_on_screen(const char *cell) {
  int width = 0;
  for (const char *at = text_printable(cell); *at != '\0'; at = g_utf8_find_next_char(at, NULL)) {
    const gunichar character = g_utf8_get_char(at);
    if (!g_unichar_iszerowidth(character)) width += g_unichar_iswide(character) ? 2 : 1;
  }
  return MIN(width, WIDEST_PADDING);
}

static void write_plain_table(GString *plain, const table *rows) {
  int *const widths = g_new0(int, rows->columns);
  for (size_t i = 0; i < rows->cells->len; i++) {
    const int width = width_on_screen(rows->cells->pdata[i]);
    widths[i % rows->columns] = MAX(widths[i % rows->columns], width);
  }
  for (size_t i = 0; i < rows->cells->len; i++) {
    const size_t column = i % rows->columns;
    const int padding = widths[column] - width_on_screen(rows->cells->pdata[i]);
    const int before = column < rows->text_columns ? 0 : padding;
    g_string_append_printf(plain, "  %*s%s%*s", before, "", text_printable(rows->cells->pdata[i]), padding - before,
                           "");
    if (column + 1 < rows->columns) continue;
    while (plain->str[plain->len - 1] == ' ') g_string_truncate(plain, plain->len - 1);
    g_string_append_c(plain, '\n');
  }
  g_free(widths);
}

static void write_html_table(GString *html, const table *rows) {
  g_string_append(html, "<div class=\"table\"><table>\n");
  for (size_t i = 0; i < rows->cells->len; i++) {
    const size_t column = i % rows->columns;
    const char *const tag = i < rows->columns ? "th" : "td";
    if (column == 0)
      g_string_append(html, i > 0 && i / rows->columns == rows->marked_row ? "<tr class=\"marked\">" : "<tr>");
    g_string_append_printf(html, "<%s%s>%s</%s>%s", tag, column < rows->text_columns ? " class=\"text\"" : "",
                           escaped(rows->cells->pdata[i]), tag, column + 1 == rows->columns ? "</tr>\n" : "");
  }
  g_string_append(html, "</table></div>\n");
}

void page_table(page *out, table *rows) {
  if (g_str_has_suffix(out->plain->str, ".\n")) g_string_append_c(out->plain, '\n'); /* After a sentence. */
  write_plain_table(out->plain, rows);
  write_html_table(out->html, rows);
  g_ptr_array_unref(rows->cells);
}

static void embed_plot(page *out, const GString *script, const char *caption) {
  g_autofree char *svg = NULL;
  const char *const problem = plot_draw(script, &svg);
  if (problem != NULL) {
    out->can_plot = false;
    complain("%s lacks plots, because %s", out->html_path, problem);
    g_string_append_printf(out->html, "<p><em>Plots are missing, because %s.</em></p>\n", escaped(problem));
    return;
  }
  /* As an image, a plot keeps its ids to itself, and a browser can save it. */
  g_autofree char *encoded = g_base64_encode((const guchar *)svg, strlen(svg));
  g_string_append_printf(out->html,
                         "<figure><img alt=\"%s\" src=\"data:image/svg+xml;base64,%s\">\n"
                         "<figcaption>%s</figcaption></figure>\n",
                         escaped(caption), encoded, escaped(caption));
}

void page_plot(page *out, GString *script, const char *caption) {
  if (out->can_plot) embed_plot(out, script, caption);
  g_string_free(script, TRUE);
}

bool page_finish(page *out) {
  g_string_append(out->html, "</body>\n</html>\n");
  const bool is_saved = out->html_path == NULL || file_write(out->html_path, "we", out->html);
  const bool is_printed = fputs(out->plain->str, stdout) != EOF && fflush(stdout) == 0;
  if (!is_printed) complain("cannot write to standard output: %s", g_strerror(errno));
  g_string_free(out->plain, TRUE);
  g_string_free(out->html, TRUE);
  return is_saved && is_printed;
}
