#include "config.h"

#include "mill-field.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-message.h"
#include "mill-storage.h"

const char *const mill_row_type_names[] = {
  "String", "Integer",   "Number", "BigNumber", "Boolean", "Binary", "Date",
  "Time",   "Timestamp", NULL,     "Record",    "List",    "Map",    "Union",
};

const char *const mill_field_type_names[] = {
  "String", "Integer", "Number",    "BigNumber",      "Boolean", "Binary",
  "Date",   "Time",    "Timestamp", "LocalTimestamp", NULL,
};

gboolean
mill_field_type_is_local (const char *name)
{
  return g_ascii_strcasecmp (name, mill_field_type_names[MILL_ROW_TIMESTAMP + 1]) == 0;
}

gboolean
mill_row_type_parse (const char *name, MillRowType *type, GError **error)
{
  for (guint i = 0; mill_field_type_names[i] != NULL; i++)
    if (g_ascii_strcasecmp (name, mill_field_type_names[i]) == 0)
      {
        *type = (MillRowType) MIN (i, MILL_ROW_TIMESTAMP);
        return TRUE;
      }

  g_autofree char *quoted = mill_message_quote (name, -1);
  g_autofree char *names = g_strjoinv (", ", (char **) mill_field_type_names);

  g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS, _ ("%s is not a type; the types are %s"),
               quoted, names);
  return FALSE;
}

MillField *
mill_field_new (const char *name, MillStorage storage)
{
  MillField *field = g_new0 (MillField, 1);

  field->name = g_strdup (name);
  field->type = mill_storages[storage].type;
  field->storage = storage;
  field->length = mill_storage_is_fixed_decimal (storage) ? mill_storages[storage].n_digits : -1;
  field->precision = -1;
  field->scale = mill_storages[storage].n_places;
  return field;
}

MillField *
mill_field_new_decimal (const char *name, int n_digits, int scale)
{
  MillStorage storage = MILL_STORAGE_DECIMAL_TEXT;

  if (n_digits > 0 && n_digits <= MILL_DECIMAL256_DIGITS)
    storage = n_digits > MILL_DECIMAL128_DIGITS ? MILL_STORAGE_DECIMAL256 : MILL_STORAGE_DECIMAL128;

  MillField *field = mill_field_new (name, storage);

  if (n_digits > 0)
    {
      field->length = n_digits;
      field->precision = MAX (scale, 0);
      field->scale = scale;
    }
  return field;
}

static gboolean
names_nanos (const char *mask)
{
  return g_strcmp0 (mask, "epoch-nanos") == 0;
}

static MillStorage
get_widest_storage (MillRowType type, const char *mask, const MillField *from)
{
  static const MillStorage widest[] = {
    [MILL_ROW_STRING] = MILL_STORAGE_UTF8,
    [MILL_ROW_INTEGER] = MILL_STORAGE_INT64,
    [MILL_ROW_NUMBER] = MILL_STORAGE_FLOAT64,
    [MILL_ROW_BIG_NUMBER] = MILL_STORAGE_DECIMAL_TEXT,
    [MILL_ROW_BOOLEAN] = MILL_STORAGE_BOOLEAN,
    [MILL_ROW_BINARY] = MILL_STORAGE_BINARY,
    [MILL_ROW_DATE] = MILL_STORAGE_DATE32,
    [MILL_ROW_TIME] = MILL_STORAGE_TIME64_MICROS,
    [MILL_ROW_TIMESTAMP] = MILL_STORAGE_TIMESTAMP_MICROS,
    [MILL_ROW_RECORD] = MILL_STORAGE_STRUCT,
    [MILL_ROW_LIST] = MILL_STORAGE_LIST,
    [MILL_ROW_MAP] = MILL_STORAGE_MAP,
    [MILL_ROW_UNION] = MILL_STORAGE_UNION,
  };

  const gboolean has_nanos = names_nanos (mask) || (mask != NULL && strstr (mask, "SSSSSSS"));

  if (type == MILL_ROW_TIME
      && (has_nanos || (from != NULL && mill_storage_counts_nanos (from->storage))))
    return MILL_STORAGE_TIME64_NANOS;
  if (type == MILL_ROW_TIMESTAMP && has_nanos)
    return MILL_STORAGE_TIMESTAMP_NANOS;
  return widest[type];
}

