#pragma once

#include "mill-avro-options.h"

G_BEGIN_DECLS

/* Druid's specs, as options of a reader. Errors are MILL_ERROR_SETTINGS. */

/* mill-avro-druid-spec.c */

/* Loads the spec at @location, and translates it into @options. A text that is set already stays.
 * @step gives the variables. */
gboolean mill_avro_druid_apply (const char *location,
                                MillStep *step,
                                MillAvroOptions *options,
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

G_END_DECLS
