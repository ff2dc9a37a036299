#pragma once

#include "mill-avro-known.h"

G_BEGIN_DECLS

/* Druid's specs, as settings of Avro Input. Errors are MILL_ERROR_SETTINGS unless told. */

/* mill-avro-druid-spec.c */

/* Loads the spec that @settings name, and sets what it says on @step, whose settings they are. A
 * text that is set already stays. */
gboolean mill_avro_druid_apply (MillStep *step,
                                MillAvroSettings *settings,
                                GCancellable *cancellable,
                                GError **error);

/* The member @name of @object, which may be NULL. *@member is NULL if it is absent or null, and it
 * is an error if it is not of @kind, where TRUE stands for either boolean. */
gboolean mill_avro_druid_get (const MillJsonNode *object,
                              const char *name,
                              MillJsonKind kind,
                              const MillJsonNode **member,
                              GError **error);

/* The same for a string. Without @is_required, *@text may be NULL. */
gboolean mill_avro_druid_dup_text (const MillJsonNode *object,
                                   const char *name,
                                   gboolean is_required,
                                   char **text,
                                   GError **error);

/* Fails if @object has a member that is not among @names, which is ended by NULL. */
gboolean mill_avro_druid_check_members (const MillJsonNode *object,
                                        const char *const *names,
                                        GError **error);

/* mill-avro-druid-fields.c */

/* The field table for the `fields` of a flattenSpec, which may be NULL. */
MillTable *mill_avro_druid_new_fields (const MillJsonNode *entries, GError **error);

/* The field table of @settings, and then the fields that discovery finds in @known. */
MillTable *
mill_avro_druid_discover (const MillAvroSettings *settings, const GArray *known, GError **error);

/* A MILL_ERROR_FAILED if discovery finds a field in @schema that the table has no line for. */
gboolean mill_avro_druid_check_discovered (const MillAvroSettings *settings,
                                           const MillAvroSchema *schema,
                                           GError **error);

G_END_DECLS
