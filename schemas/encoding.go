package schemas

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"

	"github.com/fxamacker/cbor/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Encoding is one of the two ways to write a payload.
type Encoding string

// Every payload is a CBOR map or the same map as JSON.
const (
	CBOR Encoding = "cbor"
	JSON Encoding = "json"
)

// MaxNesting is how deep the maps and arrays of a payload may go.
const MaxNesting = 16

var (
	cborEncoder = must(cbor.EncOptions{ShortestFloat: cbor.ShortestFloat16, Sort: cbor.SortBytewiseLexical}.EncMode())
	cborDecoder = must(cbor.DecOptions{
		DupMapKey:       cbor.DupMapKeyEnforcedAPF,
		MaxNestedLevels: MaxNesting,
		NaN:             cbor.NaNDecodeForbidden,
		Inf:             cbor.InfDecodeForbidden,
		DefaultMapType:  reflect.TypeFor[map[string]any](),
		// cbor-x tags its Maps and Uint8Arrays.
		UnrecognizedTagToAny: cbor.UnrecognizedTagContentToAny,
	}.DecMode())

	// Python writes 1.0 for a whole number, and cbor-x writes large integers as floats.
	wholeNumbers = json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFromFunc(unmarshalWhole[int]), json.UnmarshalFromFunc(unmarshalWhole[int64])))
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// EncodingOf tells the encodings apart by the first byte: a CBOR map's is never ASCII.
func EncodingOf(payload []byte) Encoding {
	if len(payload) > 0 && payload[0] >= 0x80 && !bytes.HasPrefix(payload, byteOrderMark) {
		return CBOR
	}
	return JSON
}

var byteOrderMark = []byte("\uFEFF")

// Marshal encodes one of this package's messages. It panics on what no encoding can hold, such as
// a channel, which is a fault of the program and never of its input.
func (e Encoding) Marshal(message any) []byte {
	if e == JSON {
		return must(json.Marshal(message, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)))
	}
	return must(cborEncoder.Marshal(message))
}

// Parse reads a payload in either encoding. Its error is a *Refusal.
func Parse(payload []byte) (Value, error) {
	var value Value
	var err error
	if EncodingOf(payload) == CBOR {
		err = value.UnmarshalCBOR(payload)
	} else {
		err = value.UnmarshalJSON(bytes.TrimPrefix(payload, byteOrderMark))
	}
	if err != nil {
		return "", Refuse(CodeBadRequest, "The payload is not valid CBOR or JSON: %v.", err)
	}
	if value[0] != '{' {
		return "", Refuse(CodeBadRequest, "The payload must be a map.")
	}
	return value, nil
}

// Unmarshal parses a payload and decodes it into message. Its error is a *Refusal.
func Unmarshal(payload []byte, message any) error {
	value, err := Parse(payload)
	if err != nil {
		return err
	}
	return value.Decode(message)
}

func unmarshalWhole[T int | int64](decoder *jsontext.Decoder, whole *T) error {
	var number float64
	if err := json.UnmarshalDecode(decoder, &number); err != nil {
		return err
	}
	if number != math.Trunc(number) || math.Abs(number) > maxExactWhole {
		return fmt.Errorf("%v: %w", number, errNotWhole)
	}
	*whole = T(number)
	return nil
}

// maxExactWhole is the largest whole number that every language's floats hold exactly.
const maxExactWhole = 1 << 53

var errNotWhole = errors.New("not a whole number within ±2^53")
