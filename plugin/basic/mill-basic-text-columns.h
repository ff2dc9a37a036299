#pragma once

#include "mill-table.h"
#include "mill-writer.h"

G_BEGIN_DECLS

/* The columns that Text output writes: the incoming ones or those of its field table, with Records
 * dissolved where the format is flat. */
typedef struct _MillTextColumns MillTextColumns;

/* Sets the columns of @style, which last as long as the result. @null_text may be NULL. */
MillTextColumns *mill_text_columns_new (const MillTable *fields,
                                        MillLayout *input,
                                        const char *null_text,
                                        MillWriterStyle *style,
                                        GError **error);
void mill_text_columns_free (MillTextColumns *columns);

/* The batch that those columns refer to. It shares the values of @input. */
MillBatch *mill_text_columns_select (const MillTextColumns *columns, MillBatch *input);

/* Fails if a separator, enclosure or null text is too long. */
gboolean mill_text_check_symbol (const char *setting, const char *text, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillTextColumns, mill_text_columns_free)

G_END_DECLS
