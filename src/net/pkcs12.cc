#include "net/pkcs12.h"

#include <algorithm>
#include <memory>
#include <vector>

#include <openssl/pem.h>
#include <openssl/pkcs12.h>

#include "base/text.h"

namespace tenace {
namespace {

constexpr int kMaxBagDepth = 8;

// OpenSSL's own PKCS12_parse() gives only the first key, so the bags are opened here.
class BagReader {
 public:
  struct Key {
    std::string label;
    std::shared_ptr<EVP_PKEY> key;
  };
  struct Certificate {
    std::string label;
    std::shared_ptr<X509> certificate;
  };

  explicit BagReader(const char* password) : password_(password) {}

  bool read(const PKCS12* file) {
    STACK_OF(PKCS7)* safes = PKCS12_unpack_authsafes(file);
    bool ok = safes != nullptr;
    for (int i = 0; ok && i < sk_PKCS7_num(safes); ++i) {
      PKCS7* safe = sk_PKCS7_value(safes, i);
      STACK_OF(PKCS12_SAFEBAG)* bags = PKCS7_type_is_data(safe)
                                           ? PKCS12_unpack_p7data(safe)
                                           : PKCS12_unpack_p7encdata(safe, password_, -1);
      ok = bags != nullptr && read_bags(bags, 0);
      sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
    }
    sk_PKCS7_pop_free(safes, PKCS7_free);
    return ok;
  }

  std::vector<Key> keys;
  std::vector<Certificate> certificates;

 private:
  bool read_bags(const STACK_OF(PKCS12_SAFEBAG) * bags, int depth) {
    for (int i = 0; i < sk_PKCS12_SAFEBAG_num(bags); ++i) {
      if (depth == kMaxBagDepth || !read_bag(sk_PKCS12_SAFEBAG_value(bags, i), depth)) return false;
    }
    return true;
  }

  bool read_bag(PKCS12_SAFEBAG* bag, int depth) {
    char* name = PKCS12_get_friendlyname(bag);
    const std::string label = to_lower(name != nullptr ? name : "");
    OPENSSL_free(name);
    const auto add_key = [&](const PKCS8_PRIV_KEY_INFO* info) {
      return info != nullptr &&
             keys.emplace_back(label, std::shared_ptr<EVP_PKEY>(EVP_PKCS82PKEY(info), EVP_PKEY_free)).key;
    };
    switch (PKCS12_SAFEBAG_get_nid(bag)) {
      case NID_keyBag:
        return add_key(PKCS12_SAFEBAG_get0_p8inf(bag));
      case NID_pkcs8ShroudedKeyBag:
        return add_key(std::shared_ptr<PKCS8_PRIV_KEY_INFO>(PKCS12_decrypt_skey(bag, password_, -1),
                                                            PKCS8_PRIV_KEY_INFO_free)
                           .get());
      case NID_certBag:
        certificates.push_back({label, std::shared_ptr<X509>(PKCS12_SAFEBAG_get1_cert(bag), X509_free)});
        return certificates.back().certificate != nullptr;
      case NID_safeContentsBag:
        return read_bags(PKCS12_SAFEBAG_get0_safes(bag), depth + 1);
      default:
        return true;
    }
  }

  const char* password_;
};

Error pkcs12_error(std::string problem) { return {MQRC_KEY_REPOSITORY_ERROR, std::move(problem)}; }

// Null if the file has no key.
Result<EVP_PKEY*> choose_key(BagReader& file, const std::string& label) {
  std::string labels;
  std::vector<EVP_PKEY*> fitting;
  for (BagReader::Key& key : file.keys) {
    for (const auto& [name, certificate] : file.certificates) {
      if (key.label.empty() && X509_check_private_key(certificate.get(), key.key.get()) == 1)
        key.label = name;
    }
    const bool is_only = file.keys.size() == 1 && (label.empty() || key.label.empty());
    if (is_only || (label.empty() ? key.label.starts_with("ibmwebspheremq") : key.label == to_lower(label)))
      fitting.push_back(key.key.get());
    labels += (labels.empty() ? "'" : ", '") + key.label + "'";
  }
  if (fitting.size() == 1 || file.keys.empty()) return fitting.empty() ? nullptr : fitting.front();
  return pkcs12_error(
      (label.empty() ? "has several keys" : "has not one key with the label '" + label + "'") +
      ". Set CERTLABL, or at a client MQCERTLABL, to one of: " + labels);
}

}  // namespace

Result<std::string> pkcs12_as_pem(std::string_view bytes, const std::string& password,
                                  const std::string& label) {
  const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
  const std::shared_ptr<PKCS12> file(d2i_PKCS12(nullptr, &start, static_cast<long>(bytes.size())),
                                     PKCS12_free);
  if (!file) return pkcs12_error("is not a whole PKCS #12 file");
  const auto opens_with = [&](const char* secret) {
    return PKCS12_mac_present(file.get()) == 0 || PKCS12_verify_mac(file.get(), secret, -1) == 1;
  };
  // Tools write "no password" in two ways.
  const char* secret = password.empty() && !opens_with("") ? nullptr : password.c_str();
  if (!opens_with(secret)) {
    return pkcs12_error(
        "needs another password. Give it as KEYRPWD, or at a client as MQKEYRPWD; Tenace reads no stash "
        "file");
  }
  BagReader reader(secret);
  if (!reader.read(file.get())) {
    return pkcs12_error(
        "is damaged, or has an old cipher such as RC2. To convert it: openssl pkcs12 -legacy -in FILE -out "
        "key.pem");
  }
  TENACE_ASSIGN(EVP_PKEY* const key, choose_key(reader, label));
  const std::shared_ptr<BIO> text(BIO_new(BIO_s_secmem()), BIO_free_all);
  if (key != nullptr) PEM_write_bio_PrivateKey(text.get(), key, nullptr, nullptr, 0, nullptr, nullptr);
  for (const BagReader::Certificate& each : reader.certificates)
    PEM_write_bio_X509(text.get(), each.certificate.get());
  char* written = nullptr;
  const long length = BIO_get_mem_data(text.get(), &written);
  return length > 0 ? std::string(written, static_cast<size_t>(length)) : std::string();
}

}  // namespace tenace
