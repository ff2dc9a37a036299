#include "config.h"

#include <glib/gi18n-lib.h>

#include "mill-avro-framing.h"
#include "mill-error.h"

#define SHOWN_BYTES 8

char *
mill_avro_id_to_string (const MillAvroId *id)
{
  if (id->kind == MILL_AVRO_ID_NUMBER)
    return g_strdup_printf ("%d", (gint32) id->low);
  if (id->kind == MILL_AVRO_ID_FINGERPRINT)
    return g_strdup_printf ("%016llx", (unsigned long long) id->low);
  return g_strdup_printf ("%08x-%04x-%04x-%04x-%012llx", (guint) (id->high >> 32),
                          (guint16) (id->high >> 16), (guint16) id->high, (guint) (id->low >> 48),
                          (unsigned long long) id->low & 0xffffffffffff);
}

void
mill_avro_frame_explain (MillAvroFraming framing,
                         const guint8 *bytes,
                         gsize size_bytes,
                         GError **error)
{
  static const char *const rules[] = {
    [MILL_AVRO_FRAMING_CONFLUENT]
    = N_ ("Confluent framing is 00 and an id of 4 bytes, or 01 and a GUID of 16"),
    [MILL_AVRO_FRAMING_SINGLE_OBJECT]
    = N_ ("single-object framing is C3 01 and a fingerprint of 8 bytes"),
    [MILL_AVRO_FRAMING_DRUID_INLINE] = N_ ("druid-inline framing is 01 and an id of 4 bytes"),
    [MILL_AVRO_FRAMING_SCHEMA_REPO] = N_ ("schema-repo framing is an id of 4 bytes"),
  };
  g_autoptr (GString) start = g_string_new (NULL);

  for (gsize i = 0; i < MIN (size_bytes, SHOWN_BYTES); i++)
    g_string_append_printf (start, "%s%02X", i ? " " : "", bytes[i]);
  if (size_bytes > SHOWN_BYTES)
    g_string_append (start, " …");

  if (size_bytes == 0)
    /* Translators: the first %s is a sentence such as "… framing is an id of 4 bytes". */
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("%s, but there are no bytes"),
                 _ (rules[framing]));
  else
    g_set_error (error, MILL_ERROR, MILL_ERROR_DATA, _ ("%s, but the bytes are %s"),
                 _ (rules[framing]), start->str);
}
