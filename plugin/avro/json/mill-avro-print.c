#include "config.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "mill-avro-embedded-json.h"
#include "mill-avro-print-java.h"
#include "mill-avro-print.h"
#include "mill-avro-value.h"
#include "mill-avro-walk.h"
#include "mill-avro-wire.h"
#include "mill-flatten.h"
#include "mill-limits.h"
#include "mill-text.h"
#include "mill-utf8.h"

/* Each function prints the value at *@cursor, and moves the cursor past it. */
static void print_value (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor);

static inline void
put (MillAvroPrinter *printer, char c)
{
  mill_buffer_append_byte (printer->out, (guint8) c);
}

/* A comma or colon. */
static inline void
put_separator (MillAvroPrinter *printer, char c)
{
  put (printer, c);
  if (printer->style == MILL_AVRO_STYLE_STREAMS)
    put (printer, ' ');
}

static inline void
put_string (MillAvroPrinter *printer, const guint8 *text, gsize size_bytes)
{
  if (printer->style == MILL_AVRO_STYLE_STREAMS)
    mill_avro_java_append_string (printer->out, text, size_bytes);
  else
    mill_text_append_json_string (printer->out, text, size_bytes);
}

static inline void
put_name (MillAvroPrinter *printer, const char *name)
{
  put_string (printer, (const guint8 *) name, strlen (name));
}

G_STATIC_ASSERT (MILL_LIMIT_JSON_TEXT_BYTES == 1000 << 20);

/* Whether printing may go on. */
static inline gboolean
has_room (MillAvroPrinter *printer)
{
  if (G_UNLIKELY (printer->out->size_bytes > MILL_LIMIT_JSON_TEXT_BYTES))
    printer->fault = _ ("the JSON text of a value is longer than the limit of 1000 MiB");
  return printer->fault == NULL;
}

static void
put_text (MillAvroPrinter *printer, const guint8 *text, gsize size_bytes)
{
  if (G_UNLIKELY (!mill_utf8_is_valid (text, size_bytes)))
    {
      if (!printer->replaces_invalid_utf8)
        {
          printer->fault = _ (
              "a string is not UTF-8; replace-invalid-utf8 (--replace-invalid-utf8) puts U+FFFD for the wrong bytes");
          return;
        }
      printer->scratch.size_bytes = 0;
      printer->has_repaired |= mill_utf8_append_repaired (&printer->scratch, text, size_bytes);
      text = printer->scratch.data;
      size_bytes = printer->scratch.size_bytes;
    }
  put_string (printer, text, size_bytes);
}

/* Each byte becomes the character of that code point. */
static void
put_latin1 (MillAvroPrinter *printer, const guint8 *bytes, gsize size_bytes)
{
  printer->scratch.size_bytes = 0;

  guint8 *const start = mill_buffer_reserve (&printer->scratch, 2 * size_bytes), *to = start;
  for (gsize i = 0; i < size_bytes; i++)
    {
      if (bytes[i] >= 0x80)
        *to++ = 0xc0 | bytes[i] >> 6;
      *to++ = bytes[i] >= 0x80 ? bytes[i] & 0xbf : bytes[i];
    }
  put_string (printer, start, (gsize) (to - start));
}

static void
put_signed_bytes (MillAvroPrinter *printer, const guint8 *bytes, gsize size_bytes)
{
  put (printer, '[');
  for (gsize i = 0; i < size_bytes && has_room (printer); i++)
    {
      if (i > 0)
        put_separator (printer, ',');
      mill_text_append_integer (printer->out, (gint8) bytes[i]);
    }
  put (printer, ']');
}

static void
print_bytes (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  gsize size_bytes;
  const guint8 *bytes = mill_avro_value_take_bytes (type, cursor, &size_bytes);

  if (type->kind == MILL_AVRO_STRING
      || (type->logical == MILL_AVRO_TEXT && printer->style == MILL_AVRO_STYLE_PLAIN))
    put_text (printer, bytes, size_bytes);
  else if (printer->style == MILL_AVRO_STYLE_STREAMS && type->kind == MILL_AVRO_FIXED)
    put_signed_bytes (printer, bytes, size_bytes);
  else if (printer->style != MILL_AVRO_STYLE_PLAIN)
    put_latin1 (printer, bytes, size_bytes);
  else
    {
      put (printer, '"');
      mill_text_append_base64 (printer->out, bytes, size_bytes);
      put (printer, '"');
    }
}

/* Fails, and so leaves it to print as written, for text such as `infinity`. */
static gboolean
print_timestamp_text (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  const guint8 *at = *cursor;

  printer->scratch.size_bytes = 0;
  if (printer->style != MILL_AVRO_STYLE_PLAIN
      || mill_avro_value_append_text (type, &at, printer->zone, &printer->scratch))
    return FALSE;
  put_string (printer, printer->scratch.data, printer->scratch.size_bytes);
  *cursor = at;
  return TRUE;
}

