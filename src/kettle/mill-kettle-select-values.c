/* SelectValues. PDI selects, then removes, then changes the metadata, each by the names that the
 * stage before has given. Here the three become one table. */

#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-kettle-step.h"

#define UNCHANGED (-2)

/* The step's output so far, with each column's line of `fields` at the same index. */
typedef struct
{
  MillKettleStep *step;
  GArray *columns;
  GPtrArray *lines;
  /* No field is selected, so all come through, whether or not they are known. */
  gboolean takes_all;
} Selection;

static guint
add_incoming (Selection *selection, const char *name)
{
  const GArray *input = selection->step->input;
  const int index = mill_kettle_find_column (input, name);
  JsonObject *line = json_object_new ();

  mill_kettle_put_text (line, "name", name);
  g_ptr_array_add (selection->lines, line);
  mill_kettle_add_column (selection->columns, index >= 0
                                                  ? g_array_index (input, MillKettleColumn, index)
                                                  : mill_kettle_column (name, MILL_KETTLE_NONE));
  return selection->columns->len - 1;
}

static void
take_text (const char **member, xmlNode *xml, const char *tag)
{
  const char *text = mill_kettle_xml_text (xml, tag);

  if (*text != '\0')
    *member = text;
}

static void
read_name_and_size (Selection *selection, guint index, xmlNode *xml)
{
  MillKettleColumn *column = &g_array_index (selection->columns, MillKettleColumn, index);
  const int length = mill_kettle_xml_integer (xml, "length", UNCHANGED);
  const int precision = mill_kettle_xml_integer (xml, "precision", UNCHANGED);

  take_text (&column->name, xml, "rename");
  mill_kettle_put_text (selection->lines->pdata[index], "rename",
                        mill_kettle_xml_text (xml, "rename"));
  column->length = length != UNCHANGED ? length : column->length;
  column->precision = precision != UNCHANGED ? precision : column->precision;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (((const MillKettleColumn *) a)->name, ((const MillKettleColumn *) b)->name);
}

static void
select_fields (Selection *selection, xmlNode *fields)
{
  MillKettleStep *step = selection->step;
  const gboolean takes_others = mill_kettle_xml_flag (fields, "select_unspecified", FALSE);
  g_autoptr (GArray) others = g_array_copy (step->input);

  MILL_KETTLE_FOR_EACH (xml, fields, "field")
  {
    const char *name = mill_kettle_xml_text (xml, "name");
    const int other = mill_kettle_find_column (others, name);

    read_name_and_size (selection, add_incoming (selection, name), xml);
    if (other >= 0)
      g_array_remove_index (others, other);
  }

  selection->takes_all = selection->columns->len == 0;
  if (!selection->takes_all)
    g_array_sort (others, compare_names);
  for (guint i = 0; (selection->takes_all || takes_others) && i < others->len; i++)
    add_incoming (selection, g_array_index (others, MillKettleColumn, i).name);
  if (!selection->takes_all && takes_others && step->input->len == 0)
    mill_kettle_put_text (step->node->settings, "others", "append");
}

static void
remove_field (Selection *selection, const char *name)
{
  const int index = mill_kettle_find_column (selection->columns, name);

  if (index >= 0)
    {
      g_array_remove_index (selection->columns, index);
      g_ptr_array_remove_index (selection->lines, index);
    }
  /* The step then reports a name that it does not find. */
  if (selection->takes_all || index < 0)
    mill_kettle_add_item (selection->step, "remove", name);
}