MillField *
mill_field_new_typed (const char *name, MillRowType type, const char *mask, const MillField *from)
{
  MillField *field;

  if (from != NULL && from->type == type)
    {
      field = mill_field_copy (from);
      mill_field_set_name (field, name);
      if (type == MILL_ROW_TIMESTAMP && names_nanos (mask))
        field->storage = MILL_STORAGE_TIMESTAMP_NANOS;
    }
  else
    {
      field = mill_field_new (name, get_widest_storage (type, mask, from));
      field->scale = MIN (field->scale, 3);
    }

  if (mask != NULL && *mask != '\0')
    {
      g_free (field->mask);
      field->mask = g_strdup (mask);
    }
  return field;
}

static gboolean
is_exact_number (const MillField *field)
{
  return field->type == MILL_ROW_INTEGER || field->type == MILL_ROW_BIG_NUMBER;
}

/* A 64-bit integer that no double holds is then a value that does not convert. */
static gboolean
fits_double (const MillField *field)
{
  return field->type == MILL_ROW_NUMBER || field->type == MILL_ROW_INTEGER;
}

static int
get_decimal_scale (const MillField *field)
{
  return field->type == MILL_ROW_BIG_NUMBER ? field->scale : 0;
}

static int
count_whole_digits (const MillField *field)
{
  if (field->type == MILL_ROW_BIG_NUMBER && field->length > 0)
    return field->length - field->scale;
  return mill_storages[field->storage].n_digits - get_decimal_scale (field);
}

static MillField *
merge_decimals (const MillField *a, const MillField *b)
{
  const int scale = MAX (get_decimal_scale (a), get_decimal_scale (b));
  const int n_digits = MAX (count_whole_digits (a), count_whole_digits (b)) + scale;

  if (a->storage == MILL_STORAGE_DECIMAL_TEXT || b->storage == MILL_STORAGE_DECIMAL_TEXT
      || n_digits > MILL_DECIMAL256_DIGITS)
    return mill_field_new (a->name, MILL_STORAGE_DECIMAL_TEXT);
  return mill_field_new_decimal (a->name, n_digits, scale);
}

static MillField *
merge_storages (const MillField *a, const MillField *b)
{
  if (a->type == b->type && a->type != MILL_ROW_BIG_NUMBER && !a->is_local == !b->is_local)
    {
      /* The storages of one type are declared from narrow to wide. */
      MillField *field = mill_field_new (a->name, MAX (a->storage, b->storage));

      field->length = a->length == b->length ? a->length : -1;
      field->precision = a->precision == b->precision ? a->precision : -1;
      field->scale = MAX (a->scale, b->scale);
      field->is_local = a->is_local;
      return field;
    }
  if (is_exact_number (a) && is_exact_number (b))
    return merge_decimals (a, b);
  if (fits_double (a) && fits_double (b))
    return mill_field_new (a->name, MILL_STORAGE_FLOAT64);
  return mill_field_new (a->name, MILL_STORAGE_UTF8);
}

static char **
unite_domains (char **a, char **b)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GStrvBuilder) united = g_strv_builder_new ();
  char **const domains[] = { a, b };

  for (guint i = 0; i < G_N_ELEMENTS (domains); i++)
    for (char **value = domains[i]; *value != NULL; value++)
      if (g_hash_table_add (seen, *value))
        g_strv_builder_add (united, *value);
  return g_strv_builder_end (united);
}

static char *
dup_if_equal (const char *a, const char *b)
{
  return g_strcmp0 (a, b) == 0 ? g_strdup (a) : NULL;
}

