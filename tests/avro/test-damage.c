/* A container cut at every byte, and with every byte changed: no row is ever lost in silence. */

#include "container.h"

#define N_BLOCKS 3
#define BLOCK_RECORDS 2

static const char schema[]
    = "{'type':'record','name':'R','fields':["
      "{'name':'id','type':'long'},"
      "{'name':'note','type':['null','string']},"
      "{'name':'state','type':{'type':'enum','name':'E','symbols':['A','B']}},"
      "{'name':'items','type':{'type':'array','items':{'type':'map','values':'boolean'}}},"
      "{'name':'next','type':['null','R']}]}";

typedef struct
{
  const char *name;
  const char *codec;
  /* Whether the codec has a checksum, so that no changed value can get through. */
  gboolean is_checked;
  /* The first is `id`, and each record gives one row. None is the default columns. */
  const char *paths[4];
} Variant;

static const Variant variants[] = {
  { "default-columns", "null" },
  { "skipping", "null", FALSE, { "id" } },
  { "expanding", "null", FALSE, { "id", "items[*][*].@key", "next.note" } },
  { "deflate", "deflate" },
  { "snappy", "snappy", TRUE },
  { "zstandard", "zstandard" },
  { "bzip2", "bzip2", TRUE },
  { "xz", "xz", TRUE },
};

typedef struct
{
  const Variant *variant;
  GByteArray *file;
  /* Where each block starts, and then the end of the file. */
  guint starts[N_BLOCKS + 1];
  /* The first byte to damage: the header is the same for every codec, so one variant covers it. */
  guint first;
  MillStep *strict;
  MillStep *lenient;
} Fixture;

static void
put_record (GByteArray *out, gint64 id, gboolean has_next)
{
  put_long (out, id);
  put_long (out, 1);
  put_sized (out, "note", 4);
  put_long (out, id % 2);

  /* One item, in a block that gives its size: a map of one entry. */
  put_long (out, -1);
  put_sized (out, "\2\2k\1\0", 5);
  put_long (out, 0);

  put_long (out, has_next);
  if (has_next)
    put_record (out, -1000, FALSE);
}

static void
set_up (Fixture *f, gconstpointer variant)
{
  g_autofree char *text = g_strdelimit (g_strdup (schema), "'", '"');

  f->variant = variant;
  f->file = container_new (text, f->variant->codec);
  f->first = variant == &variants[0] ? 0 : f->file->len;
  for (guint block = 0; block < N_BLOCKS; block++)
    {
      g_autoptr (GByteArray) data = g_byte_array_new ();

      f->starts[block] = f->file->len;
      for (guint i = 0; i < BLOCK_RECORDS; i++)
        put_record (data, block * BLOCK_RECORDS + i, i == 0);
      container_add_block (f->file, f->variant->codec, BLOCK_RECORDS, data);
    }
  f->starts[N_BLOCKS] = f->file->len;

  f->strict = reader_new ();
  f->lenient = reader_new ();
  reader_set_paths (f->strict, f->variant->paths);
  reader_set_paths (f->lenient, f->variant->paths);
  reader_set (f->lenient, "on-error", "skip");
  /* A changed byte within a string is no damage to the encoding. */
  reader_set (f->strict, "replace-invalid-utf8", "true");
  reader_set (f->lenient, "replace-invalid-utf8", "true");
}

static void
tear_down (Fixture *f, gconstpointer variant)
{
  g_byte_array_unref (f->file);
  g_object_unref (f->strict);
  g_object_unref (f->lenient);
}

/* The block that holds a byte, or -1 for the header. */
static int
block_at (const Fixture *f, guint offset)
{
  int block = N_BLOCKS;

  while (block >= 0 && offset < f->starts[block])
    block--;
  return block;
}

/* The ids as digits, with `?` for any other. */
static GString *
ids_of (const Outcome *outcome)
{
  GString *ids = g_string_new (NULL);

  for (guint i = 0; i < outcome->batches->len; i++)
    {
      const MillBatch *batch = outcome->batches->pdata[i];

      for (gsize row = 0; row < batch->n_rows; row++)
        {
          const gint64 id = mill_column_get_integer (batch->columns[0], row);

          g_string_append_c (ids, id >= 0 && id <= 9 ? '0' + id : '?');
        }
    }
  return ids;
}

static const char all_ids[] = "012345";

#define CHECK(condition, offset, outcome)                                                          \
  G_STMT_START                                                                                     \
  {                                                                                                \
    if (!(condition))                                                                              \
      g_error ("byte %u: not so: %s; %zu rows; error: %s; warnings: %s", offset, #condition,       \
               (outcome)->n_rows, (outcome)->error ? (outcome)->error->message : "none",           \
               (outcome)->warnings->str);                                                          \
  }                                                                                                \
  G_STMT_END

