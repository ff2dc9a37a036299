#pragma once

#include "mill-where.h"

G_BEGIN_DECLS

typedef enum
{
  MILL_TOKEN_END,
  /* A path or a keyword. */
  MILL_TOKEN_WORD,
  MILL_TOKEN_NUMBER,
  /* With its quotes. */
  MILL_TOKEN_TEXT,
  /* `${name}` on its own. */
  MILL_TOKEN_VARIABLE,
  /* A bracket, a comma, or the signs of a comparison. */
  MILL_TOKEN_SYMBOL,
} MillTokenKind;

typedef struct
{
  MillTokenKind kind;
  const char *start, *end;
} MillToken;

/* Finds the first token from @at on, in UTF-8. Returns what is wrong with it, or NULL. */
const char *mill_token_read (MillToken *token, const char *at);

/* Whether it is that symbol, or that word in any letter case. */
gboolean mill_token_is (const MillToken *token, const char *word);

G_END_DECLS
