// Package pen writes the same map as CBOR or as JSON. It stands in for the libraries, which reflect
// and allocate, in the few messages that are written for every player on every tick.
package pen

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Pen appends to Bytes.
type Pen struct {
	Bytes []byte
	// JSON chooses it over CBOR.
	JSON bool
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
	cborFloat32  = 0xfa
	cborFloat64  = 0xfb
	// cborInline is the first argument that doesn't fit in the initial byte.
	cborInline = 24
)

func (p *Pen) head(major byte, argument uint64) {
	switch {
	case argument < cborInline:
		p.Bytes = append(p.Bytes, major|byte(argument))
	case argument <= math.MaxUint8:
		p.Bytes = append(p.Bytes, major|cborInline, byte(argument))
	case argument <= math.MaxUint16:
		p.Bytes = binary.BigEndian.AppendUint16(append(p.Bytes, major|(cborInline+1)), uint16(argument))
	case argument <= math.MaxUint32:
		p.Bytes = binary.BigEndian.AppendUint32(append(p.Bytes, major|(cborInline+2)), uint32(argument))
	default:
		p.Bytes = binary.BigEndian.AppendUint64(append(p.Bytes, major|(cborInline+3)), argument)
	}
}

// punctuate appends what only JSON has.
func (p *Pen) punctuate(mark byte) {
	if p.JSON {
		p.Bytes = append(p.Bytes, mark)
	}
}

// Map is a map that is being written.
type Map struct{ start, count int }

// OpenMap begins a map of up to 255 fields.
func (p *Pen) OpenMap() Map {
	p.Bytes = append(p.Bytes, '{') // CBOR's head takes its place.
	return Map{start: len(p.Bytes) - 1}
}

// CloseMap ends a map.
func (p *Pen) CloseMap(m Map) {
	switch {
	case p.JSON:
		p.Bytes = append(p.Bytes, '}')
	case m.count < cborInline:
		p.Bytes[m.start] = cborMap | byte(m.count)
	default:
		p.Bytes[m.start] = cborMap | cborInline
		p.Bytes = slices.Insert(p.Bytes, m.start+1, byte(m.count))
	}
}

// Key begins a field whose name is under 24 bytes and needs no escaping. Its value must follow.
func (p *Pen) Key(m *Map, name string) *Pen {
	if m.count++; !p.JSON {
		p.Bytes = append(append(p.Bytes, cborText|byte(len(name))), name...)
		return p
	}
	if m.count > 1 {
		p.Bytes = append(p.Bytes, ',')
	}
	p.Bytes = append(append(append(p.Bytes, '"'), name...), '"', ':')
	return p
}

// Merge adds the fields of an encoded map, which has fewer than 24, to one that has some already.
func (p *Pen) Merge(m *Map, encoded []byte) {
	if !p.JSON {
		m.count += int(encoded[0] - cborMap)
		p.Bytes = append(p.Bytes, encoded[1:]...)
	} else if inside := encoded[1 : len(encoded)-1]; len(inside) > 0 {
		p.Bytes = append(append(p.Bytes, ','), inside...)
	}
}

// Array writes length elements, each by a call of element.
func (p *Pen) Array(length int, element func(i int)) {
	if p.punctuate('['); !p.JSON {
		p.head(cborArray, uint64(length))
	}
	for i := range length {
		if i > 0 {
			p.punctuate(',')
		}
		element(i)
	}
	p.punctuate(']')
}

// Int writes a whole number.
func (p *Pen) Int(value int64) {
	switch {
	case p.JSON:
		p.Bytes = strconv.AppendInt(p.Bytes, value, 10)
	case value < 0:
		p.head(cborNegative, uint64(-1-value))
	default:
		p.head(cborUnsigned, uint64(value))
	}
}

// Number writes small whole numbers as integers. Larger ones would become BigInts in JavaScript.
func (p *Pen) Number(value float64) {
	switch {
	case value == math.Trunc(value) && math.Abs(value) <= math.MaxUint32:
		p.Int(int64(value))
	case p.JSON:
		p.Bytes = strconv.AppendFloat(p.Bytes, value, 'f', -1, 64)
	case float64(float32(value)) == value:
		p.Bytes = binary.BigEndian.AppendUint32(append(p.Bytes, cborFloat32), math.Float32bits(float32(value)))
	default:
		p.Bytes = binary.BigEndian.AppendUint64(append(p.Bytes, cborFloat64), math.Float64bits(value))
	}
}

// Numbers writes an array of numbers.
func (p *Pen) Numbers(values []float64) {
	p.Array(len(values), func(i int) { p.Number(values[i]) })
}

// Rounded writes an array of numbers, each rounded to a multiple of 1/per.
func (p *Pen) Rounded(values []float64, per float64) {
	p.Array(len(values), func(i int) { p.Number(math.RoundToEven(values[i]*per) / per) })
}

// Bool writes true or false.
func (p *Pen) Bool(value bool) {
	switch {
	case p.JSON:
		p.Bytes = strconv.AppendBool(p.Bytes, value)
	case value:
		p.Bytes = append(p.Bytes, cborTrue)
	default:
		p.Bytes = append(p.Bytes, cborFalse)
	}
}

// Text writes a string.
func (p *Pen) Text(value string) {
	if p.JSON {
		p.Bytes, _ = jsontext.AppendQuote(p.Bytes, value) // It replaces invalid UTF-8, which is all that can be done.
		return
	}
	p.head(cborText, uint64(len(value)))
	p.Bytes = append(p.Bytes, value...)
}

// Binary writes a byte string, which JSON has in base64.
func (p *Pen) Binary(value []byte) {
	if p.JSON {
		p.Bytes = append(base64.StdEncoding.AppendEncode(append(p.Bytes, '"'), value), '"')
		return
	}
	p.head(cborBytes, uint64(len(value)))
	p.Bytes = append(p.Bytes, value...)
}
