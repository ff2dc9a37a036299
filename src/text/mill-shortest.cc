#include "config.h"

#include "mill-shortest.h"

#include <charconv>

char *
mill_shortest_write (char *out, double value, gboolean is_float)
{
  char *const end = out + MILL_SHORTEST_BYTES;

  if (is_float)
    return std::to_chars (out, end, static_cast<float> (value), std::chars_format::scientific).ptr;
  return std::to_chars (out, end, value, std::chars_format::scientific).ptr;
}
