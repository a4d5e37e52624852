#include "net/key_repository.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <span>
#include <vector>

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/text.h"
#include "base/whole_file.h"
#include "net/pkcs12.h"
#include "net/socket.h"

namespace tenace {
namespace {

constexpr std::string_view kPemEndings[] = {".pem", ".crt", ".key", ".crl"};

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
  constexpr std::string_view kCertificateEnding[] = {".crt", ".crl"};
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

bool is_pkcs12(std::string_view path) { return path.ends_with(".p12") || path.ends_with(".pfx"); }

Error key_database_error(const std::string& stem) {
  return repository_error(
      stem + ".kdb",
      fmt::format("is in IBM's own format. Convert it on a machine with IBM MQ: runmqakm -keydb "
                  "-convert -db {0}.kdb -stashed -new_format pkcs12 -target {0}.p12 -new_pw PASSWORD",
                  stem));
}

Result<std::vector<std::string>> repository_files(const std::string& location, const std::string& label) {
  const auto exists = [](const std::string& path) { return is_of_type(path, S_IFREG); };
  if (is_of_type(location, S_IFDIR)) {
    const std::vector<std::string> files = files_ending_in(location, kPemEndings);
    return files.empty() ? labelled_files(location, label) : files;
  }
  const size_t dot = location.rfind('.');
  const bool has_ending =
      exists(location) && dot != std::string::npos && location.find('/', dot) == std::string::npos;
  const std::string stem = has_ending ? location.substr(0, dot) : location;
  if (location == stem + ".kdb") return key_database_error(stem);
  std::vector<std::string> files;
  if (exists(location)) {
    files = {location};
  } else if (exists(stem + ".p12") && !exists(stem + ".pem") && !exists(stem + ".key")) {
    files = {stem + ".p12"};
  } else {
    files = {stem + ".pem", stem + ".crt", stem + ".key"};
  }
  if (std::ranges::none_of(files, exists) && exists(stem + ".kdb")) return key_database_error(stem);
  files.push_back(stem + ".crl");
  std::erase_if(files, [&](const std::string& path) { return !exists(path); });
  return files;
}

struct RepositoryFile {
  std::string path, bytes;
};

Result<std::vector<RepositoryFile>> read_repository(const std::string& location, const std::string& label) {
  TENACE_ASSIGN(const std::vector<std::string> paths, repository_files(location, label));
  if (paths.empty()) {
    return repository_error(
        location,
        "names no PEM file that can be seen, and no PKCS #12 file: neither a file, a folder of "
        ".pem, .crt and .key files, nor the stem of such files or of a .p12 file");
  }
  std::vector<RepositoryFile> files;
  size_t room = kMaxKeyRepositoryBytes;
  for (const std::string& path : paths) {
    Result<std::string> bytes = read_whole_file(path == "-" ? "./-" : path, room);
    if (bytes.reason() == MQRC_DATA_LENGTH_ERROR) return repository_error(location, "is larger than 4 MiB");
    if (!bytes.ok()) return Error{MQRC_KEY_REPOSITORY_ERROR, bytes.error().text};
    room -= bytes->size();
    files.push_back({path, std::move(*bytes)});
  }
  return files;
}

// A list that is passed over would admit whom it names, so each must be one.
Result<std::string> revocation_list_as_pem(const RepositoryFile& file) {
  const size_t last = file.bytes.rfind("-----BEGIN X509 CRL-----");
  if (file.bytes.find("-----END X509 CRL-----", last) != std::string::npos) return file.bytes;
  const auto* start = reinterpret_cast<const unsigned char*>(file.bytes.data());
  const Owned<X509_CRL> list{d2i_X509_CRL(nullptr, &start, static_cast<long>(file.bytes.size())),
                             X509_CRL_free};
  const Owned<BIO> text{BIO_new(BIO_s_mem()), BIO_free_all};
  if (!list || PEM_write_bio_X509_CRL(text.get(), list.get()) != 1)
    return repository_error(file.path, "is not a whole revocation list in PEM or DER form");
  char* written = nullptr;
  const long length = BIO_get_mem_data(text.get(), &written);
  return std::string(written, static_cast<size_t>(length));
}

Result<std::string> as_pem(const std::vector<RepositoryFile>& files, const std::string& password,
                           const std::string& label) {
  std::string tidy;
  for (const RepositoryFile& file : files) {
    Result<std::string> text = file.path.ends_with(".crl") ? revocation_list_as_pem(file) : file.bytes;
    if (is_pkcs12(file.path)) {
      text = pkcs12_as_pem(file.bytes, password, label);
      if (!text.ok()) return repository_error(file.path, text.error().text);
    }
    TENACE_TRY(text);
    // OpenSSL passes over, in silence, a block that is indented or follows a byte-order mark.
    for (const std::string_view line : split_lines(*text)) tidy.append(trim(line)).append("\n");
  }
  return tidy;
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

// As in IBM MQ, a queue manager's one certificate serves it when it calls too, though it be only a server's.
// An issuer with no list in the repository has revoked nothing.
int excuse_certificate(int passed, X509_STORE_CTX* check) {
  const int error = X509_STORE_CTX_get_error(check);
  const bool is_excused = error == X509_V_ERR_UNABLE_TO_GET_CRL ||
                          (error == X509_V_ERR_INVALID_PURPOSE &&
                           X509_check_purpose(X509_STORE_CTX_get_current_cert(check), X509_PURPOSE_SSL_SERVER,
                                              X509_STORE_CTX_get_error_depth(check) > 0 ? 1 : 0) == 1);
  if (passed != 0 || !is_excused) return passed;
  X509_STORE_CTX_set_error(check, X509_V_OK);
  return 1;
}

Status add_revocation_lists(const std::string& location, const std::string& text, X509_STORE* store) {
  ERR_clear_error();
  const Owned<BIO> reader = pem_reader(text);
  while (const Owned<X509_CRL> list{PEM_read_bio_X509_CRL(reader.get(), nullptr, nullptr, nullptr),
                                    X509_CRL_free}) {
    X509_STORE_add_crl(store, list.get());
    X509_STORE_set_flags(store, X509_V_FLAG_CRL_CHECK | X509_V_FLAG_CRL_CHECK_ALL);
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE) return {};
  return repository_error(location, "has a damaged revocation list");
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
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, excuse_certificate);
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
  TENACE_TRY(add_revocation_lists(location, text, SSL_CTX_get_cert_store(context.get())));
  ERR_clear_error();
  return context;
}

}  // namespace

Result<TlsContext> KeyRepository::load(const std::string& location, const std::string& password,
                                       const std::string& label) {
  TENACE_ASSIGN(const std::vector<RepositoryFile> files, read_repository(location, label));
  std::string all = password + '\0' + label;
  for (const RepositoryFile& file : files) all += '\0' + file.bytes;
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(all.data()), all.size(),
         reinterpret_cast<unsigned char*>(digest.data()));
  if (digest != digest_) {
    TENACE_ASSIGN(const std::string text, as_pem(files, password, label));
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
