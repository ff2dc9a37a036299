#pragma once

#include "mill-step-dialog.h"

G_BEGIN_DECLS

#define MILL_AVRO_RESOURCE_PATH MILL_RESOURCE_PATH "/avro"

/* The Source tab: the format, and where the data and the schema come from. */
#define MILL_AVRO_TYPE_SOURCE_PAGE (mill_avro_source_page_get_type ())
G_DECLARE_FINAL_TYPE (MillAvroSourcePage, mill_avro_source_page, MILL_AVRO, SOURCE_PAGE, GtkBox)

GtkWidget *mill_avro_source_page_new (MillStepDialog *dialog);

/* The Avro Fields tab: the field table, with the schema beside it and live rows under it. */
#define MILL_AVRO_TYPE_FIELDS_PAGE (mill_avro_fields_page_get_type ())
G_DECLARE_FINAL_TYPE (MillAvroFieldsPage, mill_avro_fields_page, MILL_AVRO, FIELDS_PAGE, GtkBox)

GtkWidget *mill_avro_fields_page_new (MillStepDialog *dialog);

/* The schema as a tree that is fetched a level at a time, or as the paths that match a search.
 * `picked` has a new MillTable of the lines that the user chose, which the handler may change, and
 * the path of the collection that they are to expand, or NULL. `expand` has such a path, and
 * returns FALSE to have the collection's fields picked. */
#define MILL_AVRO_TYPE_SCHEMA_TREE (mill_avro_schema_tree_get_type ())
G_DECLARE_FINAL_TYPE (MillAvroSchemaTree, mill_avro_schema_tree, MILL_AVRO, SCHEMA_TREE, GtkBox)

/* Reads the schema afresh. */
void mill_avro_schema_tree_load (MillAvroSchemaTree *self, MillEditedStep *edited);

G_END_DECLS
