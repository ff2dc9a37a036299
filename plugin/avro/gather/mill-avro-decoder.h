#pragma once

#include "mill-avro-piece.h"
#include "mill-batch.h"
#include "mill-pool.h"
#include "mill-step.h"
#include "mill-where.h"

G_BEGIN_DECLS

/* The one decoder: pieces in, batches out. Each worker has its own. */
typedef struct _MillAvroDecoder MillAvroDecoder;

/* What does not change during a run. */
typedef struct
{
  const MillAvroProjection *projection;
  /* The incoming columns that pass through, the projection's, and those of the source info. */
  MillLayout *layout;
  /* The same with the columns that @where tests in the place of the source info. Faults name these.
   */
  MillLayout *gathered;
  /* NULL if every row is wanted. */
  const MillWhere *where;
  /* For each of the projection's columns, the file that decided its type, or NULL. It may be NULL.
   */
  const char *const *type_sources;
  guint n_passed;
  /* Where those that pass through start among the incoming columns. */
  guint first_passed;
  gboolean has_source_info;
  MillAvroSiblings siblings;
  gboolean drops_empty;
  MillAvroStyle style;
  GTimeZone *zone;
  gboolean skips_damage;
  MillAvroFieldError field_error;
  gboolean replaces_invalid_utf8;
  /* A long that no double holds becomes the nearest Number. Else it does not convert. */
  gboolean rounds_integers;
  /* A longer String or Binary is a field's error. 0 is any length. */
  gsize max_field_bytes;
  /* A row that is skipped for a field's error is rejected with its reason, not only counted. */
  gboolean rejects_rows;
  /* Nobody wants more rows than this. */
  guint64 max_rows;
} MillAvroDecoding;

/* Where pieces came from. */
typedef struct
{
  /* Of the file or the incoming field. */
  const char *name;
  /* The incoming rows and their operands, or NULL. */
  MillBatch *input;
  MillColumn *const *operands;
} MillAvroContext;

typedef struct
{
  guint32 input_row;
  /* In the layout, or -1 if a whole piece is lost. Then @n_records is what it declares, or -1. */
  int column;
  gint64 n_records;
  char *reason;
} MillAvroReject;

typedef struct
{
  guint column;
  MillFault fault;
  guint64 n_values;
  char *example;
} MillAvroTally;

/* What the decoder yields. Any member may be NULL. */
typedef struct
{
  MillBatch *batch;
  MillBatch *input;
  GArray *rejects;
  GArray *tallies;
} MillAvroResult;

void mill_avro_result_free (MillAvroResult *result);

MillAvroDecoder *mill_avro_decoder_new (const MillAvroDecoding *decoding, guint worker);
void mill_avro_decoder_free (MillAvroDecoder *decoder);

/* A job is any number of calls to decode between these two. An error comes after the rows before it
 * have been yielded. */
void
mill_avro_decoder_begin (MillAvroDecoder *decoder, const MillAvroContext *context, MillTurn *turn);
gboolean mill_avro_decoder_end (MillAvroDecoder *decoder, GError **error);

/* @bytes are as mill_avro_scan_start() wants them. */
gboolean mill_avro_decoder_decode (MillAvroDecoder *decoder,
                                   MillBuffer *bytes,
                                   MillAvroPiece *pieces,
                                   guint n_pieces,
                                   GError **error);

G_END_DECLS