static void
print_real (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  const double value = mill_avro_value_take_real (type, cursor);
  const gsize start = printer->out->size_bytes;

  if (!isfinite (value))
    put (printer, '"');
  if (type->kind == MILL_AVRO_FLOAT)
    mill_text_append_float (printer->out, (float) value);
  else
    mill_text_append_double (printer->out, value);
  if (!isfinite (value))
    put (printer, '"');
  else if (printer->style == MILL_AVRO_STYLE_STREAMS)
    mill_avro_java_restyle_real (printer->out, start, value);
}

static void
print_integer (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  gint64 value = mill_avro_take_long (cursor);

  /* The reader's schema may count time in another unit than the writer's. */
  for (int places = type->scale; places != type->declared->scale;
       places += places < type->declared->scale ? 3 : -3)
    if (places < type->declared->scale ? __builtin_mul_overflow (value, 1000, &value)
                                       : value % 1000 != 0)
      printer->fault = _ ("a time does not fit the unit of the reader's schema");
    else if (places > type->declared->scale)
      value /= 1000;
  mill_text_append_integer (printer->out, value);
}

static void
skip (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  MillAvroWalk walk = { .at = *cursor, .end = printer->end };

  mill_avro_walk (&walk, type, NULL);
  *cursor = walk.at;
}

static void
print_field (MillAvroPrinter *printer,
             const MillAvroField *field,
             gboolean is_first,
             const guint8 **cursor)
{
  if (!is_first)
    put_separator (printer, ',');
  put_name (printer, field->name);
  put_separator (printer, ':');
  print_value (printer, field->type, cursor);
}

/* The reader's order is not that of the bytes, so find each field first. */
static void
print_reordered_fields (MillAvroPrinter *printer,
                        const MillAvroType *type,
                        gboolean is_tagged,
                        const guint8 **cursor)
{
  const gsize base = printer->positions.size_bytes;

  for (guint i = 0; i < type->n_members; i++)
    {
      mill_buffer_append (&printer->positions, cursor, sizeof *cursor);
      skip (printer, type->fields[i].type, cursor);
    }
  for (guint i = 0; i < type->declared->n_members && has_room (printer); i++)
    {
      const guint8 *at
          = ((const guint8 **) (gpointer) (printer->positions.data + base))[type->order[i]];

      print_field (printer, &type->fields[type->order[i]], i == 0 && !is_tagged, &at);
    }
  printer->positions.size_bytes = base;
}

/* @tag is the name of its branch, where that is printed. */
static void
print_record (MillAvroPrinter *printer,
              const MillAvroType *type,
              const char *tag,
              const guint8 **cursor)
{
  put (printer, '{');
  if (tag)
    {
      mill_buffer_append_text (printer->out, "\"" MILL_BRANCH_MEMBER "\":");
      put_name (printer, tag);
    }
  if (type->order)
    print_reordered_fields (printer, type, tag != NULL, cursor);
  else
    for (guint i = 0, n = 0; i < type->n_members && has_room (printer); i++)
      {
        if (type->fields[i].name)
          print_field (printer, &type->fields[i], n++ == 0 && !tag, cursor);
        else
          skip (printer, type->fields[i].type, cursor);
      }
  put (printer, '}');
}

static void
print_entry_key (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  printer->key.size_bytes = 0;
  mill_buffer_reserve (&printer->key, 1);

  const char *fault = mill_avro_value_append_key (type, cursor, printer->zone, &printer->key);
  printer->fault = fault ? fault : printer->fault;
  put_text (printer, printer->key.data, printer->key.size_bytes);
}

static void
print_collection (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  const gboolean is_map = printer->style == MILL_AVRO_STYLE_PLAIN ? mill_avro_type_is_keyed (type)
                                                                  : type->kind == MILL_AVRO_MAP;
  const MillAvroType *element = is_map ? mill_avro_type_get_element (type) : type->item;
  gboolean is_first = TRUE;

  put (printer, is_map ? '{' : '[');
  for (gint64 count; has_room (printer) && (count = mill_avro_take_count (cursor)) > 0;)
    for (; count > 0 && has_room (printer); count--, is_first = FALSE)
      {
        if (!is_first)
          put_separator (printer, ',');
        if (is_map && type->kind == MILL_AVRO_ARRAY)
          {
            print_entry_key (printer, type->item->fields[0].type, cursor);
            put_separator (printer, ':');
          }
        else if (is_map)
          {
            gsize key_bytes;
            const guint8 *key = mill_avro_take_bytes (cursor, &key_bytes);

            put_text (printer, key, key_bytes);
            put_separator (printer, ':');
          }
        print_value (printer, element, cursor);
      }
  put (printer, is_map ? '}' : ']');
}

