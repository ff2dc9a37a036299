#include "config.h"

#include "mill-json-document.h"

#include "mill-text.h"
#include "mill-utf8.h"

typedef const MillJsonNode Node;

typedef struct
{
  MillJsonWriteFlags flags;
  MillBuffer *out;
  guint depth;
} Writer;

static void write_node (Writer *writer, Node *node, gboolean is_in_list);

static void
write_string (MillBuffer *out, Node *node)
{
  g_auto (MillBuffer) text = { 0 };
  g_auto (MillBuffer) valid = { 0 };

  mill_buffer_reserve (&text, 1);
  mill_buffer_reserve (&valid, 1);
  mill_json_node_append_string (node, &text);
  mill_utf8_append_repaired (&valid, text.data, text.size_bytes);
  mill_text_append_json_string (out, valid.data, valid.size_bytes);
}

static void
write_number (Writer *writer, Node *node)
{
  const char *digits = node->text + (node->text[0] == '-'), *const end = node->text + node->length;
  double real;

  if (!g_ascii_isdigit (*digits))
    write_string (writer->out, node);
  else if (node->kind == MILL_JSON_REAL && (writer->flags & MILL_JSON_DOUBLES)
           && mill_json_parse_double (node->text, node->length, &real))
    mill_text_append_double (writer->out, real);
  else
    {
      mill_buffer_append (writer->out, "-", digits > node->text);
      while (*digits == '0' && digits + 1 < end && g_ascii_isdigit (digits[1]))
        digits++;
      mill_buffer_append (writer->out, digits, (gsize) (end - digits));
    }
}

static gboolean
fits_one_line (Node *node, gboolean is_in_list)
{
  const gboolean is_object = node->kind == MILL_JSON_OBJECT;
  gboolean fits = is_object ? is_in_list || node->length == 0 : node->length <= 1;

  for (Node *child = node + 1; fits && child < mill_json_node_next (node); child++)
    fits = child->kind < MILL_JSON_ARRAY;
  return fits;
}

static void
start_line (Writer *writer)
{
  mill_buffer_append_byte (writer->out, '\n');
  for (guint i = 0; i < writer->depth; i++)
    mill_buffer_append_text (writer->out, "  ");
}

static void
write_container (Writer *writer, Node *node, gboolean is_in_list)
{
  const gboolean is_object = node->kind == MILL_JSON_OBJECT;
  const gboolean has_spaces = (writer->flags & MILL_JSON_INDENT) != 0;
  const gboolean has_lines = has_spaces && !fits_one_line (node, is_in_list);

  mill_buffer_append_byte (writer->out, is_object ? '{' : '[');
  writer->depth++;
  for (Node *child = node + 1; child < mill_json_node_next (node);
       child = mill_json_node_next (child + is_object))
    {
      if (child > node + 1)
        mill_buffer_append_text (writer->out, has_spaces && !has_lines ? ", " : ",");
      if (has_lines)
        start_line (writer);
      if (is_object)
        {
          write_string (writer->out, child);
          mill_buffer_append_text (writer->out, has_spaces ? ": " : ":");
        }
      write_node (writer, child + is_object, !is_object);
    }
  writer->depth--;
  if (has_lines)
    start_line (writer);
  mill_buffer_append_byte (writer->out, is_object ? '}' : ']');
}

static void
write_node (Writer *writer, Node *node, gboolean is_in_list)
{
  if (node->kind >= MILL_JSON_ARRAY)
    write_container (writer, node, is_in_list);
  else if (node->kind == MILL_JSON_STRING)
    write_string (writer->out, node);
  else if (node->kind >= MILL_JSON_INTEGER)
    write_number (writer, node);
  else
    mill_buffer_append (writer->out, node->text, node->length);
}

void
mill_json_write (const MillJsonNode *node, MillJsonWriteFlags flags, MillBuffer *out)
{
  write_node (&(Writer){ flags, out }, node, FALSE);
}

void
mill_json_write_text (const char *text, MillBuffer *out)
{
  mill_text_append_json_string (out, (const guint8 *) text, strlen (text));
}
