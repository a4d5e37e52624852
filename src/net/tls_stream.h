#pragma once

#include <functional>
#include <memory>

#include "net/blocking_stream.h"
#include "net/stream.h"
#include "net/tls_session.h"

// TLS over either kind of connection. A failed handshake is the status of on_closed(), or of the call.
namespace tenace {

// For a connection that was dialled. Nothing that is written leaves before the peer has met the session's
// demands. Peer::tls is set before the first on_data().
std::unique_ptr<Stream> call_over_tls(std::unique_ptr<Stream> stream, TlsSession session);

// For a connection that was accepted. If its first byte starts a TLS handshake, `make_session` is called and
// the stream goes on as above. Otherwise bytes pass unchanged.
std::unique_ptr<Stream> answer_with_optional_tls(std::unique_ptr<Stream> stream,
                                                 std::function<Result<TlsSession>()> make_session);
// The same for a session that takes time to make, while the stream waits. `make_session` calls its argument
// once, perhaps at once; that does nothing if the stream is gone. `hello` is valid until then.
using SessionMade = std::function<void(Result<TlsSession>)>;
using SessionMaker = std::function<void(std::string_view hello, SessionMade)>;
std::unique_ptr<Stream> answer_with_optional_tls(std::unique_ptr<Stream> stream, SessionMaker make_session);

// Completes the handshake, waiting up to `timeout_ms` for each step.
Result<std::unique_ptr<BlockingStream>> call_over_tls(std::unique_ptr<BlockingStream> stream,
                                                      TlsSession session, int64_t timeout_ms);

}  // namespace tenace
