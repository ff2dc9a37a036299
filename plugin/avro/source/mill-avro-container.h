#pragma once

#include "mill-avro-codec.h"
#include "mill-avro-window.h"

G_BEGIN_DECLS

/* The framing of an object container file: its header, and where its blocks lie. Containers may
 * have been joined end to end, and then this is the current one. */

#define MILL_AVRO_SYNC_BYTES 16

typedef struct
{
  MillAvroWindow window;
  GBytes *schema;
  MillAvroCodec codec;
  guint8 sync[MILL_AVRO_SYNC_BYTES];
  /* The other entries of the header, as the GBytes of key and value in turn. */
  GPtrArray *metadata;
  gsize max_block_bytes;

  /* Where the next block starts. */
  gint64 offset;
  /* Where its header starts; and whether another starts at @offset, once its end is found. */
  gint64 start;
  gboolean has_next;

  /*< private >*/
  /* A block belongs to the split in which the sync marker before it starts. */
  gint64 split_end;
  /* Under a split: the first header's marker, and a checksum of the rest of it. Other splits find
   * only that marker, so a container with another one belongs to the split that comes upon it. */
  guint8 split_sync[MILL_AVRO_SYNC_BYTES];
  char *split_header;
  guint64 n_blocks;
} MillAvroContainer;

typedef struct
{
  /* From 1, among those of the split. */
  guint64 number;
  gint64 offset;
  /* -1 if it is not known. */
  gint64 n_records;
  gint64 data_offset;
  gsize data_bytes;
} MillAvroBlock;

typedef enum
{
  MILL_AVRO_FOUND_BLOCK,
  MILL_AVRO_FOUND_END,
  /* A MILL_ERROR_DATA means that the block is damaged; its message does not name it. */
  MILL_AVRO_FOUND_ERROR,
} MillAvroFound;

/* Reads the header. Errors name the source. */
MillAvroContainer *mill_avro_container_open (MillSource *source,
                                             gsize max_block_bytes,
                                             GCancellable *cancellable,
                                             GError **error);
void mill_avro_container_free (MillAvroContainer *container);

/* Where @has_next is set: goes on with that container. Errors name the source. */
gboolean mill_avro_container_open_next (MillAvroContainer *container, GError **error);

/* Whether the file ends in its header's marker, as one does that is whole and was not joined. It
 * needs random access. A failed read gives FALSE and sets @error. */
gboolean mill_avro_container_ends_in_marker (MillAvroContainer *container, GError **error);

/* Keeps to the blocks of a byte range. Call it before the first block. */
gboolean mill_avro_container_set_split (MillAvroContainer *container,
                                        gint64 start,
                                        gint64 length,
                                        GError **error);

/* Finds the next block, and checks the sync marker after it. */
MillAvroFound
mill_avro_container_next (MillAvroContainer *container, MillAvroBlock *block, GError **error);

/* Moves on from a damaged @block to the next that can be found, and tells its offset, which is the
 * file's size if there is none. */
gboolean mill_avro_container_recover (MillAvroContainer *container,
                                      const MillAvroBlock *block,
                                      gint64 *offset,
                                      GError **error);

/* The text of a schema file. An Avro file stands for the schema in its header, and sets *@is_header
 * unless that is NULL. */
GBytes *mill_avro_load_schema_text (const char *location,
                                    gboolean *is_header,
                                    GCancellable *cancellable,
                                    GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroContainer, mill_avro_container_free)

G_END_DECLS
