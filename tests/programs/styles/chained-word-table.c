/* Counts words in a growing hash table whose chains are indices. */
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
enum { BUCKETS = 7, NONE = -1 };
typedef struct { char word[16]; unsigned count; int next; } Entry;
static Entry *entries = NULL;
static size_t used, capacity;
static int heads[BUCKETS];

static unsigned long hash(const char *text) {
  unsigned long h = 5381;
  int c;
  while ((c = *text++)) h = ((h << 5) + h) + c;
  return h;
}

static Entry *intern(const char *word) {
  int *link = &heads[hash(word) % BUCKETS];
  for (int i = *link; i != NONE; i = entries[i].next)
    if (!strcmp(entries[i].word, word)) return &entries[i];
  if (used == capacity) {
    Entry *grown = realloc(entries, (capacity = capacity ? 2 * capacity : 2) * sizeof *grown);
    if (!grown) { perror("realloc"); abort(); }
    entries = grown;
  }
  Entry *entry = memset(entries + used, 0, sizeof *entry);
  strncpy(entry->word, word, sizeof entry->word - 1);
  entry->next = *link;
  *link = (int)used++;
  return entry;
}

int main(void) {
  char word[16];
  memset(heads, -1, sizeof heads);
  while (scanf("%15s", word) == 1) intern(word)->count++;
  assert(used > 0 && "some input");
  for (const Entry *e = entries; e < entries + used; ++e)
    printf("%2td %-8s %u %d\n", e - entries, e->word, e->count, e->next);
  free(entries);
  return EXIT_SUCCESS;
}
