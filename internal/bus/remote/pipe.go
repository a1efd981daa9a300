package remote

import (
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"

	"github.com/hiroba/hiroba/internal/bus/wire"
)

const (
	readBytes = 64 << 10
	// Past behindBytes of backlog, snapshots and voice are dropped: viewers notice the gap and ask
	// for a keyframe. Past maxBacklogBytes, the broker is given up.
	behindBytes     = 8 << 20
	maxBacklogBytes = 64 << 20
	farewellTimeout = time.Second
)

var errBacklog = errors.New("the broker is not reading")

// pipe is the connection as paho sees it. Writes are gathered and never wait, and PUBLISH packets
// are taken out of what it reads: paho allocates for each, and writes one in five pieces.
type pipe struct {
	net.Conn
	wake chan struct{}
	done chan struct{}

	// mu guards the queue. Paho holds it, as a sync.Locker, around the writes of one packet.
	mu     sync.Mutex
	queued []byte
	closed bool

	// These belong to the reader.
	onPublish func(packet []byte) error
	buf       []byte
	packets   wire.Splitter
	forPaho   []byte
}

func newPipe(stream net.Conn, onPublish func(packet []byte) error) *pipe {
	p := &pipe{Conn: stream, onPublish: onPublish, wake: make(chan struct{}, 1), done: make(chan struct{}), buf: make([]byte, readBytes)}
	go p.run()
	return p
}

func (p *pipe) Read(into []byte) (int, error) {
	for len(p.forPaho) == 0 {
		packet, err := p.nextPacket()
		if err == nil && packet[0]>>4 == packets.PUBLISH {
			err = p.onPublish(packet)
		} else if err == nil {
			p.forPaho = packet
		}
		if err != nil {
			return 0, err
		}
	}
	n := copy(into, p.forPaho)
	p.forPaho = p.forPaho[n:]
	return n, nil
}

func (p *pipe) nextPacket() ([]byte, error) {
	for {
		if packet, err := p.packets.Next(wire.MaxPacketBytes); packet != nil || err != nil {
			return packet, err
		}
		n, err := p.Conn.Read(p.buf)
		if n == 0 && err != nil {
			return nil, err
		}
		p.packets.Push(p.buf[:n])
	}
}

func (p *pipe) Lock() { p.mu.Lock() }

func (p *pipe) Unlock() {
	p.mu.Unlock()
	p.flush()
}

// Write is called between Lock and Unlock.
func (p *pipe) Write(data []byte) (int, error) {
	if err := p.checkRoom(); err != nil {
		return 0, err
	}
	p.queued = append(p.queued, data...)
	return len(data), nil
}

func (p *pipe) queue(publish *wire.Publish, perishable bool) (ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if perishable && len(p.queued) > behindBytes || p.checkRoom() != nil {
		return false
	}
	p.queued = publish.Append(p.queued, true)
	return true
}

func (p *pipe) checkRoom() error {
	switch {
	case p.closed:
		return net.ErrClosed
	case len(p.queued) > maxBacklogBytes:
		p.closed, p.queued = true, nil
		_ = p.SetDeadline(time.Now()) // It ends the reader and the writer, unless they have ended.
		return errBacklog
	}
	return nil
}

func (p *pipe) flush() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// run writes from one buffer while the other fills.
func (p *pipe) run() {
	defer close(p.done)
	defer p.Conn.Close()
	var sending []byte
	for closed := false; !closed; {
		<-p.wake
		p.mu.Lock()
		sending, p.queued, closed = p.queued, sending[:0], p.closed
		p.mu.Unlock()
		if len(sending) == 0 {
			continue
		}
		if _, err := p.Conn.Write(sending); err != nil {
			return
		}
		if cap(sending) > behindBytes {
			sending = nil
		}
	}
	// Closing with unread data resets the connection, which may cost the broker our last messages.
	_, _ = io.Copy(io.Discard, p.Conn)
}

// Close lets what is queued go out first.
func (p *pipe) Close() error {
	p.Lock()
	defer p.Unlock()
	if p.closed {
		return nil
	}
	p.closed = true
	return p.SetDeadline(time.Now().Add(farewellTimeout))
}

func (p *pipe) wait() { <-p.done }
