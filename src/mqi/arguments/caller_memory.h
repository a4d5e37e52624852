#pragma once

#include <cstring>
#include <span>
#include <string>

#include <cmqxc.h>

#include "base/result.h"

// The application's structures. It may have allocated no more than its version needs, so the library works on
// whole copies and moves only that many bytes in and out.
namespace tenace {

template <typename T>
struct StructureFacts;

#define TENACE_STRUCTURE(T, error, ...)                 \
  template <>                                           \
  struct StructureFacts<T> {                            \
    static T defaults() { return {T##_DEFAULT}; }       \
    static constexpr Reason kError = error;             \
    static constexpr size_t kLengths[] = {__VA_ARGS__}; \
  }

TENACE_STRUCTURE(MQBMHO, MQRC_BMHO_ERROR, MQBMHO_LENGTH_1);
TENACE_STRUCTURE(MQBO, MQRC_BO_ERROR, MQBO_LENGTH_1);
TENACE_STRUCTURE(MQCBD, MQRC_CBD_ERROR, MQCBD_LENGTH_1);
TENACE_STRUCTURE(MQCD, MQRC_CD_ERROR, MQCD_LENGTH_1, MQCD_LENGTH_2, MQCD_LENGTH_3, MQCD_LENGTH_4,
                 MQCD_LENGTH_5, MQCD_LENGTH_6, MQCD_LENGTH_7, MQCD_LENGTH_8, MQCD_LENGTH_9, MQCD_LENGTH_10,
                 MQCD_LENGTH_11, MQCD_LENGTH_12, MQCD_LENGTH_13);
TENACE_STRUCTURE(MQCMHO, MQRC_CMHO_ERROR, MQCMHO_LENGTH_1);
TENACE_STRUCTURE(MQCNO, MQRC_CNO_ERROR, MQCNO_LENGTH_1, MQCNO_LENGTH_2, MQCNO_LENGTH_3, MQCNO_LENGTH_4,
                 MQCNO_LENGTH_5, MQCNO_LENGTH_6, MQCNO_LENGTH_7, MQCNO_LENGTH_8);
TENACE_STRUCTURE(MQCSP, MQRC_CSP_ERROR, MQCSP_LENGTH_1, MQCSP_LENGTH_2, MQCSP_LENGTH_3);
TENACE_STRUCTURE(MQCTLO, MQRC_CTLO_ERROR, MQCTLO_LENGTH_1);
TENACE_STRUCTURE(MQDMHO, MQRC_DMHO_ERROR, MQDMHO_LENGTH_1);
TENACE_STRUCTURE(MQDMPO, MQRC_DMPO_ERROR, MQDMPO_LENGTH_1);
TENACE_STRUCTURE(MQGMO, MQRC_GMO_ERROR, MQGMO_LENGTH_1, MQGMO_LENGTH_2, MQGMO_LENGTH_3, MQGMO_LENGTH_4);
TENACE_STRUCTURE(MQIMPO, MQRC_IMPO_ERROR, MQIMPO_LENGTH_1);
TENACE_STRUCTURE(MQMD, MQRC_MD_ERROR, MQMD_LENGTH_1, MQMD_LENGTH_2);
TENACE_STRUCTURE(MQMHBO, MQRC_MHBO_ERROR, MQMHBO_LENGTH_1);
TENACE_STRUCTURE(MQOD, MQRC_OD_ERROR, MQOD_LENGTH_1, MQOD_LENGTH_2, MQOD_LENGTH_3, MQOD_LENGTH_4);
TENACE_STRUCTURE(MQPD, MQRC_PD_ERROR, MQPD_LENGTH_1);
TENACE_STRUCTURE(MQPMO, MQRC_PMO_ERROR, MQPMO_LENGTH_1, MQPMO_LENGTH_2, MQPMO_LENGTH_3);
TENACE_STRUCTURE(MQSCO, MQRC_SCO_ERROR, MQSCO_LENGTH_1, MQSCO_LENGTH_2, MQSCO_LENGTH_3, MQSCO_LENGTH_4,
                 MQSCO_LENGTH_5, MQSCO_LENGTH_6, MQSCO_LENGTH_7);
TENACE_STRUCTURE(MQSD, MQRC_SD_ERROR, MQSD_LENGTH_1);
TENACE_STRUCTURE(MQSMPO, MQRC_SMPO_ERROR, MQSMPO_LENGTH_1);
TENACE_STRUCTURE(MQSRO, MQRC_SRO_ERROR, MQSRO_LENGTH_1);
TENACE_STRUCTURE(MQSTS, MQRC_STS_ERROR, MQSTS_LENGTH_1, MQSTS_LENGTH_2);
#undef TENACE_STRUCTURE

// Checks StrucId and Version. The fields that the caller's version lacks get their defaults.
template <typename T>
Result<T> load_structure(const void* caller) {
  using Facts = StructureFacts<T>;
  T whole = Facts::defaults();
  if (caller == nullptr) return Error{Facts::kError};
  if constexpr (requires { whole.StrucId; }) {
    if (std::memcmp(caller, whole.StrucId, sizeof whole.StrucId) != 0) return Error{Facts::kError};
  }
  MQLONG version = 0;
  std::memcpy(&version, static_cast<const char*>(caller) + offsetof(T, Version), sizeof version);
  if (version < 1 || version > std::ssize(Facts::kLengths)) return Error{Facts::kError};
  std::memcpy(&whole, caller, Facts::kLengths[version - 1]);
  return whole;
}

// `whole` came from load_structure(caller), and still has that Version.
template <typename T>
void store_structure(void* caller, const T& whole) {
  std::memcpy(caller, &whole, StructureFacts<T>::kLengths[whole.Version - 1]);
}

// What a pointer field and its offset field lead to; null if neither is set. `base` is the caller's
// structure.
void* locate(const void* base, const void* pointer, MQLONG offset);

// The contents of an input MQCHARV, in UTF-8.
Result<std::string> load_text(const void* base, const MQCHARV& field, Reason if_wrong);
// Whether an output MQCHARV is sound.
bool has_valid_room(const void* base, const MQCHARV& field);
// Sets VSLength to the whole length, and copies what fits. False if the caller gave room, but too little.
bool store_text(const void* base, MQCHARV& field, std::string_view text);

// A name passed as a bare pointer: it ends at a NUL, or after `width` characters.
std::string load_name(const char* name, size_t width);

}  // namespace tenace
