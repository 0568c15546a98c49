/* A report, written at once as plain text and as HTML. Whatever it is given stays text in both. */
#ifndef FILCH_PERF_LAB_PAGE_H
#define FILCH_PERF_LAB_PAGE_H

#include "perf/lab/text.h"

typedef struct page {
  GString *plain;
  GString *html;
  const char *html_path; /* Null if no HTML is wanted. */
  bool can_plot;         /* HTML is wanted, and gnuplot has not failed yet. */
} page;

/* The cells point to text that outlives the table. The first row is the heading. */
typedef struct table {
  GPtrArray *cells;
  size_t columns;
  size_t text_columns; /* So many are aligned left, and the rest right. */
  size_t marked_row;   /* One that stands out in the HTML, or 0. */
} table;

typedef struct figure {
  const char *name;
  const char *value;
} figure;

page page_start(const char *html_path);
void page_title(page *out, const char *kind, const char *subject);
void page_heading(page *out, const char *heading);
void page_paragraph(page *out, const char *paragraph);

/* Headline numbers. */
void page_figures(page *out, const figure *figures, size_t count);

/* Small print. */
void page_note(page *out, const char *note);

/* A conclusion, which stands out. */
void page_advice(page *out, const char *advice);

table table_start(size_t columns, size_t text_columns);

/* Adds cells, up to a null. */
void table_add(table *rows, ...) G_GNUC_NULL_TERMINATED;

/* Frees the table. */
void page_table(page *out, table *rows);

/* Draws and frees a script from plot.h. Only the HTML shows it. */
void page_plot(page *out, GString *script, const char *caption);

/* Writes the HTML, prints the text, and frees both. Complains if it fails. */
bool page_finish(page *out);

#endif
