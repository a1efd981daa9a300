package feed

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hiroba/hiroba/schemas"
)

// encoder appends maps of numbers as CBOR or JSON. It stands in for the libraries, which reflect
// and allocate, because it runs for every viewer on every tick.
type encoder struct {
	buf  []byte
	json bool
}

func newEncoder(buf []byte, encoding schemas.Encoding) encoder {
	return encoder{buf, encoding == schemas.JSON}
}

func (e *encoder) encoding() schemas.Encoding {
	if e.json {
		return schemas.JSON
	}
	return schemas.CBOR
}

// CBOR's major types and simple values.
const (
	cborUnsigned = 0x00
	cborNegative = 0x20
	cborBytes    = 0x40
	cborText     = 0x60
	cborArray    = 0x80
	cborMap      = 0xa0
	cborFalse    = 0xf4
	cborTrue     = 0xf5
	cborFloat64  = 0xfb
	// cborInline is the first argument that doesn't fit in the initial byte.
	cborInline = 24
)

func (e *encoder) head(major byte, argument uint64) {
	switch {
	case argument < cborInline:
		e.buf = append(e.buf, major|byte(argument))
	case argument <= math.MaxUint8:
		e.buf = append(e.buf, major|cborInline, byte(argument))
	case argument <= math.MaxUint16:
		e.buf = binary.BigEndian.AppendUint16(append(e.buf, major|(cborInline+1)), uint16(argument))
	case argument <= math.MaxUint32:
		e.buf = binary.BigEndian.AppendUint32(append(e.buf, major|(cborInline+2)), uint32(argument))
	default:
		e.buf = binary.BigEndian.AppendUint64(append(e.buf, major|(cborInline+3)), argument)
	}
}

// punctuate appends what only JSON has.
func (e *encoder) punctuate(mark byte) {
	if e.json {
		e.buf = append(e.buf, mark)
	}
}

// fields is a map that is being written.
type fields struct{ start, count int }

func (e *encoder) openMap() fields {
	e.buf = append(e.buf, '{') // CBOR's head takes its place.
	return fields{start: len(e.buf) - 1}
}

func (e *encoder) closeMap(m fields) {
	switch {
	case e.json:
		e.buf = append(e.buf, '}')
	case m.count < cborInline:
		e.buf[m.start] = cborMap | byte(m.count)
	default:
		e.buf[m.start] = cborMap | cborInline
		e.buf = slices.Insert(e.buf, m.start+1, byte(m.count))
	}
}

// key begins a field whose name is short and needs no escaping. Its value must follow.
func (e *encoder) key(m *fields, name string) *encoder {
	if m.count++; !e.json {
		e.buf = append(append(e.buf, cborText|byte(len(name))), name...)
		return e
	}
	if m.count > 1 {
		e.buf = append(e.buf, ',')
	}
	e.buf = append(append(append(e.buf, '"'), name...), '"', ':')
	return e
}

// merge adds the fields of an encoded map, which has fewer than 24, to one that has some already.
func (e *encoder) merge(m *fields, encoded []byte) {
	if !e.json {
		m.count += int(encoded[0] - cborMap)
		e.buf = append(e.buf, encoded[1:]...)
	} else if inside := encoded[1 : len(encoded)-1]; len(inside) > 0 {
		e.buf = append(append(e.buf, ','), inside...)
	}
}

// array writes length elements, each by a call of element.
func (e *encoder) array(length int, element func(i int)) {
	if e.punctuate('['); !e.json {
		e.head(cborArray, uint64(length))
	}
	for i := range length {
		if i > 0 {
			e.punctuate(',')
		}
		element(i)
	}
	e.punctuate(']')
}

func (e *encoder) int(value int64) {
	switch {
	case e.json:
		e.buf = strconv.AppendInt(e.buf, value, 10)
	case value < 0:
		e.head(cborNegative, uint64(-1-value))
	default:
		e.head(cborUnsigned, uint64(value))
	}
}

// number writes small whole numbers as integers. Larger ones would become BigInts in JavaScript.
func (e *encoder) number(value float64) {
	switch {
	case value == math.Trunc(value) && math.Abs(value) <= math.MaxUint32:
		e.int(int64(value))
	case e.json:
		e.buf = strconv.AppendFloat(e.buf, value, 'f', -1, 64)
	default:
		e.buf = binary.BigEndian.AppendUint64(append(e.buf, cborFloat64), math.Float64bits(value))
	}
}

// rounded writes an array of numbers, each rounded to a multiple of 1/per.
func (e *encoder) rounded(values []float64, per float64) {
	e.array(len(values), func(i int) { e.number(math.RoundToEven(values[i]*per) / per) })
}

func (e *encoder) bool(value bool) {
	switch {
	case e.json:
		e.buf = strconv.AppendBool(e.buf, value)
	case value:
		e.buf = append(e.buf, cborTrue)
	default:
		e.buf = append(e.buf, cborFalse)
	}
}

func (e *encoder) text(value string) {
	if e.json {
		e.buf, _ = jsontext.AppendQuote(e.buf, value) // Ids are valid UTF-8, and it mends what is not.
		return
	}
	e.head(cborText, uint64(len(value)))
	e.buf = append(e.buf, value...)
}

func (e *encoder) bytes(value []byte) {
	if e.json {
		e.buf = append(base64.StdEncoding.AppendEncode(append(e.buf, '"'), value), '"')
		return
	}
	e.head(cborBytes, uint64(len(value)))
	e.buf = append(e.buf, value...)
}
