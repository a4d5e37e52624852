#include "net/key_repository.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <span>
#include <vector>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include "base/text.h"
#include "net/socket.h"

namespace tenace {
namespace {

constexpr std::string_view kPemEndings[] = {".pem", ".crt", ".key"};

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

bool is_of_type(const std::string& path, mode_t type) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && (status.st_mode & S_IFMT) == type;
}

// The paths, in order. The hidden ones are how Kubernetes swaps a mounted secret.
std::vector<std::string> folder_entries(const std::string& location, mode_t type) {
  std::vector<std::string> paths;
  if (const Owned<DIR> folder{opendir(location.c_str()), [](DIR* open) { closedir(open); }}) {
    while (const dirent* entry = readdir(folder.get())) {
      const bool is_hidden_folder = type == S_IFDIR && entry->d_name[0] == '.';
      if (std::string path = location + "/" + entry->d_name; !is_hidden_folder && is_of_type(path, type))
        paths.push_back(std::move(path));
    }
  }
  std::ranges::sort(paths);
  return paths;
}

std::vector<std::string> files_ending_in(const std::string& folder,
                                         std::span<const std::string_view> endings) {
  std::vector<std::string> files = folder_entries(folder, S_IFREG);
  std::erase_if(files, [&](const std::string& path) {
    return std::ranges::none_of(endings, [&](std::string_view ending) { return path.ends_with(ending); });
  });
  return files;
}

Error repository_error(const std::string& location, const std::string& problem) {
  ERR_clear_error();
  return {MQRC_KEY_REPOSITORY_ERROR, "the key repository '" + location + "' " + problem};
}

Result<std::vector<std::string>> labelled_files(const std::string& location, const std::string& label) {
  constexpr std::string_view kKeyEnding[] = {".key"};
  constexpr std::string_view kCertificateEnding[] = {".crt"};
  std::vector<std::string> files;
  bool has_own = false;
  for (const std::string_view part : {"/keys", "/trust"}) {
    const std::string parent = location + std::string(part);
    for (const std::string& folder : folder_entries(parent, S_IFDIR)) {
      // A folder that cannot be read must not pass for one with no key.
      if (access(folder.c_str(), R_OK | X_OK) != 0)
        return socket_error(MQRC_KEY_REPOSITORY_ERROR, "cannot read " + folder, errno);
      const bool is_own = part == "/keys" && !has_own && (label.empty() || folder == parent + "/" + label) &&
                          !files_ending_in(folder, kKeyEnding).empty();
      has_own = has_own || is_own;
      std::ranges::move(
          is_own ? files_ending_in(folder, kPemEndings) : files_ending_in(folder, kCertificateEnding),
          std::back_inserter(files));
    }
  }
  if (has_own || label.empty()) return files;
  return repository_error(location, "has no .key file in keys/" + label + ", which CERTLABL names");
}

Result<std::vector<std::string>> repository_files(const std::string& location, const std::string& label) {
  if (is_of_type(location, S_IFREG)) return std::vector<std::string>{location};
  std::vector<std::string> files;
  if (is_of_type(location, S_IFDIR)) {
    files = files_ending_in(location, kPemEndings);
    return files.empty() ? labelled_files(location, label) : files;
  }
  for (const std::string_view ending : kPemEndings) files.push_back(location + std::string(ending));
  std::erase_if(files, [](const std::string& path) { return !is_of_type(path, S_IFREG); });
  return files;
}

// OpenSSL passes over, in silence, a block that is indented or follows a byte-order mark.
std::string tidy_pem(std::string_view text) {
  std::string tidy;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(text.size(), end + (text.substr(end).starts_with("\r\n") ? 2 : 1)));
    if (line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
    tidy.append(trim(line)).append("\n");
  }
  return tidy;
}

