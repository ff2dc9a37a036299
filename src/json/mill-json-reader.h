#pragma once

#include "mill-buffer.h"

G_BEGIN_DECLS

/* The exact JSON reader. Unlike json-glib it keeps U+0000
 * and all the digits of a number, and takes comments, `NaN` and `Infinity`. */

typedef enum
{
  MILL_JSON_NULL,
  MILL_JSON_FALSE,
  MILL_JSON_TRUE,
  MILL_JSON_INTEGER,
  MILL_JSON_REAL,
  MILL_JSON_STRING,
  MILL_JSON_ARRAY,
  MILL_JSON_OBJECT,
} MillJsonKind;

/* Nodes lie in document order: a container is followed by its children, and a member is its name
 * followed by its value. */
typedef struct
{
  /* Where the node stands in the document; for a string, after the quote. */
  const char *text;
  /* The bytes of a scalar's text, or the number of elements or members. */
  guint32 length;
  /* The nodes of this value, itself included. */
  guint32 n_nodes;
  guint8 kind;
  guint8 has_escapes;
} MillJsonNode;

typedef struct
{
  MillBuffer nodes;
  gboolean refuses_comments;
  /* After a failure: where, and whether more text could have mended it. */
  const char *fault;
  gboolean is_cut_short;
} MillJsonReader;

/* Parses the value at *@cursor and moves the cursor past it. The nodes point into the text, and
 * last until the next call. The error says what is wrong, and @json says where. */
MILL_INTERNAL const MillJsonNode *
mill_json_read (MillJsonReader *json, const char **cursor, const char *end, GError **error);

/* The same for a text that holds exactly one value. */
MILL_INTERNAL const MillJsonNode *
mill_json_read_whole (MillJsonReader *json, const char *text, gsize size_bytes, GError **error);

MILL_INTERNAL void mill_json_reader_clear (MillJsonReader *json);

/* Passes over white space, byte order marks and whole comments. */
MILL_INTERNAL const char *mill_json_skip_space (const char *at, const char *end);

/* The first quote, backslash or line feed, or @end. */
static inline const char *
mill_json_find_special (const char *at, const char *end)
{
  const guint64 ones = 0x0101010101010101;

  for (; end - at >= 8; at += 8)
    {
      guint64 word;

      memcpy (&word, at, 8);
      const guint64 zeros = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones)
                            | ((word ^ ones * '\n') - ones);
      const guint64 hits = zeros & ~word & ones * 0x80;
      if (hits)
        return at + __builtin_ctzll (hits) / 8;
    }
  while (at < end && *at != '"' && *at != '\\' && *at != '\n')
    at++;
  return at;
}

/* Puts the line and column of @at in front of the message. @text starts at line @first_line. */
MILL_INTERNAL void
mill_json_prefix_error (GError **error, const char *text, guint64 first_line, const char *at);

static inline const MillJsonNode *
mill_json_node_next (const MillJsonNode *node)
{
  return node + node->n_nodes;
}

static inline const char *
mill_json_node_get_start (const MillJsonNode *node)
{
  return node->text - (node->kind == MILL_JSON_STRING);
}

/* The value of the last member of that name, or NULL; also if @object is no object. */
MILL_INTERNAL const MillJsonNode *mill_json_node_get_member (const MillJsonNode *object,
                                                             const char *name);

MILL_INTERNAL gboolean mill_json_node_equals (const MillJsonNode *string, const char *text);

/* A surrogate with no partner becomes a byte that is not UTF-8, to be repaired and counted as such.
 */
MILL_INTERNAL void mill_json_node_append_string (const MillJsonNode *string, MillBuffer *out);

/* Valid UTF-8 with no U+0000, for names and messages. */
MILL_INTERNAL char *mill_json_node_dup_string (const MillJsonNode *string);

/* FALSE for a scalar that only this reader takes: `NaN`, an infinity, a number with a zero in
 * front, or a string with a control character or with bytes that are not UTF-8. */
MILL_INTERNAL gboolean mill_json_node_is_standard (const MillJsonNode *node);

/* For a message: a scalar's text, cut short, or words such as “an object”. */
MILL_INTERNAL char *mill_json_node_describe (const MillJsonNode *node);

/* Fails unless @node is a whole number that fits. */
MILL_INTERNAL gboolean mill_json_node_get_integer (const MillJsonNode *node, gint64 *value);

/* The nearest value to a number's text, or to `NaN`, `Infinity` or `-Infinity`. */
MILL_INTERNAL gboolean mill_json_parse_double (const char *text, gsize size_bytes, double *value);
MILL_INTERNAL gboolean mill_json_parse_float (const char *text, gsize size_bytes, float *value);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MillJsonReader, mill_json_reader_clear)

G_END_DECLS
