#pragma once

#include "mill-avro-gather.h"
#include "mill-convert.h"

G_BEGIN_DECLS

/* What the gather of single values (mill-avro-gather.c) and of nested ones
 * (mill-avro-gather-nested.c) share. */

/* The way from one origin, or from a list, to its column. */
typedef struct
{
  MillAvroColumnReader reader;
  MillStorage storage;
  /* NULL if the values are stored as the column has them. */
  MillConverter *converter;
} MillAvroRoute;

typedef struct _MillAvroOutput MillAvroOutput;

/* Fills one column, or one part of a nested column. */
struct _MillAvroOutput
{
  void (*fill) (MillAvroGather *gather,
                const MillAvroOutput *output,
                MillAvroMarkRows rows,
                MillColumn *out);
  const MillField *field;
  /* NULL outside the tree of a nested column. */
  const MillAvroNode *node;
  const GArray *origins;
  /* The level of its rows, and that of a collection's elements. */
  guint level;
  guint element_level;
  MillAvroRoute *routes;
  guint n_routes;
  /* What a list gives that is not a List: its JSON text or its function's value. */
  MillField *list_field;
  /* One for each of the field's. */
  MillAvroOutput *children;
  /* The longest text that a value of few bytes can have. */
  gsize text_bytes;
  /* For a collection, since the last scan: about the most that one element adds to a batch. */
  gsize element_bytes;
};

struct _MillAvroGather
{
  const MillAvroPlan *plan;
  MillAvroGatherOptions options;
  MillLayout *layout;
  MillAvroOutput *outputs;
  guint n_outputs;
  /* During a call. */
  MillAvroReading *reading;
  const MillAvroScan *scan;
  /* By storage: values on their way to a converter, and the values of several origins. */
  MillColumn *unconverted[MILL_STORAGE_STRUCT];
  MillColumn *pooled[MILL_STORAGE_STRUCT];
  GArray *failed_rows;
};

/* The ways to fill a nested output. The last is for a path with `[:]` or a filter. */
void mill_avro_gather_record (MillAvroGather *gather,
                              const MillAvroOutput *output,
                              MillAvroMarkRows rows,
                              MillColumn *out);
void mill_avro_gather_union (MillAvroGather *gather,
                             const MillAvroOutput *output,
                             MillAvroMarkRows rows,
                             MillColumn *out);
void mill_avro_gather_collection (MillAvroGather *gather,
                                  const MillAvroOutput *output,
                                  MillAvroMarkRows rows,
                                  MillColumn *out);
void mill_avro_gather_list (MillAvroGather *gather,
                            const MillAvroOutput *output,
                            MillAvroMarkRows rows,
                            MillColumn *out);

/* About the most that one row of @output adds to a batch, by what @scan has marked. It also sets
 * the sizes of elements. */
gsize
mill_avro_output_measure (MillAvroOutput *output, const MillAvroScan *scan, gsize longest_bytes);

G_END_DECLS
