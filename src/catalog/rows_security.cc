#include "catalog/attribute_rows.h"

namespace tenace::rows {
namespace {

constexpr Kinds kPasswordChecks = kIdpwos | kIdpwldap;
constexpr Kinds kDirectories = kIdpwldap | kCrlldap;
constexpr int32_t kMaxPolicyNames = 64;

constexpr Word kAuthenticationTypes[] = {{"IDPWOS", MQAIT_IDPW_OS},
                                         {"IDPWLDAP", MQAIT_IDPW_LDAP},
                                         {"CRLLDAP", MQAIT_CRL_LDAP},
                                         {"OCSP", MQAIT_OCSP}};
constexpr Word kAuthenticationMethods[] = {{"OS", MQAUTHENTICATE_OS}, {"PAM", MQAUTHENTICATE_PAM}};
constexpr Word kAuthorizationMethods[] = {{"OS", MQLDAP_AUTHORMD_OS},
                                          {"SEARCHGRP", MQLDAP_AUTHORMD_SEARCHGRP},
                                          {"SEARCHUSR", MQLDAP_AUTHORMD_SEARCHUSR},
                                          {"SRCHGRPSN", MQLDAP_AUTHORMD_SRCHGRPSN}};
constexpr Word kPasswordDemands[] = {{"OPTIONAL", MQCHK_OPTIONAL},
                                     {"NONE", MQCHK_NONE},
                                     {"REQUIRED", MQCHK_REQUIRED},
                                     {"REQDADM", MQCHK_REQUIRED_ADMIN}};
constexpr Word kSecureDirectory[] = {{"NO", MQSECCOMM_NO}, {"YES", MQSECCOMM_YES}, {"ANON", MQSECCOMM_ANON}};
constexpr Word kSignatures[] = {{"NONE", 0},   {"MD5", 1},    {"SHA1", 2},  {"SHA224", 3},
                                {"SHA256", 4}, {"SHA384", 5}, {"SHA512", 6}};
constexpr Word kEncryptions[] = {{"NONE", 0}, {"RC2", 1},    {"DES", 2},
                                 {"3DES", 3}, {"AES128", 4}, {"AES256", 5}};
constexpr Word kEnforcement[] = {{"ENFORCE", 0}, {"TOLERATE", 1}};
constexpr Word kKeyReuse[] = {{"DISABLED", 0}, {"UNLIMITED", -1}};

constexpr Row kSecurityRows[] = {
    object_name("AUTHINFO", MQCA_AUTH_INFO_NAME, kAuthinfos).is_name(),
    choice("AUTHTYPE", MQIA_AUTH_INFO_TYPE, kAuthinfos, kAuthenticationTypes).is_subtype(),
    choice("ADOPTCTX", MQIA_ADOPT_CONTEXT, kPasswordChecks, kNoYes, MQADPCTX_YES),
    choice("AUTHENMD", MQIA_AUTHENTICATION_METHOD, kIdpwos, kAuthenticationMethods).no_effect(),
    choice("AUTHORMD", MQIA_LDAP_AUTHORMD, kIdpwldap, kAuthorizationMethods),
    text("BASEDNG", MQCA_LDAP_BASE_DN_GROUPS, kIdpwldap, 1024),
    text("BASEDNU", MQCA_LDAP_BASE_DN_USERS, kIdpwldap, 1024),
    choice("CHCKCLNT", MQIA_CHECK_CLIENT_BINDING, kIdpwos, kPasswordDemands, MQCHK_REQUIRED_ADMIN),
    choice("CHCKCLNT", MQIA_CHECK_CLIENT_BINDING, kIdpwldap, kPasswordDemands, MQCHK_REQUIRED),
    choice("CHCKLOCL", MQIA_CHECK_LOCAL_BINDING, kPasswordChecks, kPasswordDemands),
    text("CLASSGRP", MQCA_LDAP_GROUP_OBJECT_CLASS, kIdpwldap, 128),
    text("CLASSUSR", MQCA_LDAP_USER_OBJECT_CLASS, kIdpwldap, 128),
    text("CONNAME", MQCA_AUTH_INFO_CONN_NAME, kDirectories, 264),
    text("DESCR", MQCA_AUTH_INFO_DESC, kAuthinfos, 64),
    number("FAILDLAY", MQIA_AUTHENTICATION_FAIL_DELAY, kPasswordChecks, 0, 60, 1),
    text("FINDGRP", MQCA_LDAP_FIND_GROUP_FIELD, kIdpwldap, 128),
    text("GRPFIELD", MQCA_LDAP_GROUP_ATTR_FIELD, kIdpwldap, 128),
    text("LDAPPWD", MQCA_LDAP_PASSWORD, kDirectories, 32).hidden(),
    text("LDAPUSER", MQCA_LDAP_USER_NAME, kDirectories, 1024),
    choice("NESTGRP", MQIA_LDAP_NESTGRP, kIdpwldap, kNoYes),
    text("OCSPURL", MQCA_AUTH_INFO_OCSP_URL, kOcsp, 256),
    choice("SECCOMM", MQIA_LDAP_SECURE_COMM, kIdpwldap, kSecureDirectory),
    text("SHORTUSR", MQCA_LDAP_SHORT_USER_FIELD, kIdpwldap, 128),
    text("USRFIELD", MQCA_LDAP_USER_ATTR_FIELD, kIdpwldap, 128),

    object_name("POLICY", MQCA_POLICY_NAME, kPolicy).is_name(),
    choice("ENCALG", MQIA_ENCRYPTION_ALGORITHM, kPolicy, kEncryptions).restricts(),
    flag("ENFORCE", MQIA_TOLERATE_UNPROTECTED, kPolicy, kEnforcement, 0),
    number("KEYREUSE", MQIA_KEY_REUSE_COUNT, kPolicy, 1, 9'999'999, 0).or_words(kKeyReuse),
    text("RECIP", MQCA_RECIPIENT_DN, kPolicy, 1024).list_of(kMaxPolicyNames),
    choice("SIGNALG", MQIA_SIGNATURE_ALGORITHM, kPolicy, kSignatures).restricts(),
    text("SIGNER", MQCA_SIGNER_DN, kPolicy, 1024).list_of(kMaxPolicyNames),
};

}  // namespace

std::span<const Row> security_rows() { return kSecurityRows; }

}  // namespace tenace::rows