static void
print_hash_map (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  MillBuffer *stack = &printer->positions;
  const gsize base = stack->size_bytes;
  const gint64 first_count = mill_avro_take_count (cursor);
  MillAvroJavaEntry entry = { 0 };
  gsize n_entries = 0;

  for (gint64 count = first_count; count > 0; count = mill_avro_take_count (cursor))
    for (; count > 0; count--, n_entries++)
      {
        entry.key = mill_avro_take_bytes (cursor, &entry.key_bytes);
        entry.value = *cursor;
        mill_buffer_append (stack, &entry, sizeof entry);
        skip (printer, type->item, cursor);
      }
  if (n_entries > 0)
    n_entries = mill_avro_java_order_map ((gpointer) (stack->data + base), n_entries,
                                          (gsize) first_count);

  put (printer, '{');
  for (gsize i = 0; i < n_entries && has_room (printer); i++)
    {
      memcpy (&entry, stack->data + base + i * sizeof entry, sizeof entry);
      if (i > 0)
        put_separator (printer, ',');
      put_text (printer, entry.key, entry.key_bytes);
      put_separator (printer, ':');
      print_value (printer, type->item, &entry.value);
    }
  put (printer, '}');
  stack->size_bytes = base;
}

static void
print_union (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  const guint index = type->is_implicit ? 0 : (guint) mill_avro_take_long (cursor);
  const MillAvroType *branch = type->branches[index];
  const gboolean is_wrapped
      = printer->style == MILL_AVRO_STYLE_AVRO && type->declared->kind == MILL_AVRO_UNION
        && branch->kind != MILL_AVRO_NULL && branch->kind != MILL_AVRO_CONSTANT;

  if (is_wrapped)
    {
      put (printer, '{');
      put_name (printer, mill_avro_type_get_label (branch));
      put_separator (printer, ':');
    }
  if (type->declared->n_record_branches > 1 && printer->style == MILL_AVRO_STYLE_PLAIN
      && branch->kind == MILL_AVRO_RECORD && branch->logical == MILL_AVRO_PLAIN)
    print_record (printer, branch, mill_avro_union_get_branch_name (type, index), cursor);
  else
    print_value (printer, branch, cursor);
  if (is_wrapped)
    put (printer, '}');
}

static void
print_value (MillAvroPrinter *printer, const MillAvroType *type, const guint8 **cursor)
{
  const guint8 *constant = type->constant;

  if (type->logical != MILL_AVRO_PLAIN && type->logical != MILL_AVRO_TEXT
      && type->kind != MILL_AVRO_STRING && printer->style == MILL_AVRO_STYLE_PLAIN)
    {
      put (printer, '"');
      const char *fault = mill_avro_value_append_text (type, cursor, printer->zone, printer->out);
      printer->fault = fault ? fault : printer->fault;
      put (printer, '"');
      return;
    }

  switch (type->kind)
    {
    case MILL_AVRO_BOOLEAN:
      mill_buffer_append_text (printer->out, *(*cursor)++ ? "true" : "false");
      break;
    case MILL_AVRO_INT:
    case MILL_AVRO_LONG:
      print_integer (printer, type, cursor);
      break;
    case MILL_AVRO_FLOAT:
    case MILL_AVRO_DOUBLE:
      print_real (printer, type, cursor);
      break;
    case MILL_AVRO_STRING:
      if (G_UNLIKELY (type->is_marked) && print_timestamp_text (printer, type, cursor))
        break;
      G_GNUC_FALLTHROUGH;
    case MILL_AVRO_BYTES:
    case MILL_AVRO_FIXED:
      print_bytes (printer, type, cursor);
      break;
    case MILL_AVRO_ENUM:
      put_name (printer, type->symbols[mill_avro_take_long (cursor)]);
      break;
    case MILL_AVRO_RECORD:
      print_record (printer, type, NULL, cursor);
      break;
    case MILL_AVRO_ARRAY:
    case MILL_AVRO_MAP:
      if (type->kind == MILL_AVRO_MAP && printer->style == MILL_AVRO_STYLE_STREAMS)
        print_hash_map (printer, type, cursor);
      else
        print_collection (printer, type, cursor);
      break;
    case MILL_AVRO_UNION:
      print_union (printer, type, cursor);
      break;
    case MILL_AVRO_CONSTANT:
      print_value (printer, type->item, &constant);
      break;
    default:
      mill_buffer_append_text (printer->out, "null");
    }
}

void
mill_avro_print (MillAvroPrinter *printer,
                 const MillAvroType *type,
                 const char *branch_name,
                 const guint8 *at,
                 MillBuffer *out)
{
  /* The limit counts what @out holds already, which is a batch's worth, or the start of a list. */
  printer->out = out;
  if (G_UNLIKELY (mill_avro_type_is_embedded_json (type)))
    printer->fault
        = mill_avro_embedded_json_append (&printer->json, type, at, printer->end, FALSE, out)
              ?: printer->fault;
  else if (branch_name && printer->style == MILL_AVRO_STYLE_PLAIN)
    print_record (printer, type, branch_name, &at);
  else
    print_value (printer, type, &at);
  has_room (printer);
}

void
mill_avro_print_embedded (MillAvroPrinter *printer,
                          const MillAvroType *type,
                          const guint8 *at,
                          MillBuffer *out)
{
  printer->fault
      = mill_avro_embedded_json_append (&printer->json, type, at, printer->end, TRUE, out);
}

void
mill_avro_printer_clear (MillAvroPrinter *printer)
{
  mill_buffer_clear (&printer->positions);
  mill_buffer_clear (&printer->scratch);
  mill_json_reader_clear (&printer->json);
  mill_buffer_clear (&printer->key);
}
