#pragma once

#include "mill-buffer.h"
#include "mill-output.h"

G_BEGIN_DECLS

/* How new text goes after that of an existing file. The buffers are in the file's encoding. */
typedef struct
{
  char *encoding;
  /* The byte-order mark and the header that the new text starts with. Either may be empty. */
  MillBuffer mark;
  MillBuffer header;
  /* The encoding leaves the byte order to the mark. */
  gboolean needs_mark;
  MillBuffer line_end;
  MillBuffer line_feed;
  MillBuffer carriage_return;
} MillTextJoiner;

/* A MillJoinFunc. It refuses a file with another header, and ends a last line that has no end. */
gboolean mill_text_joiner_join (int old_fd,
                                gint64 old_bytes,
                                MillJoin *join,
                                gpointer joiner,
                                GError **error);
void mill_text_joiner_free (gpointer joiner);

G_END_DECLS
