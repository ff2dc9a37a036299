#include "config.h"

#include "mill-notation.h"

#include <glib/gi18n-lib.h>

#include "mill-error.h"
#include "mill-message.h"
#include "mill-zone.h"

/* An empty setting is none. What is left goes into text, and so has to be UTF-8. */
static gboolean
check_settings (MillField *field, GError **error)
{
  char **const settings[] = {
    &field->mask,     &field->decimal_symbol, &field->grouping_symbol, &field->currency_symbol,
    &field->timezone,
  };

  for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
    if (g_strcmp0 (*settings[i], "") == 0)
      g_clear_pointer (settings[i], g_free);
    else if (*settings[i] != NULL && !g_utf8_validate (*settings[i], -1, NULL))
      {
        g_autofree char *quoted = mill_message_quote (*settings[i], -1);

        g_set_error (error, MILL_ERROR, MILL_ERROR_SETTINGS, _ ("%s is not UTF-8"), quoted);
        return FALSE;
      }
  return TRUE;
}

static gboolean
init_zone (MillNotation *notation, GTimeZone *zone, GError **error)
{
  if (notation->field->timezone != NULL)
    {
      notation->zone = mill_zone_new (notation->field->timezone, error);
      if (notation->zone == NULL)
        return FALSE;
    }
  else if (zone != NULL)
    notation->zone = g_time_zone_ref (zone);

  if (mill_zone_is_utc (notation->zone))
    g_clear_pointer (&notation->zone, g_time_zone_unref);
  return TRUE;
}

static gboolean
init_number (MillNotation *notation, GError **error)
{
  const MillField *field = notation->field;
  const char *point = field->decimal_symbol;
  const char *separator = field->grouping_symbol;

  /* A point or comma that has taken the other's job hands its own over. */
  if (point == NULL)
    point = g_strcmp0 (separator, ".") == 0 ? "," : ".";
  notation->style = (MillNumeralStyle){
    .point = point,
    .separator = g_strcmp0 (separator, point) == 0 ? NULL : separator,
    .group_size = 3,
  };
  if (field->mask == NULL || notation->epoch_unit != MILL_EPOCH_NONE)
    return TRUE;

  if (separator == NULL)
    separator = g_str_equal (point, ",") ? "." : ",";
  notation->number_mask
      = mill_number_mask_new (field->mask, point, separator,
                              field->currency_symbol != NULL ? field->currency_symbol : "$", error);
  return notation->number_mask != NULL;
}

static gboolean
init_words (MillNotation *notation, GError **error)
{
  const char *mask = notation->field->mask;

  notation->words = g_strsplit (mask != NULL ? mask : "true/false", "/", -1);
  if (g_strv_length (notation->words) == 2 && !g_str_equal (notation->words[0], notation->words[1]))
    return TRUE;

  g_autofree char *quoted = mill_message_quote (mask, -1);

  g_set_error (
      error, MILL_ERROR, MILL_ERROR_SETTINGS,
      _ ("%s is not a Boolean mask, which is the words for true and false with a slash between them, such as Y/N"),
      quoted);
  return FALSE;
}

static MillBytesMask
find_bytes_mask (const char *mask)
{
  if (mask != NULL && g_ascii_strcasecmp (mask, "base64") == 0)
    return MILL_BYTES_BASE64;
  return mask != NULL && g_ascii_strcasecmp (mask, "hex") == 0 ? MILL_BYTES_HEX
                                                               : MILL_BYTES_UNMASKED;
}

static gboolean
init_epoch_unit (MillNotation *notation, GError **error)
{
  const char *mask = notation->field->mask;

  notation->epoch_unit = mill_epoch_unit_find (mask);
  if (notation->epoch_unit != MILL_EPOCH_NONE || mask == NULL
      || g_ascii_strncasecmp (mask, "epoch", strlen ("epoch")) != 0)
    return TRUE;

  g_autofree char *quoted = mill_message_quote (mask, -1);

  g_set_error (
      error, MILL_ERROR, MILL_ERROR_SETTINGS,
      _ ("%s is not a mask; counts since 1970 take epoch-days, epoch-seconds, epoch-millis, epoch-micros or epoch-nanos"),
      quoted);
  return FALSE;
}

gboolean
mill_notation_init (MillNotation *notation, const MillField *field, GTimeZone *zone, GError **error)
{
  notation->field = mill_field_copy (field);
  if (!check_settings (notation->field, error) || !init_zone (notation, zone, error))
    return FALSE;
  if (field->type == MILL_ROW_BINARY)
    notation->bytes_mask = find_bytes_mask (notation->field->mask);
  if (!init_epoch_unit (notation, error))
    return FALSE;
  if (mill_row_type_is_numeric (field->type))
    return init_number (notation, error);
  if (field->type == MILL_ROW_BOOLEAN)
    return init_words (notation, error);
  if (!mill_row_type_is_temporal (field->type) || notation->field->mask == NULL
      || notation->epoch_unit != MILL_EPOCH_NONE)
    return TRUE;
  notation->date_mask = mill_date_mask_new (field->mask, error);
  return notation->date_mask != NULL;
}

void
mill_notation_clear (MillNotation *notation)
{
  g_clear_pointer (&notation->field, mill_field_free);
  g_clear_pointer (&notation->zone, g_time_zone_unref);
  g_clear_pointer (&notation->number_mask, mill_number_mask_free);
  g_clear_pointer (&notation->date_mask, mill_date_mask_free);
  g_clear_pointer (&notation->words, g_strfreev);
}
