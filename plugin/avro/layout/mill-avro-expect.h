#pragma once

#include "mill-avro-output-layout.h"

G_BEGIN_DECLS

/* Applies on-missing-field and on-extra-field to @writer. The expected fields are the reader's if
 * @resolved is not NULL, and else those that @output reads. The keys of @partition, which may be
 * NULL, are neither missing nor extra. *@warning gets what to warn of, if anything. Errors are
 * MILL_ERROR_DATA. */
gboolean mill_avro_check_expected (const MillAvroOutputLayout *output,
                                   MillAvroSchema *writer,
                                   const MillAvroSchema *resolved,
                                   const char *partition,
                                   char **warning,
                                   GError **error);

G_END_DECLS
