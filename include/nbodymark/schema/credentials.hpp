#pragma once

#include <optional>
#include <string>
#include <string_view>

// Keeps passwords, keys and tokens out of the files that users pass on.
namespace nbodymark {

/// Hides logins in the user's text, such as a label or an argument, and any value that follows a
/// name that suggests a secret.
std::string without_credentials(std::string_view text);

/// What may be stored of an environment variable: nothing if its name says that it is a secret, and
/// "(hidden)" unless its value has the form of a plain setting.
std::optional<std::string> storable_value(std::string_view name, std::string_view value);

}  // namespace nbodymark
