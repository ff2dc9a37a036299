#include <charconv>

#include "mill-hop.h"

void
mill_hop_widen_floats (const float *floats, size_t n_values, double *doubles)
{
  for (size_t i = 0; i < n_values; i++)
    {
      char text[32];
      const char *end
          = std::to_chars (text, text + sizeof text, floats[i], std::chars_format::scientific).ptr;

      std::from_chars (text, end, doubles[i]);
    }
}
