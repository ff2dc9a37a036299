#pragma once

#include <glib.h>
#include <string.h>

G_BEGIN_DECLS

/* What stands before a message's datum and names its schema. */
typedef enum
{
  MILL_AVRO_FRAMING_NONE,
  MILL_AVRO_FRAMING_CONFLUENT,
  MILL_AVRO_FRAMING_SINGLE_OBJECT,
  MILL_AVRO_FRAMING_DRUID_INLINE,
  MILL_AVRO_FRAMING_SCHEMA_REPO,
} MillAvroFraming;

#define MILL_AVRO_MAX_FRAME_BYTES 17

typedef enum
{
  MILL_AVRO_ID_NUMBER,
  MILL_AVRO_ID_FINGERPRINT,
  MILL_AVRO_ID_GUID,
} MillAvroIdKind;

/* It has no padding, so its bytes can be a key. Only a GUID has a @high half. */
typedef struct
{
  guint64 low;
  guint64 high;
  guint64 kind;
} MillAvroId;

static inline MillAvroId
mill_avro_id_for_number (gint32 number)
{
  return (MillAvroId){ (guint32) number, 0, MILL_AVRO_ID_NUMBER };
}

static inline gboolean
mill_avro_id_equal (const MillAvroId *a, const MillAvroId *b)
{
  return a->low == b->low && a->high == b->high && a->kind == b->kind;
}

/* A signed number, 16 hexadecimal digits, or a GUID with dashes. */
char *mill_avro_id_to_string (const MillAvroId *id);

/* Reads the frame at the start of @bytes and returns its size, or 0 if there is none. */
static inline gsize
mill_avro_frame_read (MillAvroFraming framing,
                      const guint8 *bytes,
                      gsize size_bytes,
                      MillAvroId *id)
{
  const gsize n_before = framing != MILL_AVRO_FRAMING_SCHEMA_REPO;
  guint64 words[2];
  guint32 number;

  if (size_bytes < n_before + 4)
    return 0;
  if (framing == MILL_AVRO_FRAMING_SINGLE_OBJECT)
    {
      if (size_bytes < 10 || bytes[0] != 0xc3 || bytes[1] != 1)
        return 0;
      memcpy (words, bytes + 2, 8);
      *id = (MillAvroId){ GUINT64_FROM_LE (words[0]), 0, MILL_AVRO_ID_FINGERPRINT };
      return 10;
    }
  if (framing == MILL_AVRO_FRAMING_CONFLUENT && bytes[0] == 1 && size_bytes >= 17)
    {
      memcpy (words, bytes + 1, 16);
      *id = (MillAvroId){ GUINT64_FROM_BE (words[1]), GUINT64_FROM_BE (words[0]),
                          MILL_AVRO_ID_GUID };
      return 17;
    }
  if (n_before > 0 && bytes[0] != (framing == MILL_AVRO_FRAMING_DRUID_INLINE))
    return 0;
  memcpy (&number, bytes + n_before, 4);
  *id = (MillAvroId){ GUINT32_FROM_BE (number), 0, MILL_AVRO_ID_NUMBER };
  return n_before + 4;
}

/* Says, as a MILL_ERROR_DATA, why @bytes are no frame. */
void mill_avro_frame_explain (MillAvroFraming framing,
                              const guint8 *bytes,
                              gsize size_bytes,
                              GError **error);

G_END_DECLS
