package schemas

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/x448/float16"
)

// The first bytes of CBOR items (RFC 8949): major types in the top three bits, then simple values.
const (
	cborUnsigned = 0x00
	cborNegative = 0x20
	cborBytes    = 0x40
	cborText     = 0x60
	cborList     = 0x80
	cborMap      = 0xa0
	cborFalse    = 0xf4
	cborTrue     = 0xf5
	cborFloat16  = 0xf9
	cborFloat32  = 0xfa
	cborFloat64  = 0xfb

	cborMajorMask = 0xe0
	// An argument below cborFollows is in the first byte; from there on, 1, 2, 4 or 8 bytes follow.
	cborFollows = 24
)

// scanner reads the plain subset of CBOR or JSON without allocating. After it meets anything else,
// every read returns zero and finished is false.
type scanner struct {
	rest   []byte
	json   bool
	failed bool
}

// container is the state of a map or list that is being read.
type container struct {
	// left counts CBOR's remaining items.
	left uint64
	// closer ends it in JSON.
	closer  byte
	started bool
	// seen has a bit for each key that has been read.
	seen uint16
}

func (c *container) has(key int) bool { return c.seen&(1<<key) != 0 }

func newScanner(payload []byte) scanner {
	return scanner{rest: payload, json: EncodingOf(payload) == JSON}
}

func (s *scanner) require(condition bool) bool {
	if !condition {
		s.failed, s.rest = true, nil
	}
	return !s.failed
}

func (s *scanner) finished() bool {
	s.skipSpace()
	return !s.failed && len(s.rest) == 0
}

// once fails if the map has had the key before. Each key of a message has a number of its own.
func (s *scanner) once(fields *container, key int) *scanner {
	s.require(!fields.has(key))
	fields.seen |= 1 << key
	return s
}

func (s *scanner) take(count uint64) (taken []byte) {
	if s.require(count <= uint64(len(s.rest))) {
		taken, s.rest = s.rest[:count:count], s.rest[count:]
	}
	return taken
}

func (s *scanner) skipSpace() {
	for s.json && len(s.rest) > 0 && (s.rest[0] == ' ' || s.rest[0] == '\n' || s.rest[0] == '\r' || s.rest[0] == '\t') {
		s.rest = s.rest[1:]
	}
}

// accept reads the given bytes if they come next.
func (s *scanner) accept(literal string) bool {
	s.skipSpace()
	found := len(s.rest) >= len(literal) && string(s.rest[:len(literal)]) == literal
	if found {
		s.rest = s.rest[len(literal):]
	}
	return found
}

func (s *scanner) acceptByte(b byte) bool {
	s.skipSpace()
	return s.skipOneOf(b, b)
}

// head reads a CBOR item's first byte and its argument.
func (s *scanner) head() (first byte, argument uint64) {
	if !s.require(len(s.rest) > 0) {
		return 0, 0
	}
	first, s.rest = s.rest[0], s.rest[1:]
	info := first &^ cborMajorMask
	if info < cborFollows {
		return first, uint64(info)
	}
	s.require(info < cborFollows+4)
	follows := s.take(1 << (info - cborFollows))
	if len(follows) == 8 {
		return first, binary.BigEndian.Uint64(follows)
	}
	for _, b := range follows {
		argument = argument<<8 | uint64(b)
	}
	return first, argument
}

func (s *scanner) length(major byte) uint64 {
	first, length := s.head()
	s.require(first&cborMajorMask == major)
	return length
}

// open begins a cborMap or a cborList, or its JSON equivalent.
func (s *scanner) open(major byte) container {
	switch {
	case !s.json:
		return container{left: s.length(major)}
	case major == cborMap:
		s.require(s.acceptByte('{'))
		return container{closer: '}'}
	default:
		s.require(s.acceptByte('['))
		return container{closer: ']'}
	}
}

// more moves to a container's next item, if it has one.
func (s *scanner) more(c *container) bool {
	if !s.json {
		c.left--
		return !s.failed && c.left != math.MaxUint64
	}
	if s.acceptByte(c.closer) {
		return false
	}
	s.require(!c.started || s.acceptByte(','))
	c.started = true
	return !s.failed
}

// key is unchecked, since it is only ever compared with known keys.
func (s *scanner) key() []byte {
	key := s.rawText()
	s.require(!s.json || s.acceptByte(':'))
	return key
}

func (s *scanner) rawText() []byte {
	if !s.json {
		return s.take(s.length(cborText))
	}
	s.require(s.acceptByte('"'))
	text, rest, closed := bytes.Cut(s.rest, []byte{'"'})
	s.rest = rest
	s.require(closed)
	return text
}

func (s *scanner) text() []byte {
	text := s.rawText()
	for _, b := range text {
		s.require(b >= ' ' && b != '\\')
	}
	s.require(utf8.Valid(text))
	return text
}

func (s *scanner) bytes() []byte {
	if s.json {
		decoded, err := base64.StdEncoding.AppendDecode(nil, s.text())
		s.require(err == nil)
		return decoded
	}
	const uint8ArrayTag = "\xd8\x40" // cbor-x puts it before bytes.
	s.accept(uint8ArrayTag)
	return s.take(s.length(cborBytes))
}

func (s *scanner) boolean() bool {
	if s.json {
		return s.accept("true") || !s.require(s.accept("false"))
	}
	return s.acceptByte(cborTrue) || !s.require(s.acceptByte(cborFalse))
}

func (s *scanner) whole() int64 {
	number := s.number()
	s.require(isWhole(number))
	return int64(number)
}

// numbers reads a list of exactly len(into) numbers, and reports whether it could.
func (s *scanner) numbers(into []float64) bool {
	list := s.open(cborList)
	for i := range into {
		s.require(s.more(&list))
		into[i] = s.number()
	}
	return s.require(!s.more(&list))
}

func (s *scanner) number() (number float64) {
	if s.json {
		number = s.jsonNumber()
	} else {
		number = s.cborNumber()
	}
	if number == 0 {
		return 0 // Canonical JSON has no -0.
	}
	s.require(math.Abs(number) <= math.MaxFloat64)
	return number
}

func (s *scanner) cborNumber() float64 {
	first, argument := s.head()
	switch {
	case first&cborMajorMask == cborUnsigned:
		return float64(argument)
	case first&cborMajorMask == cborNegative && argument < maxExactWhole:
		return -1 - float64(argument)
	case first == cborFloat16:
		return float64(float16.Frombits(uint16(argument)).Float32())
	case first == cborFloat32:
		return float64(math.Float32frombits(uint32(argument)))
	}
	s.require(first == cborFloat64)
	return math.Float64frombits(argument)
}

// jsonNumber checks JSON's grammar itself, since strconv's is wider.
func (s *scanner) jsonNumber() float64 {
	s.skipSpace()
	start := s.rest
	s.skipOneOf('-', '-')
	if !s.skipOneOf('0', '0') {
		s.skipDigits()
	}
	if s.skipOneOf('.', '.') {
		s.skipDigits()
	}
	if s.skipOneOf('e', 'E') {
		s.skipOneOf('+', '-')
		s.skipDigits()
	}
	number, err := strconv.ParseFloat(string(start[:len(start)-len(s.rest)]), 64)
	s.require(err == nil)
	return number
}

func (s *scanner) skipOneOf(a, b byte) bool {
	found := len(s.rest) > 0 && (s.rest[0] == a || s.rest[0] == b)
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *scanner) skipDigits() {
	count := 0
	for count < len(s.rest) && s.rest[count] >= '0' && s.rest[count] <= '9' {
		count++
	}
	s.rest = s.rest[count:]
	s.require(count > 0)
}
