#pragma once

#include "mill-json-reader.h"

G_BEGIN_DECLS

/* A schema is a graph of types that does not change once it is made, so threads share it.
 *
 * Resolving a writer's schema against a reader's gives a graph of the same kind, which has the
 * writer's bytes and the reader's names and types. So paths, plans and printing know nothing of
 * resolution beyond the members and kinds marked "resolved" below. */

typedef enum
{
  MILL_AVRO_NULL,
  MILL_AVRO_BOOLEAN,
  MILL_AVRO_INT,
  MILL_AVRO_LONG,
  MILL_AVRO_FLOAT,
  MILL_AVRO_DOUBLE,
  MILL_AVRO_BYTES,
  MILL_AVRO_STRING,
  MILL_AVRO_FIXED,
  MILL_AVRO_ENUM,
  MILL_AVRO_RECORD,
  MILL_AVRO_ARRAY,
  MILL_AVRO_MAP,
  MILL_AVRO_UNION,
  /* Resolved: a default. It takes no bytes, and has the value that @constant encodes as @item. */
  MILL_AVRO_CONSTANT,
  /* Resolved: a branch of the writer's that the reader cannot take. Meeting it is an error. */
  MILL_AVRO_MISMATCH,
} MillAvroKind;

typedef enum
{
  MILL_AVRO_PLAIN,
  MILL_AVRO_DECIMAL,
  MILL_AVRO_BIG_DECIMAL,
  MILL_AVRO_UUID,
  MILL_AVRO_DURATION,
  MILL_AVRO_DATE,
  MILL_AVRO_TIME,
  MILL_AVRO_TIMESTAMP,
  MILL_AVRO_LOCAL_TIMESTAMP,
  /* Bytes or fixed under MILL_AVRO_BINARY_AS_STRING. */
  MILL_AVRO_TEXT,
} MillAvroLogical;

typedef struct _MillAvroType MillAvroType;
typedef struct _MillAvroCalendar MillAvroCalendar;

typedef struct
{
  /* Resolved: NULL for a field that the reader lacks. */
  const char *name;
  const char *doc;
  const char *const *aliases;
  const MillAvroType *type;
  const MillJsonNode *default_value;
  /* The size of @name, or 0 if JSON cannot spell it without an escape. */
  gsize plain_name_bytes;
  /* Its object in the schema's text. */
  const MillJsonNode *json;
} MillAvroField;

struct _MillAvroType
{
  MillAvroKind kind;
  /* How it is encoded. Resolved: the writer's kind, where that is promoted. */
  MillAvroKind wire;
  /* DataRush's records have DATE, TIME or TIMESTAMP. */
  MillAvroLogical logical;
  /* Its meaning comes from a writer's mark. Then a string may be a timestamp in ISO 8601, a record
   * of `scale` and `value` a BIG_DECIMAL, and an array of `key` and `value` a map. */
  gboolean is_marked;
  /* Of a date or timestamp whose stored number has to be corrected; else NULL. */
  const MillAvroCalendar *calendar;
  /* 0 for a decimal of any number of digits. */
  int precision;
  /* A decimal's scale, or the unit of a time or timestamp as 3, 6 or 9 places. */
  int scale;
  /* Of a fixed, or of @constant. */
  gsize size_bytes;

  const char *name;
  const char *full_name;
  const char *const *aliases;
  const char *doc;
  /* The object that defines it in the schema's text, or NULL if there is none. */
  const MillJsonNode *json;

  /* The number of fields, symbols or branches. */
  guint n_members;
  /* In the order of their bytes. */
  const MillAvroField *fields;
  /* Resolved: NULL for a symbol that the reader lacks. */
  const char *const *symbols;
  const char *default_symbol;
  const MillAvroType *const *branches;
  /* From the name of a field or symbol to its index plus one; NULL where there are few. */
  GHashTable *members;
  /* The items of an array or the values of a map. Resolved: the writer's type of an enum. */
  const MillAvroType *item;

  /* The reader's type. It is the type itself unless it is resolved. */
  const MillAvroType *declared;
  /* Resolved: for each field of @declared, its index in @fields; NULL if that is their order. */
  const guint *order;
  /* Resolved: only the reader has a union, so the one branch has no number in the bytes. */
  gboolean is_implicit;
  const guint8 *constant;
  /* Resolved: why a MISMATCH cannot be read. */
  const char *complaint;
  /* Of a union that is not resolved: the name of each branch, and how many are plain records. */
  const char *const *branch_names;
  guint n_record_branches;
};

