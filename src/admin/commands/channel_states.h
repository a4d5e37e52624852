#pragma once

#include "catalog/attributes.h"

namespace tenace::admin {

inline constexpr Word kChannelStates[] = {{"INACTIVE", MQCHS_INACTIVE}, {"BINDING", MQCHS_BINDING},
                                          {"STARTING", MQCHS_STARTING}, {"RUNNING", MQCHS_RUNNING},
                                          {"STOPPING", MQCHS_STOPPING}, {"RETRYING", MQCHS_RETRYING},
                                          {"STOPPED", MQCHS_STOPPED},   {"REQUESTING", MQCHS_REQUESTING},
                                          {"PAUSED", MQCHS_PAUSED},     {"INITIALIZING", MQCHS_INITIALIZING}};

inline std::string_view channel_state_word(int32_t state) {
  return Attribute{.words = kChannelStates}.word_for(state);
}

}  // namespace tenace::admin
