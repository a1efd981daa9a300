package broker

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gobwas/ws"
	"github.com/mochi-mqtt/server/v2/packets"

	"github.com/hiroba/hiroba/internal/bus/wire"
	"github.com/hiroba/hiroba/schemas"
)

// staleBytes bounds the snapshots that wait for a slow client, once in the kernel and once more in
// its outbox. It is enough for the deltas behind a large keyframe, and quick to read.
const staleBytes = 16 << 10

// socket is the writing half of a connection. The outbox calls it under its lock, except handOver.
type socket interface {
	// write takes what it can without waiting. After taking less than all, it calls the
	// connection's writable when there is room. Once broken, it discards what it is given.
	write(data []byte) (n int)
	// hangUp makes the reader see the end of the stream.
	hangUp()
	close()
	// handOver makes the poller the reader, if it can be.
	handOver() bool
}

// outbox holds what a client has yet to be sent. It owns no buffer while it is empty.
type outbox struct {
	mu     sync.Mutex
	socket socket
	queued *bytes.Buffer
	// largest is the size of the largest message since the queue was last empty.
	largest int
	// flusher is the writer that last promised to flush.
	flusher *writer

	framed         bool
	mqtt5          bool
	accepted       bool
	maxBytes       int
	maxPacketBytes int // The client's own limit, or zero.

	closed bool
	// behind is set from a short write until the queue has drained.
	behind bool
	// stale counts the bytes of snapshots and voice queued while behind.
	stale int
	// missed lists the worlds whose snapshots were dropped.
	missed     []string
	overflowed atomic.Bool
}

// configure records what the client's CONNECT asked for, and what its role allows.
func (o *outbox) configure(mqtt5 bool, maxPacketBytes, maxBytes int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.mqtt5, o.maxPacketBytes, o.maxBytes = mqtt5, maxPacketBytes, maxBytes
}

// accept records that the CONNACK is queued, after which a DISCONNECT may follow.
func (o *outbox) accept() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.accepted = true
}

func (o *outbox) queuePublish(publish *wire.Publish, audience *wire.Audience, w *writer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	size := publish.Size(o.mqtt5)
	if o.maxPacketBytes > 0 && size > o.maxPacketBytes || o.behind && o.sheds(audience, size) {
		w.tally.dropped++
		return
	}
	if o.begin(ws.OpBinary, size, w) {
		o.queued.Write(publish.Append(o.queued.AvailableBuffer(), o.mqtt5))
		w.tally.sent++
		w.tally.sentBytes += size
	}
}

// sheds decides whether a client that is behind goes without a message. Only what the next one
// makes worthless is ever shed.
func (o *outbox) sheds(audience *wire.Audience, size int) bool {
	if audience.Kind != schemas.KindSnapshot && audience.Kind != schemas.KindVoice {
		return false
	}
	if o.stale < staleBytes {
		o.stale += size
		return false
	}
	if audience.Kind == schemas.KindSnapshot && !slices.Contains(o.missed, audience.World) {
		o.missed = append(o.missed, strings.Clone(audience.World))
	}
	return true
}

func (o *outbox) queuePacket(packet []byte, w *writer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue(ws.OpBinary, packet, w)
}

func (o *outbox) queuePong(payload []byte, w *writer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue(ws.OpPong, payload, w)
}

func (o *outbox) queue(op ws.OpCode, data []byte, w *writer) {
	if o.begin(op, len(data), w) {
		o.queued.Write(data)
	}
}

// begin makes room for size bytes, writes their frame header and has w promise to flush them. The
// limit leaves out the largest message, since a keyframe may be larger than all of it.
func (o *outbox) begin(op ws.OpCode, size int, w *writer) (ok bool) {
	if o.waiting()-o.largest > o.maxBytes && !o.behind {
		o.send()
	}
	if o.waiting()-o.largest > o.maxBytes {
		o.overflowed.Store(true)
	}
	if o.closed || o.overflowed.Load() {
		return false
	}
	o.queued, o.largest = withRoom(o.queued, ws.MaxHeaderSize+size), max(o.largest, size)
	if o.framed {
		o.queued.Write(appendFrameHeader(o.queued.AvailableBuffer(), op, size))
	}
	if w != nil && o.flusher != w && (o.flusher == nil || !w.lingers) {
		o.flusher = w
		w.pending = append(w.pending, o)
	}
	return true
}

func (o *outbox) waiting() int {
	if o.queued == nil {
		return 0
	}
	return o.queued.Len()
}

// halfFull reports whether what can wait for another time should.
func (o *outbox) halfFull() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.waiting() > o.maxBytes/2
}

func (o *outbox) flush(w *writer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if w.lingers && o.flusher != w {
		return
	}
	o.flusher = nil
	if !o.behind {
		o.send()
	}
}

// resume writes on to a socket that was full. If that drains the queue, it returns the worlds
// whose snapshots were missed.
func (o *outbox) resume() (missed []string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.send(); !o.behind {
		missed, o.missed, o.stale = o.missed, nil, 0
	}
	return missed
}

func (o *outbox) send() {
	if o.queued == nil {
		return
	}
	o.queued.Next(o.socket.write(o.queued.Bytes()))
	if o.behind = o.queued.Len() > 0; !o.behind {
		returnBuffer(o.queued)
		o.queued, o.largest = nil, 0
	}
}

// hangUp sends the reason, if the protocol has a way and the socket has room, and nothing after it.
func (o *outbox) hangUp(why *ending) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closed {
		return
	}
	if o.mqtt5 && o.accepted {
		o.queue(ws.OpBinary, encodeDisconnect(why), nil)
	}
	o.sendLast()
	o.socket.hangUp()
}

func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.sendLast()
	}
	o.socket.close()
}

func (o *outbox) sendLast() {
	if o.framed {
		o.queue(ws.OpClose, ws.NewCloseFrameBody(ws.StatusNormalClosure, ""), nil)
	}
	o.send()
	o.closed, o.queued, o.missed = true, nil, nil
}

func encodeDisconnect(why *ending) []byte {
	packet := packets.Packet{
		FixedHeader:     packets.FixedHeader{Type: packets.Disconnect},
		ProtocolVersion: 5,
		ReasonCode:      why.code,
		Properties:      packets.Properties{ReasonString: why.sentence},
	}
	var encoded bytes.Buffer
	_ = packet.DisconnectEncode(&encoded) // It has no way to fail.
	return encoded.Bytes()
}
