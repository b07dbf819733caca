#include "nbodymark/schema/credentials.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>

#include "nbodymark/core/text.hpp"

namespace nbodymark {
namespace {

constexpr std::string_view kHidden = "(hidden)";
constexpr std::size_t kNowhere = std::string_view::npos;

using Words = std::initializer_list<std::string_view>;

bool contains_any(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [&](auto part) { return text.find(part) != kNowhere; });
}

bool ends_with_any(std::string_view text, Words ends) {
  return std::ranges::any_of(ends, [&](auto end) { return text.ends_with(end); });
}

/// `name` is in lower case, here and below. This list is short, so that a label such as
/// "tokens=4096" or "pass=2" stays as it is.
bool is_surely_secret(std::string_view name) {
  return ends_with_any(
      name, {"password", "passwd", "passphrase", "pwd", "_pw", "_pass", "token", "secret", "_key",
             "-key", "apikey", "signature", "?key", "&key", "?sig", "&sig"});
}

/// Open MPI's precondition_transports is the job's network key, and its URIs are live endpoints.
bool may_be_secret(std::string_view name) {
  if (name.ends_with("_pkey")) return false;  // an InfiniBand partition
  return is_surely_secret(name) || ends_with_any(name, {"_cred", "_jwt", "_pat", "_uuid"}) ||
         (name.ends_with("pass") && !name.ends_with("bypass")) ||
         contains_any(
             name, {"key", "token", "secret", "passw", "_pass_", "_pwd_", "_pw_", "auth", "_cred_",
                    "_creds", "credential", "cookie", "login", "_uri", "precondition_transports"});
}

/// These hold addresses, commands or other variables, and so may hold anything.
bool is_free_text(std::string_view name) {
  return ends_with_any(name, {"_url", "_dsn", "_args", "_argv", "_cmd", "_command", "_env"}) ||
         contains_any(name, {"_url_", "env_list", "envars", "header", "webhook"});
}

/// The settings whose own syntax has blanks, @ or =, as in "4:0-100@1-16" and "ppr:2:socket:PE=4".
bool has_own_syntax(std::string_view name) {
  return name.starts_with("omp_") || name.starts_with("i_mpi_adjust_") ||
         name.starts_with("i_mpi_pin") || ends_with_any(name, {"_tune", "_policy"});
}

/// One word, or a list of words and numbers: not a URL, a login, an assignment or a command line.
bool is_plain_setting(std::string_view name, std::string_view value) {
  if (is_free_text(name) || value.find("://") != kNowhere || without_credentials(value) != value)
    return false;
  if (has_own_syntax(name)) return true;
  value = trim(value);
  if (value.starts_with('-'))
    return value.size() == 1 || std::isdigit(static_cast<unsigned char>(value[1])) != 0;
  if (value.starts_with('=')) value.remove_prefix(1);  // as in NCCL_IB_HCA==mlx5_0
  return value.find_first_of(" \t\r\n@=\"'") == kNowhere;
}

}  // namespace

std::string without_credentials(std::string_view text) {
  std::string safe(text);
  const auto hide = [&](std::size_t begin, std::size_t end) {
    safe.replace(begin, end - begin, kHidden);
  };
  // A password may itself hold / or @, so the login reaches to the word's last @.
  for (auto url = safe.find("://"); url != kNowhere; url = safe.find("://", url + 1)) {
    const auto at_sign = safe.rfind('@', safe.find_first_of(" \t\r\n", url));
    if (at_sign != kNowhere && at_sign > url) hide(url + 3, at_sign);
  }
  for (auto equals = safe.find('='); equals != kNowhere; equals = safe.find('=', equals + 1)) {
    const std::size_t name_bytes = std::min<std::size_t>(equals, 16);  // only its end matters
    if (is_surely_secret(lower_case(safe.substr(equals - name_bytes, name_bytes)))) {
      const bool is_quoted = safe.find_first_of("\"'", equals) == equals + 1;
      hide(equals + 1, is_quoted ? safe.size()
                                 : std::min(safe.find_first_of(" \t\r\n;&", equals), safe.size()));
    }
  }
  // A login without a URL, as in user:password@host.
  const auto is_letter = [&](std::size_t at) {
    return std::isalpha(static_cast<unsigned char>(safe[at])) != 0;
  };
  for (auto sign = safe.find('@'); sign != kNowhere; sign = safe.find('@', sign + 1)) {
    const std::size_t word = safe.find_last_of(" \t\r\n=/", sign) + 1;
    const bool has_password = safe.find(':', word) < sign && safe[sign - 1] != ':';
    if (!has_password || !is_letter(word) || !is_letter(sign + 1)) continue;
    hide(word, sign);
    sign = word + kHidden.size();
  }
  // Nothing tells where a secret in a header, a command or JSON ends.
  for (const std::string_view lead :
       {"password:", "password\":", "-password ", "passwd:", "token:", "token\":", "-token ",
        "secret:", "secret\":", "_key\":", "authorization:", "bearer ", "sshpass "}) {
    if (const auto at = lower_case(safe).find(lead); at != kNowhere)
      hide(at + lead.size(), safe.size());
  }
  return safe;
}

std::optional<std::string> storable_value(std::string_view name, std::string_view value) {
  const std::string folded = lower_case(name);
  if (may_be_secret(folded)) return std::nullopt;
  return std::string(is_plain_setting(folded, value) ? value : kHidden);
}

}  // namespace nbodymark
