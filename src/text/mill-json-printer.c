#include "config.h"

#include "mill-json-printer.h"

#include <math.h>

#include "mill-flatten.h"
#include "mill-text.h"

struct _MillJsonPrinter
{
  MillRowType type;
  gboolean is_json;
  /* NULL for a nested type. */
  MillPrinter *scalar;
  /* What precedes the value as a member: its name and a colon. */
  MillBuffer key;
  /* What a Record starts with: a brace, and perhaps the name of its branch. */
  MillBuffer opening;
  guint n_children;
  MillJsonPrinter *children[];
};

static void
append_name (MillBuffer *out, const char *name)
{
  mill_text_append_json_string (out, (const guint8 *) name, strlen (name));
}

static void
name_branch (MillJsonPrinter *record, const char *name)
{
  mill_buffer_append_text (&record->opening, "\"" MILL_BRANCH_MEMBER "\":");
  append_name (&record->opening, name);
  if (record->n_children > 0)
    mill_buffer_append_byte (&record->opening, ',');
}

MillJsonPrinter *
mill_json_printer_new (const MillField *field, GTimeZone *zone, GError **error)
{
  g_autoptr (MillJsonPrinter) self
      = g_malloc0 (sizeof *self + field->n_children * sizeof (gpointer));
  const gboolean names_branches = mill_field_has_several_records (field);

  self->type = field->type;
  self->is_json = field->is_json;
  if (field->type == MILL_ROW_RECORD)
    mill_buffer_append_byte (&self->opening, '{');
  if (!mill_storage_is_nested (field->storage))
    {
      /* A mask could make text that is no JSON number. */
      const MillField plain = { .name = field->name,
                                .type = field->type,
                                .storage = field->storage,
                                .length = field->length,
                                .precision = field->precision,
                                .scale = field->scale,
                                .is_local = field->is_local,
                                .timezone = field->timezone };

      self->scalar = mill_printer_new (&plain, zone, error);
      return self->scalar != NULL ? g_steal_pointer (&self) : NULL;
    }

  for (guint i = 0; i < field->n_children; i++)
    {
      MillJsonPrinter *child = mill_json_printer_new (field->children[i], zone, error);

      if (child == NULL)
        return NULL;
      self->children[self->n_children++] = child;
      if (i > 0)
        mill_buffer_append_byte (&child->key, ',');
      append_name (&child->key, field->children[i]->name);
      mill_buffer_append_byte (&child->key, ':');
      if (names_branches && child->type == MILL_ROW_RECORD)
        name_branch (child, field->children[i]->name);
    }
  return g_steal_pointer (&self);
}

void
mill_json_printer_free (MillJsonPrinter *self)
{
  if (self == NULL)
    return;
  for (guint i = 0; i < self->n_children; i++)
    mill_json_printer_free (self->children[i]);
  mill_printer_free (self->scalar);
  mill_buffer_clear (&self->key);
  mill_buffer_clear (&self->opening);
  g_free (self);
}

static void
append_scalar (MillJsonPrinter *self, const MillColumn *column, gsize row, MillBuffer *out)
{
  if (self->type == MILL_ROW_STRING && !self->is_json)
    {
      gsize size_bytes;
      const guint8 *text = mill_column_get_bytes (column, row, &size_bytes);

      mill_text_append_json_string (out, text, size_bytes);
      return;
    }

  /* The default text of the other types needs no escape. */
  const gboolean is_quoted
      = self->type == MILL_ROW_NUMBER
            ? !isfinite (mill_column_get_number (column, row))
            : !self->is_json && self->type != MILL_ROW_INTEGER && self->type != MILL_ROW_BOOLEAN;

  if (is_quoted)
    mill_buffer_append_byte (out, '"');
  mill_printer_append (self->scalar, column, row, out);
  if (is_quoted)
    mill_buffer_append_byte (out, '"');
}

static void
append_record (MillJsonPrinter *self, const MillColumn *column, gsize row, MillBuffer *out)
{
  mill_buffer_append (out, self->opening.data, self->opening.size_bytes);
  for (guint i = 0; i < self->n_children; i++)
    {
      MillJsonPrinter *child = self->children[i];

      mill_buffer_append (out, child->key.data, child->key.size_bytes);
      mill_json_printer_append (child, column->children[i], row, out);
    }
  mill_buffer_append_byte (out, '}');
}

static void
append_collection (MillJsonPrinter *self, const MillColumn *column, gsize row, MillBuffer *out)
{
  const gboolean is_map = self->type == MILL_ROW_MAP;
  gsize n_elements;
  const gsize first = mill_column_get_elements (column, row, &n_elements);

  mill_buffer_append_byte (out, is_map ? '{' : '[');
  for (gsize i = first; i < first + n_elements && out->size_bytes <= MILL_JSON_PRINTER_MOST_BYTES;
       i++)
    {
      if (i > first)
        mill_buffer_append_byte (out, ',');
      mill_json_printer_append (self->children[0], column->children[0], i, out);
      if (!is_map)
        continue;
      mill_buffer_append_byte (out, ':');
      mill_json_printer_append (self->children[1], column->children[1], i, out);
    }
  mill_buffer_append_byte (out, is_map ? '}' : ']');
}

void
mill_json_printer_append (MillJsonPrinter *self,
                          const MillColumn *column,
                          gsize row,
                          MillBuffer *out)
{
  if (mill_column_is_null (column, row))
    mill_buffer_append_text (out, "null");
  else if (self->scalar != NULL)
    append_scalar (self, column, row, out);
  else if (self->type == MILL_ROW_RECORD)
    append_record (self, column, row, out);
  else if (self->type != MILL_ROW_UNION)
    append_collection (self, column, row, out);
  else
    {
      const guint branch = mill_column_get_branch (column, row);

      mill_json_printer_append (self->children[branch], column->children[branch], row, out);
    }
}

void
mill_json_printer_append_cell (MillJsonPrinter *self,
                               const MillColumn *column,
                               gsize row,
                               MillBuffer *out)
{
  if (self->type == MILL_ROW_UNION)
    {
      const guint branch = mill_column_get_branch (column, row);

      self = self->children[branch];
      column = column->children[branch];
    }
  if (self->scalar != NULL)
    mill_printer_append (self->scalar, column, row, out);
  else
    mill_json_printer_append (self, column, row, out);
}
