/* A doubly linked list whose links lie in the elements. */
#ifndef FILCH_POOL_LIST_H
#define FILCH_POOL_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct filch_link {
  struct filch_link *previous, *next;
} filch_link;

/* All zero is empty. */
typedef struct filch_list {
  filch_link *first, *last;
} filch_list;

/* The element whose field `link` this is. */
#define FILCH_ELEMENT_OF(pointer, type) ((type *)(void *)((char *)(pointer)-offsetof(type, link)))

static inline bool filch_list_is_empty(const filch_list *list) { return list->first == NULL; }

/* A null `previous` stands for the front. */
static inline void filch_list_insert_after(filch_list *list, filch_link *previous, filch_link *link) {
  *link = (filch_link){.previous = previous, .next = previous != NULL ? previous->next : list->first};
  *(previous != NULL ? &previous->next : &list->first) = link;
  *(link->next != NULL ? &link->next->previous : &list->last) = link;
}

static inline void filch_list_append(filch_list *list, filch_link *link) {
  filch_list_insert_after(list, list->last, link);
}

static inline void filch_list_remove(filch_list *list, const filch_link *link) {
  *(link->previous != NULL ? &link->previous->next : &list->first) = link->next;
  *(link->next != NULL ? &link->next->previous : &list->last) = link->previous;
}

#endif
