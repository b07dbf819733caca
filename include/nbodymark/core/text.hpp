#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace nbodymark {

std::string lower_case(std::string_view text);
bool equal_in_any_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// Splits at every separator, keeping empty parts. Quotes mean nothing here.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Whether `word` is one of the blank-separated words of `list`.
bool is_among(std::string_view word, std::string_view list);

/// "1 rank" or "3 ranks". A noun that takes more than an s needs its `plural`.
std::string counted(std::size_t count, std::string_view noun, std::string_view plural = "");

/// The user's text for a message: quoted, shortened, and without control characters.
std::string quote_for_message(std::string_view text);

/// An environment variable, unless it is unset or empty.
std::optional<std::string> environment_variable(const char* name);

}  // namespace nbodymark
