#include "net/tls_session.h"

#include <algorithm>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/peer_name.h"
#include "base/text.h"
#include "net/cipher_spec.h"
#include "net/server_name.h"

namespace tenace {
namespace {

constexpr size_t kTlsRecordBytes = 16384;

constexpr std::pair<int, std::string_view> kNameTypeIds[] = {
    {NID_commonName, "CN"},
    {NID_organizationalUnitName, "OU"},
    {NID_organizationName, "O"},
    {NID_countryName, "C"},
    {NID_localityName, "L"},
    {NID_stateOrProvinceName, "ST"},
    {NID_pkcs9_emailAddress, "MAIL"},
    {NID_userId, "UID"},
    {NID_title, "T"},
    {NID_domainComponent, "DC"},
    {NID_streetAddress, "STREET"},
    {NID_postalCode, "PC"},
    {NID_dnQualifier, "DNQ"},
    {NID_pkcs9_unstructuredName, "UNSTRUCTUREDNAME"},
    {NID_pkcs9_unstructuredAddress, "UNSTRUCTUREDADDRESS"},
};

std::vector<NamePart> parts_of(const X509_NAME* name) {
  std::vector<NamePart> parts;
  for (int i = 0; i < X509_NAME_entry_count(name); ++i) {
    const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, i);
    const auto* type = std::ranges::find(kNameTypeIds, OBJ_obj2nid(X509_NAME_ENTRY_get_object(entry)),
                                         &std::pair<int, std::string_view>::first);
    unsigned char* value = nullptr;
    const int length = ASN1_STRING_to_UTF8(&value, X509_NAME_ENTRY_get_data(entry));
    if (type != std::end(kNameTypeIds) && length >= 0) {
      parts.push_back({std::string(type->second), std::string(value, value + length)});
    }
    OPENSSL_free(value);
  }
  return parts;
}

// As MQ shows it: the certificate's serial number, as 0A:1B, leads its subject.
std::string subject_of(const X509* certificate) {
  const ASN1_INTEGER* serial = X509_get0_serialNumber(certificate);
  const auto* bytes = reinterpret_cast<const char*>(ASN1_STRING_get0_data(serial));
  std::string digits;
  for (int i = 0; i < ASN1_STRING_length(serial); ++i)
    digits += (i > 0 ? ":" : "") + to_upper(to_hex({bytes + i, 1}));
  std::vector<NamePart> parts = parts_of(X509_get_subject_name(certificate));
  parts.push_back({"SERIALNUMBER", digits});
  return format_peer_name(parts);
}

}  // namespace

std::string own_subject(const TlsContext& context) {
  return format_peer_name(parts_of(X509_get_subject_name(SSL_CTX_get0_certificate(context.get()))));
}

TlsSession::TlsSession(ssl_st* ssl, TlsDemands demands) : ssl_(ssl, SSL_free), demands_(std::move(demands)) {}

Result<TlsSession> TlsSession::create(const TlsContext& context, TlsDemands demands) {
  TENACE_ASSIGN(const CipherLists ciphers, cipher_lists(demands.cipher_spec));
  if (!demands.peer_pattern.empty()) TENACE_TRY(check_peer_pattern(demands.peer_pattern));
  SSL* ssl = SSL_new(context.get());
  TlsSession session(ssl, std::move(demands));
  if (ssl == nullptr ||
      SSL_set_min_proto_version(ssl, ciphers.tls12.empty() ? TLS1_3_VERSION : TLS1_2_VERSION) != 1 ||
      SSL_set_max_proto_version(ssl, ciphers.tls13.empty() ? TLS1_2_VERSION : TLS1_3_VERSION) != 1 ||
      SSL_set_ciphersuites(ssl, ciphers.tls13.c_str()) != 1 ||
      (!ciphers.tls12.empty() && SSL_set_cipher_list(ssl, ciphers.tls12.c_str()) != 1)) {
    return Error{MQRC_SSL_INITIALIZATION_ERROR, "TLS could not be set up: " + take_tls_error()};
  }
  SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  return session;
}

