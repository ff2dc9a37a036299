#include "config.h"

#include "mill-avro-embedded-json.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-wire.h"
#include "mill-json-document.h"
#include "mill-utf8.h"

const MillAvroType mill_avro_json_value_type = { .kind = MILL_AVRO_STRING,
                                                 .wire = MILL_AVRO_STRING,
                                                 .declared = &mill_avro_json_value_type };
const MillAvroType mill_avro_json_text_type
    = { .kind = MILL_AVRO_STRING, .wire = MILL_AVRO_STRING, .declared = &mill_avro_json_text_type };

/* Appends the text of a string, and tells whether it is UTF-8. */
static gboolean
append_text (const MillJsonNode *string, MillBuffer *out)
{
  const gsize start = out->size_bytes;

  mill_buffer_reserve (out, 1);
  mill_json_node_append_string (string, out);
  return mill_utf8_is_valid (out->data + start, out->size_bytes - start);
}

const char *
mill_avro_embedded_json_append (MillJsonReader *reader,
                                const MillAvroType *type,
                                const guint8 *at,
                                const guint8 *end,
                                gboolean unquotes,
                                MillBuffer *out)
{
  const gsize start = out->size_bytes;
  gsize size_bytes = 0;
  const char *text
      = (const char *) (type == &mill_avro_json_text_type ? mill_avro_take_bytes (&at, &size_bytes)
                                                          : at);

  reader->refuses_comments = TRUE;

  const MillJsonNode *root = type == &mill_avro_json_text_type
                                 ? mill_json_read_whole (reader, text, size_bytes, NULL)
                                 : mill_json_read (reader, &text, (const char *) end, NULL);

  if (!root)
    return _ ("the text before json() is not JSON");
  for (const MillJsonNode *node = root; node < mill_json_node_next (root); node++)
    {
      out->size_bytes = start;
      if (node->kind == MILL_JSON_STRING && !append_text (node, out))
        return _ ("a string in the JSON text is not UTF-8");
    }
  if (unquotes && root->kind == MILL_JSON_STRING)
    return NULL;

  out->size_bytes = start;
  if (unquotes && root->kind < MILL_JSON_STRING)
    mill_buffer_append (out, root->text, root->length);
  else
    mill_json_write (root, 0, out);
  return NULL;
}
