package broker

import (
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/gobwas/ws"
)

// errCloseFrame reports the client's orderly end of the WebSocket.
var errCloseFrame = io.EOF

// frameReader turns a client's WebSocket frames back into a stream, in place and from whatever
// pieces the socket delivers; the library's reader would need a goroutine to block in. Frames are
// never gathered, so their size needs no limit of its own.
type frameReader struct {
	head    [ws.MaxHeaderSize]byte
	headLen int
	// frame is the frame being read, of whose payload offset bytes have come.
	frame      ws.Header
	offset     int64
	inFrame    bool
	fragmented bool
	control    []byte
}

type pingListener interface{ pinged(payload []byte) }

// unwrap returns the payloads in data, which it overwrites. What came before an error still counts.
func (r *frameReader) unwrap(data []byte, listener pingListener) (stream []byte, err error) {
	stream = data[:0]
	for len(data) > 0 {
		if !r.inFrame {
			if data, err = r.readHeader(data); err != nil || !r.inFrame {
				return stream, err
			}
		}
		payload := data[:min(int64(len(data)), r.frame.Length-r.offset)]
		data = data[len(payload):]
		ws.Cipher(payload, r.frame.Mask, int(r.offset%4))
		r.offset += int64(len(payload))
		if r.frame.OpCode.IsControl() {
			r.control = append(r.control, payload...)
		} else {
			stream = append(stream, payload...)
		}
		if r.offset == r.frame.Length {
			if err := r.endFrame(listener); err != nil {
				return stream, err
			}
		}
	}
	return stream, nil
}

func (r *frameReader) readHeader(data []byte) (rest []byte, err error) {
	had := r.headLen
	r.headLen += copy(r.head[had:], data)
	size := r.parseHeader(r.head[:r.headLen])
	if size == 0 {
		return nil, nil
	}
	r.headLen, r.offset, r.inFrame = 0, 0, true
	state := ws.StateServerSide
	if r.fragmented {
		state |= ws.StateFragmented
	}
	switch {
	case r.frame.Length < 0:
		return nil, ws.ErrHeaderLengthMSB
	case r.frame.OpCode == ws.OpText:
		return nil, errors.New("MQTT travels in binary WebSocket frames, and this one is text")
	}
	return data[size-had:], ws.CheckHeader(r.frame, state)
}

// parseHeader fills in r.frame and returns the header's size, or 0 if head is not all of it.
func (r *frameReader) parseHeader(head []byte) (size int) {
	if len(head) < 2 {
		return 0
	}
	frame := ws.Header{
		Fin: head[0]&0x80 != 0, Rsv: head[0] >> 4 & 7, OpCode: ws.OpCode(head[0] & 0x0F),
		Masked: head[1]&0x80 != 0, Length: int64(head[1] & 0x7F),
	}
	switch size = 2; frame.Length {
	case 126:
		size, frame.Length = 4, int64(binary.BigEndian.Uint16(r.head[2:]))
	case 127:
		size, frame.Length = 10, int64(binary.BigEndian.Uint64(r.head[2:]))
	}
	if frame.Masked {
		size += copy(frame.Mask[:], r.head[size:])
	}
	if len(head) < size {
		return 0
	}
	r.frame = frame
	return size
}

func (r *frameReader) endFrame(listener pingListener) error {
	r.inFrame = false
	switch r.frame.OpCode {
	case ws.OpClose:
		return errCloseFrame
	case ws.OpPing:
		listener.pinged(r.control)
	case ws.OpBinary, ws.OpContinuation:
		r.fragmented = !r.frame.Fin
	}
	r.control = r.control[:0]
	return nil
}

// appendFrameHeader starts a server's frame of size bytes.
func appendFrameHeader(buf []byte, op ws.OpCode, size int) []byte {
	first := 0x80 | byte(op)
	switch {
	case size < 126:
		return append(buf, first, byte(size))
	case size <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(buf, first, 126), uint16(size))
	}
	return binary.BigEndian.AppendUint64(append(buf, first, 127), uint64(size))
}
