package schemas_test

import (
	"math"
	"strings"
	"testing"

	"github.com/hiroba/hiroba/schemas"
)

func TestARefusedRequestKeepsItsID(t *testing.T) {
	cbor := func(fields map[any]any) string { return string(schemas.CBOR.Marshal(fields)) }
	for payload, want := range map[string]schemas.Value{
		`{"op":"x","id":7.0}`:                                          `7`,
		`{"id":"r1","pos":[NaN,0,0]}`:                                  `"r1"`,
		`{"props":{"id":1,"a":"\u0000","a":2},"id":"r1"}`:              `"r1"`,
		`{"id":"r1","text":"cut sho`:                                   `"r1"`,
		cbor(map[any]any{"id": "r1", "a": math.NaN()}):                 `"r1"`,
		cbor(map[any]any{"id": 3, 1: 2, "props": map[any]any{1: "x"}}): `3`,
		cbor(map[any]any{"id": math.NaN()}):                            ``,
		cbor(map[any]any{"ID": 1}):                                     ``,
		`{"id":"` + strings.Repeat("x", 300) + `"}`:                    ``,
		`{"id":"\u0000"}`:                                              ``,
		`{"id":null}`:                                                  ``,
		`["id",1]`:                                                     ``,
		"\xff":                                                         ``,
	} {
		if got := schemas.RequestID([]byte(payload)); got != want {
			t.Errorf("the id of %q is %q, want %q", payload, got, want)
		}
	}
}

func FuzzRequestID(f *testing.F) {
	f.Add([]byte(`{"id":"r1","pos":[NaN]}`))
	f.Add(schemas.CBOR.Marshal(map[string]any{"id": 1, "a": math.Inf(1)}))
	f.Fuzz(func(t *testing.T, payload []byte) {
		reply := schemas.EncodingOf(payload).Marshal(schemas.Reply{ID: schemas.RequestID(payload)})
		if _, err := schemas.Parse(reply); err != nil {
			t.Fatalf("the reply to %q can't be read: %v", payload, err)
		}
	})
}