MillField *
mill_field_new_merged (const MillField *a, const MillField *b)
{
  if (mill_storage_is_nested (a->storage) || mill_storage_is_nested (b->storage))
    return mill_field_is_stored_like (a, b) ? mill_field_copy (a)
                                            : mill_field_new (a->name, MILL_STORAGE_UTF8);

  MillField *field = merge_storages (a, b);

  field->is_json = a->is_json && b->is_json;
  if (a->domain != NULL && b->domain != NULL)
    field->domain = unite_domains (a->domain, b->domain);
  field->mask = dup_if_equal (a->mask, b->mask);
  field->decimal_symbol = dup_if_equal (a->decimal_symbol, b->decimal_symbol);
  field->grouping_symbol = dup_if_equal (a->grouping_symbol, b->grouping_symbol);
  field->currency_symbol = dup_if_equal (a->currency_symbol, b->currency_symbol);
  field->timezone = dup_if_equal (a->timezone, b->timezone);
  return field;
}

void
mill_field_add_child (MillField *field, MillField *child)
{
  /* The array doubles whenever its length is a power of two. */
  if ((field->n_children & (field->n_children - 1)) == 0)
    field->children = g_renew (MillField *, field->children, MAX (2 * field->n_children, 1));
  field->children[field->n_children++] = child;
}

static void
copy_entry (gpointer key, gpointer value, gpointer table)
{
  g_hash_table_insert (table, g_strdup (key), g_strdup (value));
}

void
mill_field_set_metadata (MillField *field, const char *key, const char *value)
{
  g_autoptr (GHashTable) before = field->metadata;

  field->metadata = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  if (before != NULL)
    g_hash_table_foreach (before, copy_entry, field->metadata);
  copy_entry ((gpointer) key, (gpointer) value, field->metadata);
}

const char *
mill_field_get_metadata (const MillField *field, const char *key)
{
  return field->metadata != NULL ? g_hash_table_lookup (field->metadata, key) : NULL;
}

MillField *
mill_field_copy (const MillField *field)
{
  MillField *copy = g_memdup2 (field, sizeof *field);

  copy->name = g_strdup (field->name);
  copy->mask = g_strdup (field->mask);
  copy->domain = g_strdupv (field->domain);
  copy->decimal_symbol = g_strdup (field->decimal_symbol);
  copy->grouping_symbol = g_strdup (field->grouping_symbol);
  copy->currency_symbol = g_strdup (field->currency_symbol);
  copy->timezone = g_strdup (field->timezone);
  copy->tags = g_strdupv (field->tags);
  copy->metadata = field->metadata != NULL ? g_hash_table_ref (field->metadata) : NULL;
  copy->n_children = 0;
  copy->children = NULL;
  for (guint i = 0; i < field->n_children; i++)
    mill_field_add_child (copy, mill_field_copy (field->children[i]));
  return copy;
}

void
mill_field_set_name (MillField *field, const char *name)
{
  char *copy = g_strdup (name);

  g_free (field->name);
  field->name = copy;
}

void
mill_field_free (MillField *field)
{
  if (field == NULL)
    return;
  g_free (field->name);
  g_free (field->mask);
  g_strfreev (field->domain);
  g_free (field->decimal_symbol);
  g_free (field->grouping_symbol);
  g_free (field->currency_symbol);
  g_free (field->timezone);
  g_strfreev (field->tags);
  g_clear_pointer (&field->metadata, g_hash_table_unref);
  for (guint i = 0; i < field->n_children; i++)
    mill_field_free (field->children[i]);
  g_free (field->children);
  g_free (field);
}

gboolean
mill_field_is_stored_like (const MillField *a, const MillField *b)
{
  if (a->storage != b->storage || a->n_children != b->n_children)
    return FALSE;
  for (guint i = 0; i < a->n_children; i++)
    if (!mill_field_is_stored_like (a->children[i], b->children[i])
        || !(mill_storage_is_collection (a->storage)
             || g_str_equal (a->children[i]->name, b->children[i]->name)))
      return FALSE;
  if (mill_storage_is_fixed_decimal (a->storage))
    return a->scale == b->scale;
  return a->type != MILL_ROW_TIMESTAMP || !a->is_local == !b->is_local;
}
