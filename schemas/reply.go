package schemas

import (
	"errors"
	"fmt"
)

// Code says in one word why something was refused.
type Code string

// The codes of a refusal.
const (
	CodeBadRequest          Code = "bad_request"
	CodeUnknownOp           Code = "unknown_op"
	CodeUnknownWorld        Code = "unknown_world"
	CodeUnknownEntity       Code = "unknown_entity"
	CodeUnknownPlayer       Code = "unknown_player"
	CodeUnsupportedProtocol Code = "unsupported_protocol"
	CodeNotJoined           Code = "not_joined"
	CodeFull                Code = "full"
	CodeForbidden           Code = "forbidden"
	CodeBanned              Code = "banned"
	CodeMuted               Code = "muted"
	CodeNotOwner            Code = "not_owner"
	CodeStaleEpoch          Code = "stale_epoch"
	CodeLocked              Code = "locked"
	CodeNeedsConsent        Code = "needs_consent"
	CodeHeld                Code = "held"
	CodeOutOfReach          Code = "out_of_reach"
	CodeExists              Code = "exists"
	CodeCycle               Code = "cycle"
	CodeCorrected           Code = "corrected"
	CodeRefused             Code = "refused"
	CodeLimit               Code = "limit"
	CodeRateLimited         Code = "rate_limited"
	CodeUnavailable         Code = "unavailable"
	CodeInternal            Code = "internal"
)

// Refusal is an error that its cause gets to read.
type Refusal struct {
	Code    Code   `json:"code,omitzero"`
	Message string `json:"error,omitzero"`
	// Limit names the stated limit that was passed, if one was.
	Limit string `json:"limit,omitzero"`
	// Retry says that the same request may succeed later.
	Retry bool `json:"retry"`
}

// Refuse makes a refusal whose message is a whole sentence.
func Refuse(code Code, format string, args ...any) *Refusal {
	retry := code == CodeRateLimited || code == CodeUnavailable || code == CodeFull
	return &Refusal{Code: code, Message: fmt.Sprintf(format, args...), Retry: retry}
}

// Past names the limit that caused the refusal.
func (r *Refusal) Past(limit string) *Refusal {
	r.Limit = limit
	return r
}

func (r *Refusal) Error() string { return r.Message }

// AsRefusal finds the refusal in err, or makes one of it with the fallback code.
func AsRefusal(err error, fallback Code) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	return Refuse(fallback, "%v", err)
}

// Reply is what every answer on a reply topic has. A command's own results stand beside it.
type Reply struct {
	ID Value `json:"id,omitzero"`
	OK bool  `json:"ok"`
	// About is the kind of message that was refused, when it was not a command.
	About Kind `json:"about,omitzero"`
	// Repeat marks the stored first reply to a command that was sent again.
	Repeat bool `json:"repeat,omitzero"`
	*Refusal
}

// With returns the reply with the fields of result, which is nil, a struct or a map, beside its own.
func (r Reply) With(result any) Value {
	fields := map[string]Value{}
	if result != nil && ValueOf(result).Decode(&fields) != nil {
		fields = map[string]Value{"result": ValueOf(result)}
	}
	_ = ValueOf(r).Decode(&fields) // A Reply is always a map.
	return ValueOf(fields)
}
