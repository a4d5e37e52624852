#include <exception>

#include "mqi/xa/switch_call.h"

void tenace_call_switch(const tenace::SwitchCall* call, tenace::xa::Reply* reply) {
  try {
    *reply = tenace::call_switch(*call);
  } catch (const std::exception&) {
    // Any other error would tell the transaction manager that the branch is over.
    reply->result = tenace::xa::kUnavailable;
  }
}