Result<TlsSession> TlsSession::call(const TlsContext& context, TlsDemands demands) {
  Result<TlsSession> session = create(context, std::move(demands));
  if (!session.ok()) return session;
  SSL_set_connect_state(session->ssl_.get());
  if (const std::string& channel = session->demands_.channel; !channel.empty())
    SSL_set_tlsext_host_name(session->ssl_.get(), server_name_of(channel).c_str());
  return session;
}

Result<TlsSession> TlsSession::answer(const TlsContext& context, bool asks_for_certificate) {
  // The channel, and so its SSLCIPH, is named only after the handshake.
  Result<TlsSession> session = create(context, {"ANY"});
  if (!session.ok()) return session;
  SSL_set_accept_state(session->ssl_.get());
  if (!asks_for_certificate) SSL_set_verify(session->ssl_.get(), SSL_VERIFY_NONE, nullptr);
  return session;
}

Status TlsSession::receive(std::string_view bytes, std::string& plain) {
  ERR_clear_error();
  if (!bytes.empty()) BIO_write(SSL_get_rbio(ssl_.get()), bytes.data(), static_cast<int>(bytes.size()));
  if (!info_) TENACE_TRY(shake_hands());
  while (info_) {
    char record[kTlsRecordBytes];
    const int count = SSL_read(ssl_.get(), record, sizeof record);
    if (count <= 0) return check_progress(count);
    heard_data_ = true;
    plain.append(record, static_cast<size_t>(count));
  }
  return {};
}

Status TlsSession::shake_hands() {
  if (const int result = SSL_do_handshake(ssl_.get()); result != 1) return check_progress(result);
  TlsInfo info{std::string(cipher_spec_name(SSL_get_cipher_name(ssl_.get()))), SSL_get_version(ssl_.get())};
  if (const X509* certificate = SSL_get0_peer_certificate(ssl_.get())) {
    info.subject = subject_of(certificate);
    info.issuer = format_peer_name(parts_of(X509_get_issuer_name(certificate)));
  }
  if (!demands_.peer_pattern.empty() && !peer_name_matches(demands_.peer_pattern, info.subject)) {
    return Error{MQRC_SSL_PEER_NAME_MISMATCH, "the peer's certificate, '" + info.subject +
                                                  "', does not match SSLPEER('" + demands_.peer_pattern +
                                                  "')"};
  }
  info_ = std::move(info);
  return {};
}

Status TlsSession::check_progress(int result) {
  const int error = SSL_get_error(ssl_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return {};
  if (error == SSL_ERROR_ZERO_RETURN) return Error{MQRC_CONNECTION_BROKEN, "the peer closed the connection"};
  const std::string cause = take_tls_error();
  if (heard_data_) return Error{MQRC_CONNECTION_BROKEN, "TLS failed: " + cause};
  // In TLS 1.3 the calling end learns only after its handshake that its certificate was refused.
  const long verdict = SSL_get_verify_result(ssl_.get());
  return Error{
      MQRC_SSL_INITIALIZATION_ERROR,
      verdict == X509_V_OK
          ? "the TLS handshake failed: " + cause
          : std::string("the peer's certificate was refused: ") + X509_verify_cert_error_string(verdict) +
                ". It must be current and not revoked, and its issuers must be in the key repository"};
}

void TlsSession::send(std::string_view plain) {
  size_t written = 0;
  if (!plain.empty() && SSL_write_ex(ssl_.get(), plain.data(), plain.size(), &written) != 1)
    ERR_clear_error();
}

void TlsSession::send_close() {
  if (info_ && SSL_shutdown(ssl_.get()) < 0) ERR_clear_error();
}

std::string TlsSession::take_output() {
  BIO* output = SSL_get_wbio(ssl_.get());
  std::string bytes(BIO_ctrl_pending(output), '\0');
  if (!bytes.empty()) BIO_read(output, bytes.data(), static_cast<int>(bytes.size()));
  return bytes;
}

}  // namespace tenace
