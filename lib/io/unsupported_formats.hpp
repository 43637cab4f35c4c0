// Recognises formats that are not read, so that a message can name them.
#pragma once

#include <string_view>

#include "io/input.hpp"

namespace nearcell::io {

/// Throws a FileError if the first bytes of `input` are those of such a format.
void refuse_by_signature(InputFile& input, std::string_view extension);

/// Throws a FileError if `extension`, in lower case and without its dot, is that of one.
void refuse_by_extension(std::string_view extension, const InputFile& input);

}  // namespace nearcell::io