typedef struct
{
  const MillAvroType *root;
  /* The root's nodes, and the text that they point into. Resolved: NULL. */
  const MillJsonNode *json;
  const char *json_text;
  gsize json_text_bytes;
  /* Different for each schema of this process. */
  guint64 serial;
  /* What it was parsed from, if it was; and the size of that with its imports. */
  GBytes *text;
  gsize text_bytes;
  /* That of its file's header, if some type has it; else NULL. */
  MillAvroCalendar *calendar;
  /* What to tell the user about it, or NULL. */
  const char *warning;
  /* Resolved: the names of the fields that only the writer has, and that only the reader has. */
  GPtrArray *dropped;
  GPtrArray *defaulted;

  /*< private >*/
  GPtrArray *memory;
  GPtrArray *tables;
  GPtrArray *parents;
} MillAvroSchema;

typedef enum
{
  MILL_AVRO_RAW_LOGICAL_TYPES = 1 << 0,
  MILL_AVRO_BINARY_AS_STRING = 1 << 1,
} MillAvroParseFlags;

/* Schema text, with the name that messages give it. */
typedef struct
{
  const char *name;
  const char *text;
  gsize size_bytes;
  /* That of the header in which it stands, or NULL. */
  const MillAvroCalendar *calendar;
} MillAvroSchemaText;

/* @imports define further named types, in any order. Errors are MILL_ERROR_DATA. */
MillAvroSchema *mill_avro_schema_parse (const MillAvroSchemaText *text,
                                        const MillAvroSchemaText *imports,
                                        guint n_imports,
                                        MillAvroParseFlags flags,
                                        GError **error);

MillAvroSchema *mill_avro_schema_ref (MillAvroSchema *schema);
void mill_avro_schema_unref (MillAvroSchema *schema);

/* For those who build a schema. What they get lives as long as it does. */
MillAvroSchema *mill_avro_schema_new (void);
gpointer mill_avro_schema_keep (MillAvroSchema *schema, gpointer memory);
MillAvroType *mill_avro_schema_add_type (MillAvroSchema *schema, MillAvroKind kind);

/* "int", "record" and so on. */
const char *mill_avro_kind_get_name (MillAvroKind kind);

/* What names a union's branch in the JSON encoding: its full name, or its kind. */
const char *mill_avro_type_get_label (const MillAvroType *type);

/* What names a branch in `@type` and in a Union column: its kind, or its name. That has its
 * namespace only where another branch has the same name. Resolved: the name is the reader's. */
const char *mill_avro_union_get_branch_name (const MillAvroType *type, guint index);

/* -1 if there is none, or @type is no union. */
int mill_avro_type_find_null_branch (const MillAvroType *type);

/* For people: `long`, `timestamp-millis`, `decimal(10,2)`, `record Order`, `null | string`. */
char *mill_avro_type_describe (const MillAvroType *type);

/* The index of a field or symbol in a type that is not resolved, or -1. */
int mill_avro_type_find_member (const MillAvroType *type, const char *name);
int mill_avro_type_find_json_member (const MillAvroType *type, const MillJsonNode *name);

/* Whether @name is a string with the type's label, or with its name and no namespace. */
gboolean mill_avro_type_is_named_by (const MillAvroType *type, const MillJsonNode *name);

/* The names of the fields or symbols, ended by NULL. Free only the array. */
const char **mill_avro_type_list_members (const MillAvroType *type);

/* The names of a DataRush record's members, ended by NULL, by its logical type. */
const char *const *mill_avro_get_datarush_members (MillAvroLogical logical);

/* Whether it holds other values, and has no single value of its own. */
static inline gboolean
mill_avro_type_is_container (const MillAvroType *type)
{
  return (type->kind == MILL_AVRO_RECORD && type->logical == MILL_AVRO_PLAIN)
         || type->kind == MILL_AVRO_ARRAY || type->kind == MILL_AVRO_MAP;
}

/* Whether it is an array that stands for a map. Its items are records of a key and a value. */
static inline gboolean
mill_avro_type_is_entry_array (const MillAvroType *type)
{
  /* Resolved: in a recursion, the record may have become a MISMATCH after the array was made. */
  return type->kind == MILL_AVRO_ARRAY && type->is_marked && type->item->kind == MILL_AVRO_RECORD;
}

/* Whether it is a map, or stands for one. */
static inline gboolean
mill_avro_type_is_keyed (const MillAvroType *type)
{
  return type->kind == MILL_AVRO_MAP || mill_avro_type_is_entry_array (type);
}

/* The type of a collection's elements: an array's items, or the values under keys. */
static inline const MillAvroType *
mill_avro_type_get_element (const MillAvroType *type)
{
  return mill_avro_type_is_entry_array (type) ? type->item->fields[1].type : type->item;
}

/* Whether it is a string that stands for a timestamp. */
static inline gboolean
mill_avro_type_is_timestamp_text (const MillAvroType *type)
{
  return type->kind == MILL_AVRO_STRING && type->is_marked;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MillAvroSchema, mill_avro_schema_unref)

G_END_DECLS
