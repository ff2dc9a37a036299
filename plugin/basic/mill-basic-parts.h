#pragma once

#include "mill-member.h"

G_BEGIN_DECLS

/* Gives parts of Records columns of their own, after the incoming ones: a member, or a Record
 * without some members. No value is copied. */
typedef struct _MillBasicParts MillBasicParts;

MillBasicParts *mill_basic_parts_new (MillLayout *input);
void mill_basic_parts_free (MillBasicParts *parts);

/* The index of a column with the values of @member, without the members whose fields are in the set
 * @left_out, which it refs. Returns -1 if none remains. A Union keeps all its branches. */
int mill_basic_parts_add (MillBasicParts *parts, const MillMember *member, GHashTable *left_out);

/* Once all are added. */
MillLayout *mill_basic_parts_get_layout (const MillBasicParts *parts);
MillBatch *mill_basic_parts_apply (const MillBasicParts *parts, MillBatch *input);

G_END_DECLS
