package schemas

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// writer appends CBOR or JSON without reflection. Like append, its methods return the result.
type writer struct {
	buf  []byte
	json bool
}

// openedMap is a map of fewer than cborFollows keys, which CBOR counts in its first byte.
type openedMap struct {
	start int
	keys  byte
}

func (w writer) put(jsonText string, cbor ...byte) writer {
	if w.json {
		w.buf = append(w.buf, jsonText...)
	} else {
		w.buf = append(w.buf, cbor...)
	}
	return w
}

func (w writer) head(major byte, argument uint64) writer {
	switch {
	case argument < cborFollows:
		w.buf = append(w.buf, major|byte(argument))
	case argument <= math.MaxUint8:
		w.buf = append(w.buf, major|cborFollows, byte(argument))
	case argument <= math.MaxUint16:
		w.buf = binary.BigEndian.AppendUint16(append(w.buf, major|(cborFollows+1)), uint16(argument))
	default:
		w.buf = binary.BigEndian.AppendUint32(append(w.buf, major|(cborFollows+2)), uint32(argument))
	}
	return w
}

func (w *writer) openMap() openedMap {
	*w = w.put("{", cborMap)
	return openedMap{start: len(w.buf) - 1}
}

func (w writer) key(fields *openedMap, key string) writer {
	fields.keys++
	return w.item(int(fields.keys) - 1).text(key).put(":")
}

func (w writer) closeMap(fields openedMap) writer {
	if !w.json {
		w.buf[fields.start] |= fields.keys
	}
	return w.put("}")
}

func (w writer) openList(length int) writer {
	if w.json {
		return w.put("[")
	}
	return w.head(cborList, uint64(length))
}

// item goes before each item of a list.
func (w writer) item(index int) writer {
	if index > 0 {
		return w.put(",")
	}
	return w
}

func (w writer) closeList() writer { return w.put("]") }

func (w writer) yes() writer { return w.put("true", cborTrue) }

func (w writer) text(text string) writer {
	if w.json {
		w.buf, _ = jsontext.AppendQuote(w.buf, text) // Invalid UTF-8 is replaced, which is all that can be done.
		return w
	}
	w = w.head(cborText, uint64(len(text)))
	w.buf = append(w.buf, text...)
	return w
}

// number writes a short form that loses nothing.
func (w writer) number(number float64) writer {
	small := isWhole(number) && math.Abs(number) <= math.MaxUint32
	switch {
	case w.json:
		w.buf = strconv.AppendFloat(w.buf, number, 'f', -1, 64)
	case small && number >= 0:
		w = w.head(cborUnsigned, uint64(number))
	case small:
		w = w.head(cborNegative, uint64(-1-number))
	case float64(float32(number)) == number:
		w.buf = binary.BigEndian.AppendUint32(append(w.buf, cborFloat32), math.Float32bits(float32(number)))
	default:
		w.buf = binary.BigEndian.AppendUint64(append(w.buf, cborFloat64), math.Float64bits(number))
	}
	return w
}

func (w writer) numbers(numbers []float64) writer {
	w = w.openList(len(numbers))
	for i, number := range numbers {
		w = w.item(i).number(number)
	}
	return w.closeList()
}
