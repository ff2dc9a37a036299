#pragma once

#include <glib.h>

#include "rowmill-embed.h"

/* Arrow's structs on the stack, which nobody needs to release. */

void test_keep_schema (struct ArrowSchema *schema);
void test_keep_array (struct ArrowArray *array);

#define COUNT(type, ...) (gint64) (sizeof ((type[]){ __VA_ARGS__ }) / sizeof (type))
#define LEAF(format_, name_) (&(struct ArrowSchema){ format_, name_, .release = test_keep_schema })
#define NODE(format_, name_, ...)                                                                  \
  (&(struct ArrowSchema){ format_, name_, .release = test_keep_schema,                             \
                          .n_children = COUNT (struct ArrowSchema *, __VA_ARGS__),                 \
                          .children = (struct ArrowSchema *[]){ __VA_ARGS__ } })

#define ARRAY(length_, ...)                                                                        \
  (&(struct ArrowArray){ length_, -1, .release = test_keep_array, __VA_ARGS__ })
#define BUFFERS(...)                                                                               \
  .n_buffers = COUNT (const void *, __VA_ARGS__), .buffers = (const void *[]) { __VA_ARGS__ }
#define CHILDREN(...)                                                                              \
  .n_children = COUNT (struct ArrowArray *, __VA_ARGS__), .children = (struct ArrowArray *[])      \
  {                                                                                                \
    __VA_ARGS__                                                                                    \
  }
#define ROWS(length_, ...) ARRAY (length_, BUFFERS (NULL), CHILDREN (__VA_ARGS__))
#define INTS(...) ((const gint32[]){ __VA_ARGS__ })
#define LONGS(...) ((const gint64[]){ __VA_ARGS__ })

/* The members after the step's id are those of MillEmbedOptions. Its settings have ' for ". */
#define OPEN(...) test_open ((MillEmbedOptions){ sizeof (MillEmbedOptions), __VA_ARGS__ })
MillEmbed *test_open (MillEmbedOptions options);

/* Pulls until @status, and gives each row's values with commas between them and a space after
 * them. A null is `-`, and a rejected row starts with `!`. */
char *test_pull_until (MillEmbed *embed, MillEmbedStatus status);

/* Pulls until the step fails, and checks how. */
void test_assert_fails (MillEmbed *embed, MillEmbedError kind, const char *part_of_message);

#define assert_pulls(embed, status, expected)                                                      \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *pulled = test_pull_until (embed, status);                                     \
    g_assert_cmpstr (pulled, ==, expected);                                                        \
  }                                                                                                \
  G_STMT_END

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillEmbed, mill_embed_close)
