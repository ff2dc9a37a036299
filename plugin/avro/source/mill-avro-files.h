#pragma once

#include "mill-avro-preload.h"
#include "mill-avro-source.h"

G_BEGIN_DECLS

/* The files of a source: those of the settings, those that incoming rows name, or those that
 * incoming rows hold. A row that names none gives a file that fails to open. */

typedef gboolean (*MillAvroListFileFunc) (MillAvroSource *source,
                                          const MillAvroFile *file,
                                          MillAvroSchemaSet *set,
                                          GError **error);
typedef gboolean (*MillAvroReadFileFunc) (MillAvroSource *source,
                                          const MillAvroFile *file,
                                          GError **error);

/* Calls @func for each file that decides the columns. */
gboolean mill_avro_files_list_schemas (MillAvroSource *source,
                                       const MillAvroRows *rows,
                                       MillAvroListFileFunc func,
                                       MillAvroSchemaSet *set,
                                       GError **error);

/* Adds @schema, which @file has, with the keys of its partition. */
void mill_avro_files_add_schema (MillAvroSource *source,
                                 const MillAvroFile *file,
                                 MillAvroSchema *schema,
                                 const char *name,
                                 MillAvroSchemaSet *set);

/* Adds the schemas of the settings, with the keys of the partitions that their files have. */
void mill_avro_files_list_given (MillAvroSource *source, MillAvroSchemaSet *set);

/* Calls @func for each file. */
gboolean mill_avro_files_read (MillAvroSource *source,
                               const MillAvroRows *rows,
                               MillAvroReadFileFunc func,
                               GError **error);

/* Takes back what was kept open for @file, or returns NULL. */
gpointer mill_avro_files_steal_open (MillAvroSource *source, const MillAvroFile *file);

/* Under `share`: whether a file that cannot be split falls to another copy of the step. */
gboolean mill_avro_files_is_another_copys (const MillAvroSource *source, const MillAvroFile *file);

/* The container source's way to read a file, for a file of datums that turns out to be one. */
gboolean mill_avro_container_source_read_file (MillAvroSource *source,
                                               const MillAvroFile *file,
                                               GError **error);

G_END_DECLS
