package broker

import (
	"errors"
	"fmt"

	"github.com/mochi-mqtt/server/v2/packets"
)

// ending is why the broker ends a connection or turns one away. MQTT 5 carries the code and the
// sentence to the client; 3.1.1 has room only for a coarse code at login.
type ending struct {
	// cause labels the metric. It is the limit's name where there is one.
	cause    string
	code     byte
	sentence string
	// cancelsWill is set where the client is expected straight back, which a will might undo.
	cancelsWill bool
}

var (
	endShutdown = &ending{"shutdown", packets.ErrServerShuttingDown.Code,
		"The broker is shutting down. Connect again.", true}
	endTakenOver = &ending{"taken-over", packets.ErrSessionTakenOver.Code,
		"The same player has connected with the same client id. Do not retry.", true}
	endTokenExpired = &ending{"token-expired", packets.ErrMaxConnectTime.Code,
		"The token has expired. Connect again with a fresh one.", true}
	endKeepalive = &ending{"keepalive", packets.ErrKeepAliveTimeout.Code,
		"Nothing came for one and a half keepalive periods. Connect again.", false}
	endHandshake = &ending{"handshake-timeout", packets.ErrMaxConnectTime.Code,
		"The login took too long. Connect again.", false}
)

// pastLimit makes an ending that names a limit and says whether to retry.
func pastLimit(code packets.Code, limit string, value int, advice string) *ending {
	return &ending{cause: limit, code: code.Code, sentence: fmt.Sprintf("Past the limit %s (%d). %s", limit, value, advice)}
}

const (
	retryLater = "Retry later."
	doNotRetry = "Do not retry."
)

func protocolError(err error) *ending {
	code := packets.ErrMalformedPacket.Code
	if known, ok := errors.AsType[packets.Code](err); ok && known.Code >= packets.ErrUnspecifiedError.Code {
		code = known.Code
	}
	return &ending{cause: "protocol", code: code, sentence: fmt.Sprintf("That is not valid MQTT: %v. %s", err, doNotRetry)}
}

func loginRefused(err error) *ending {
	return &ending{cause: "login", code: packets.ErrBadUsernameOrPassword.Code, sentence: err.Error()}
}

func (e *ending) reason() packets.Code { return packets.Code{Code: e.code, Reason: e.sentence} }

// connackReason is the reason in the terms of a CONNACK of the given protocol version.
func (e *ending) connackReason(mqtt5 bool) packets.Code {
	switch {
	case mqtt5:
		return e.reason()
	case e.code == packets.ErrBadUsernameOrPassword.Code:
		return packets.Code{Code: 4} // Bad user name or password.
	case e.cause == "protocol":
		return packets.Err3UnsupportedProtocolVersion
	}
	return packets.Err3ServerUnavailable
}
