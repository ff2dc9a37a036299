/* std::from_chars rounds correctly to either width, needs no NUL and knows no locale. */

#include "config.h"

#include <charconv>
#include <cmath>

#include "mill-json-reader.h"

template <typename Real>
static gboolean
parse (const char *text, gsize size_bytes, Real *value)
{
  const auto [end, status] = std::from_chars (text, text + size_bytes, *value);

  if (end != text + size_bytes || status == std::errc::invalid_argument)
    return FALSE;
  if (status != std::errc::result_out_of_range)
    return TRUE;

  /* Too small rounds to zero. Too large is a fault. */
  g_autofree char *copy = g_strndup (text, size_bytes);
  *value = static_cast<Real> (g_ascii_strtod (copy, nullptr));
  return std::isfinite (*value);
}

gboolean
mill_json_parse_double (const char *text, gsize size_bytes, double *value)
{
  return parse (text, size_bytes, value);
}

gboolean
mill_json_parse_float (const char *text, gsize size_bytes, float *value)
{
  return parse (text, size_bytes, value);
}