Result<std::string> read_repository(const std::string& location, const std::string& label) {
  TENACE_ASSIGN(const std::vector<std::string> files, repository_files(location, label));
  if (files.empty()) {
    return repository_error(
        location,
        "names no PEM file that can be seen: neither a file, a folder of .pem, .crt and .key "
        "files, nor the stem of such files. Tenace does not read .kdb or .p12 files");
  }
  std::string text;
  for (const std::string& path : files) {
    const Owned<FILE> file{std::fopen(path.c_str(), "rbe"), [](FILE* open) { std::fclose(open); }};
    if (!file) return socket_error(MQRC_KEY_REPOSITORY_ERROR, "cannot read " + path, errno);
    char block[4096];
    while (const size_t count = std::fread(block, 1, sizeof block, file.get())) {
      text.append(block, count);
      if (text.size() > kMaxKeyRepositoryBytes) return repository_error(location, "is larger than 4 MiB");
    }
    text += '\n';
  }
  return tidy_pem(text);
}

Owned<BIO> pem_reader(const std::string& text) {
  return {BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free_all};
}

size_t count_private_keys(const std::string& text) {
  constexpr std::string_view kMark = "PRIVATE KEY-----";  // In the first line of each, and in the last.
  size_t marks = 0;
  for (size_t at = text.find(kMark); at != std::string::npos; at = text.find(kMark, at + 1)) ++marks;
  return (marks + 1) / 2;
}

// Without this, OpenSSL would ask at the terminal.
int supply_password(char* buffer, int room, int /*encrypting*/, void* password) {
  return static_cast<int>(static_cast<const std::string*>(password)->copy(buffer, static_cast<size_t>(room)));
}

TlsContext empty_context() {
  // A host program may still have threads on connections while it exits.
  OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, nullptr);
  TlsContext context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  if (!context) return nullptr;
  // Every connection shows its certificate afresh, so that a change of trust counts at once.
  SSL_CTX_set_options(context.get(),
                      SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION | SSL_OP_CIPHER_SERVER_PREFERENCE);
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_mode(context.get(), SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  return context;
}

Result<TlsContext> parse_repository(const std::string& location, const std::string& text,
                                    std::string password) {
  TlsContext context = empty_context();
  if (!context) return repository_error(location, "cannot be used: " + take_tls_error());
  const size_t keys = count_private_keys(text);
  if (keys > 1)
    return repository_error(location, "holds more than one private key; keep this end's own only");
  const Owned<EVP_PKEY> key{
      keys == 0 ? nullptr
                : PEM_read_bio_PrivateKey(pem_reader(text).get(), nullptr, supply_password, &password),
      EVP_PKEY_free};
  if (keys > 0 && !key) {
    return repository_error(location,
                            "has a private key that is damaged, or that needs another password (KEYRPWD)");
  }
  size_t certificates = 0;
  const Owned<BIO> reader = pem_reader(text);
  while (const Owned<X509> certificate{PEM_read_bio_X509(reader.get(), nullptr, supply_password, &password),
                                       X509_free}) {
    ++certificates;
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context.get()), certificate.get());
    if (!key || has_own_certificate(context) || X509_check_private_key(certificate.get(), key.get()) != 1)
      continue;
    if (SSL_CTX_use_cert_and_key(context.get(), certificate.get(), key.get(), nullptr, 1) != 1) {
      return repository_error(location, "has a certificate that cannot be used: " + take_tls_error());
    }
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return repository_error(location, "has a damaged certificate");
  }
  if (certificates == 0) return repository_error(location, "holds no certificate in PEM form");
  if (key && !has_own_certificate(context)) {
    return repository_error(location, "has no certificate that fits its private key");
  }
  ERR_clear_error();
  return context;
}

}  // namespace

Result<TlsContext> KeyRepository::load(const std::string& location, const std::string& password,
                                       const std::string& label) {
  TENACE_ASSIGN(std::string text, read_repository(location, label));
  text += password;
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  text.resize(text.size() - password.size());
  if (digest != digest_) {
    TENACE_ASSIGN(context_, parse_repository(location, text, password));
    digest_ = digest;
  }
  return context_;
}

bool has_own_certificate(const TlsContext& context) {
  return SSL_CTX_get0_certificate(context.get()) != nullptr;
}

std::string take_tls_error() {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return reason == nullptr ? "an unknown OpenSSL error" : reason;
}

}  // namespace tenace