static void
refuse_conversion (MillKettleStep *step,
                   xmlNode *xml,
                   const MillKettleColumn *from,
                   MillKettleType to)
{
  const gboolean is_parsed = from->type == MILL_KETTLE_STRING;
  const char *locale = mill_kettle_xml_text (xml, "date_format_locale");
  const char *encoding = mill_kettle_xml_text (xml, "encoding");

  if (is_parsed && mill_kettle_is_temporal (to)
      && mill_kettle_xml_flag (xml, "date_format_lenient", FALSE))
    mill_kettle_refuse (step, _ ("lenient reading of dates is not supported (field %s)"),
                        from->name);
  if (is_parsed && mill_kettle_is_numeric (to)
      && mill_kettle_xml_flag (xml, "lenient_string_to_number", FALSE))
    mill_kettle_refuse (step, _ ("lenient reading of numbers is not supported (field %s)"),
                        from->name);
  /* A locale changes only the names of months and days, and the like. */
  if (*locale != '\0' && !g_str_has_prefix (locale, "en")
      && (mill_kettle_is_temporal (from->type) || mill_kettle_is_temporal (to))
      && (strstr (from->mask, "MMM") != NULL || strpbrk (from->mask, "EaGzwWY") != NULL))
    mill_kettle_refuse (step, _ ("dates in the locale %s are not supported (field %s)"), locale,
                        from->name);
  if (is_parsed && to == MILL_KETTLE_BINARY && *encoding != '\0'
      && g_ascii_strcasecmp (encoding, "UTF-8") != 0)
    mill_kettle_refuse (step, _ ("making a Binary in the encoding %s is not supported (field %s)"),
                        encoding, from->name);
  if ((from->type == MILL_KETTLE_BINARY && to != from->type)
      || (to == MILL_KETTLE_ADDRESS && to != from->type)
      || (from->is_day && mill_kettle_is_numeric (to)))
    mill_kettle_refuse (step, _ ("changing the type of %s to %s is not supported"), from->name,
                        mill_kettle_xml_text (xml, "type"));
  mill_kettle_xml_pass_over (xml, "date_format_lenient lenient_string_to_number storage_type");
}

static void
change_field (Selection *selection, xmlNode *xml)
{
  const char *name = mill_kettle_xml_text (xml, "name");
  const int found = mill_kettle_find_column (selection->columns, name);
  const guint index = found >= 0 ? (guint) found : add_incoming (selection, name);
  MillKettleColumn *column = &g_array_index (selection->columns, MillKettleColumn, index);
  JsonObject *line = selection->lines->pdata[index];
  MillKettleType type = mill_kettle_read_type (selection->step, xml, "type");

  type = type != MILL_KETTLE_NONE ? type : column->type;
  take_text (&column->mask, xml, "conversion_mask");
  take_text (&column->decimal, xml, "decimal_symbol");
  take_text (&column->grouping, xml, "grouping_symbol");
  take_text (&column->currency, xml, "currency_symbol");
  mill_kettle_put_text (line, "timezone", mill_kettle_xml_text (xml, "date_format_timezone"));
  refuse_conversion (selection->step, xml, column, type);

  if (type != column->type)
    {
      const MillKettleColumn from = *column;

      column->type = type;
      column->is_day = FALSE;
      mill_kettle_put_text (line, "type", mill_kettle_get_row_type (type));
      mill_kettle_put_flag (
          line, "round",
          (from.type == MILL_KETTLE_NUMBER && type == MILL_KETTLE_INTEGER)
              || (from.type == MILL_KETTLE_INTEGER && type == MILL_KETTLE_NUMBER));
      if (type == MILL_KETTLE_STRING)
        mill_kettle_put_printing (line, &from);
      else if (from.type == MILL_KETTLE_STRING || from.type == MILL_KETTLE_NONE)
        mill_kettle_put_reading (line, column);
    }
  read_name_and_size (selection, index, xml);
}

void
mill_kettle_import_select_values (MillKettleStep *step)
{
  xmlNode *fields = mill_kettle_xml_find (step->xml, "fields");
  g_autoptr (GPtrArray) lines = g_ptr_array_new_with_free_func ((GDestroyNotify) json_object_unref);
  g_autoptr (JsonArray) table = json_array_new ();
  Selection selection = { step, step->output, lines };

  select_fields (&selection, fields);
  MILL_KETTLE_FOR_EACH (xml, fields, "remove")
  remove_field (&selection, mill_kettle_xml_text (xml, "name"));
  MILL_KETTLE_FOR_EACH (xml, fields, "meta")
  change_field (&selection, xml);

  for (guint i = 0; i < lines->len; i++)
    if (!selection.takes_all || json_object_get_size (lines->pdata[i]) > 1
        || mill_kettle_find_column (step->input,
                                    g_array_index (step->output, MillKettleColumn, i).name)
               < 0)
      json_array_add_object_element (table, json_object_ref (lines->pdata[i]));
  if (json_array_get_length (table) == 0)
    return;
  json_object_set_array_member (step->node->settings, "fields", g_steal_pointer (&table));
  if (selection.takes_all)
    mill_kettle_put_text (step->node->settings, "others", "keep");
}