static gboolean
failed_on_the_data (const Outcome *outcome)
{
  return g_error_matches (outcome->error, MILL_ERROR, MILL_ERROR_DATA)
         && strstr (outcome->error->message, READER_FILE_NAME) != NULL;
}

static gboolean
reports_a_loss (const Outcome *outcome)
{
  return strstr (outcome->warnings->str, READER_FILE_NAME) != NULL;
}

static gboolean
names_block (const Outcome *outcome, int block)
{
  g_autofree char *place = g_strdup_printf ("block %d ", block + 1);

  return outcome->error != NULL && strstr (outcome->error->message, place) != NULL;
}

static void
test_cut (Fixture *f, gconstpointer variant)
{
  for (guint size = f->first; size <= f->file->len; size++)
    {
      g_autoptr (Outcome) strict = reader_run (f->strict, f->file->data, size, 1 + size % 2);
      g_autoptr (Outcome) lenient = reader_run (f->lenient, f->file->data, size, 2 - size % 2);
      g_autoptr (GString) ids = ids_of (lenient);
      const int block = block_at (f, size);
      const gsize n_whole = MAX (block, 0) * BLOCK_RECORDS;

      if (block >= 0 && size == f->starts[block])
        {
          CHECK (strict->error == NULL && strict->n_rows == n_whole, size, strict);
          CHECK (lenient->warnings->len == 0, size, lenient);
        }
      else
        {
          CHECK (failed_on_the_data (strict) && strict->n_rows <= n_whole, size, strict);
          CHECK (block < 0 || names_block (strict, block), size, strict);
          CHECK (reports_a_loss (lenient) || failed_on_the_data (lenient), size, lenient);
        }
      CHECK (block < 0 || lenient->error == NULL, size, lenient);
      CHECK (ids->len == n_whole && g_str_has_prefix (all_ids, ids->str), size, lenient);
    }
}

static void
check_changed_block (const Fixture *f, guint offset, const Outcome *strict, const Outcome *lenient)
{
  g_autoptr (GString) ids = ids_of (lenient);
  const int block = block_at (f, offset);
  const gboolean is_in_sync = offset >= f->starts[block + 1] - CONTAINER_SYNC_BYTES;

  CHECK (lenient->error == NULL, offset, lenient);
  if (strict->error == NULL)
    {
      /* A changed value may be as valid as the old one. */
      CHECK (!is_in_sync && strict->n_rows >= strlen (all_ids), offset, strict);
      CHECK (!f->variant->is_checked || g_str_equal (ids->str, all_ids), offset, lenient);
      CHECK (lenient->n_rows == strict->n_rows, offset, lenient);
      return;
    }

  CHECK (failed_on_the_data (strict) && names_block (strict, block), offset, strict);
  CHECK (reports_a_loss (lenient), offset, lenient);

  /* With no marker to find after the block, the next one may be lost too. */
  g_autoptr (GString) others = g_string_new (all_ids);
  g_string_erase (others, block * BLOCK_RECORDS, BLOCK_RECORDS);
  if (is_in_sync && ids->len < others->len && block + 1 < N_BLOCKS)
    g_string_erase (others, block * BLOCK_RECORDS, BLOCK_RECORDS);
  CHECK (g_string_equal (ids, others), offset, lenient);
}

static void
test_change (Fixture *f, gconstpointer variant)
{
  static const guint8 flips[] = { 0x01, 0x80, 0x7e };

  for (guint offset = f->first; offset < f->file->len; offset++)
    for (guint i = 0; i < (offset < f->starts[0] ? 1 : G_N_ELEMENTS (flips)); i++)
      {
        const guint8 flip = flips[(offset + i) % G_N_ELEMENTS (flips)];

        f->file->data[offset] ^= flip;
        g_autoptr (Outcome) strict = reader_run (f->strict, f->file->data, f->file->len, 1);
        g_autoptr (Outcome) lenient
            = reader_run (f->lenient, f->file->data, f->file->len, 1 + i % 2);
        f->file->data[offset] ^= flip;

        if (offset >= f->starts[0])
          check_changed_block (f, offset, strict, lenient);
        else
          CHECK (strict->error ? failed_on_the_data (strict) : strict->n_rows == strlen (all_ids),
                 offset, strict);
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (variants); i++)
    {
      g_autofree char *cut = g_strconcat ("/avro/cut-anywhere/", variants[i].name, NULL);
      g_autofree char *change = g_strconcat ("/avro/any-byte-changed/", variants[i].name, NULL);

      g_test_add (cut, Fixture, &variants[i], set_up, test_cut, tear_down);
      g_test_add (change, Fixture, &variants[i], set_up, test_change, tear_down);
    }
  return g_test_run ();
}
