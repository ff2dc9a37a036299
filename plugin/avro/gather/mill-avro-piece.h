#pragma once

#include "mill-avro-gather.h"

G_BEGIN_DECLS

/* A plan, with what each worker keeps for it. Jobs share it. */
typedef struct
{
  MillAvroPlan *plan;
  guint n_workers;
  /* Each is made and used by its worker alone. */
  MillAvroGather **gathers;
  /* What to say of each file that has its schema, or NULL. */
  char *warning;
} MillAvroProgram;

/* Takes @plan. */
MillAvroProgram *mill_avro_program_new (MillAvroPlan *plan, guint n_workers);
MillAvroProgram *mill_avro_program_ref (MillAvroProgram *program);
void mill_avro_program_unref (MillAvroProgram *program);

typedef enum
{
  /* Of a container file. */
  MILL_AVRO_PIECE_BLOCK,
  /* One of a file's binary or JSON datums. */
  MILL_AVRO_PIECE_DATUM,
  MILL_AVRO_PIECE_JSON_DATUM,
  /* The value of an incoming field. */
  MILL_AVRO_PIECE_MESSAGE,
  /* An incoming field that is null. It gives one row of nulls. */
  MILL_AVRO_PIECE_NULL,
} MillAvroPieceKind;

/* The unit of damage: bytes that are decoded whole or not at all. */
typedef struct
{
  MillAvroSegment segment;
  MillAvroPieceKind kind;
  /* NULL for a NULL piece, and where there is a fault. */
  MillAvroProgram *program;
  /* Which block, datum or incoming row it is, from 1. */
  guint64 number;
  /* Its byte in the file; for a JSON datum, its line; for a message, whether it had a frame. */
  gint64 position;
  /* The whole message, if it is known to be damaged. Then its number of records may be -1. */
  char *fault;
} MillAvroPiece;

/* Where @record, from 0, stands; or the piece itself, if it is -1. @name is its file's or field's.
 */
char *mill_avro_piece_describe (const MillAvroPiece *piece, const char *name, gint64 record);

/* Says where and how a piece that the scan found damaged is so. */
char *
mill_avro_piece_explain (const MillAvroPiece *piece, const char *name, const MillAvroScan *scan);

/* Says why the lookups of the piece's incoming row cannot be used, or returns NULL. */
char *mill_avro_piece_check_lookups (const MillAvroPiece *piece,
                                     const char *name,
                                     MillColumn *const *operands);

/* Advice for bytes that failed as a bare datum and start like something else, or "". */
const char *mill_avro_get_format_hint (const guint8 *bytes, gsize size_bytes);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroProgram, mill_avro_program_unref)

G_END_DECLS
